#include "runtime/gpu_code.h"

#include "runtime/gpu_hash.h"
#include "runtime/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#define SHADER_TEXT_SIZE 256
#define LONGEST_LISTED_LABEL 200

static const char *const stage_words[ITTG_GPU_STAGES] = {
    "shader", "vertex",   "control", "evaluation", "geometry", "task",
    "mesh",   "fragment", "compute", "ray",        "binary"};

static uint32_t listed_count(const struct ittg_gpu_code *code)
{
    return MIN(code->shader_count, ITTG_GPU_LISTED_SHADERS);
}

struct ittg_gpu_code *ittg_gpu_code_new(const char *noun)
{
    struct ittg_gpu_code *code = calloc(1, sizeof(*code));
    if (code) {
        code->noun = noun;
        code->object = ittg_define_compiled_object();
    }
    return code;
}

struct ittg_gpu_code *ittg_gpu_code_new_shader(struct ittg_gpu_shader shader)
{
    struct ittg_gpu_code *code = ittg_gpu_code_new(NULL);
    ittg_gpu_code_add_shader(code, shader, NULL, NULL);
    return code;
}

void ittg_gpu_code_free(void *code)
{
    struct ittg_gpu_code *freed = code;
    if (!freed)
        return;
    for (uint32_t i = 0; i < listed_count(freed); i++)
        free(freed->listed[i].label);
    free(freed->label);
    free(freed);
}

/* The list is in the order of the stages. */
static void list_shader(struct ittg_gpu_code *code, struct ittg_gpu_shader shader,
                        const char *label)
{
    uint32_t at = code->shader_count++;
    if (at >= ITTG_GPU_LISTED_SHADERS)
        return;
    for (; at && code->listed[at - 1].shader.stage > shader.stage; at--)
        code->listed[at] = code->listed[at - 1];
    code->listed[at] = (struct ittg_gpu_listed_shader){
        shader, label ? strndup(label, LONGEST_LISTED_LABEL) : NULL};
}

static void list_part(struct ittg_gpu_code *code, const struct ittg_gpu_code *part)
{
    if (code->part_count < ITTG_GPU_MAX_PARTS)
        code->parts[code->part_count++] = part->object;
}

void ittg_gpu_code_add_shader(struct ittg_gpu_code *code, struct ittg_gpu_shader shader,
                              const struct ittg_gpu_code *module, const char *label)
{
    if (!code)
        return;
    if (module) {
        shader.code_hash = module->listed[0].shader.code_hash;
        list_part(code, module);
    }
    code->hash += ittg_gpu_hash_number(ittg_gpu_hash_number(shader.code_hash, shader.stage),
                                       shader.variant_hash);
    list_shader(code, shader, label || !module ? label : module->label);
}

void ittg_gpu_code_add_part(struct ittg_gpu_code *code, const struct ittg_gpu_code *part)
{
    if (!code || !part)
        return;
    const char *label = part->shader_count == 1 ? part->label : NULL;
    for (uint32_t i = 0; i < listed_count(part); i++)
        list_shader(code, part->listed[i].shader, label ?: part->listed[i].label);
    code->shader_count += part->shader_count - listed_count(part);
    code->hash += part->hash;
    list_part(code, part);
}

static int print_hash(char *text, const char *noun, uint64_t hash)
{
    return snprintf(text, SHADER_TEXT_SIZE, "%s %08x", noun, (uint32_t)(hash >> 32));
}

static int print_shader(char *text, const struct ittg_gpu_listed_shader *listed)
{
    const char *stage = stage_words[listed->shader.stage];
    return listed->label ? snprintf(text, SHADER_TEXT_SIZE, "%s %s", stage, listed->label)
                         : print_hash(text, stage, listed->shader.code_hash);
}

/* The list of its shaders and then its name, each with a terminator. */
struct code_texts {
    char shaders[(ITTG_GPU_LISTED_SHADERS + 1) * SHADER_TEXT_SIZE + ITTG_MAX_TEXT + 1];
    const char *name;
    size_t size;
};

static void print_texts(const struct ittg_gpu_code *code, struct code_texts *texts)
{
    uint32_t unlisted = code->shader_count - listed_count(code);
    char *end = texts->shaders;

    for (uint32_t i = 0; i < listed_count(code); i++) {
        end = stpcpy(end, i ? ", " : "");
        end += print_shader(end, &code->listed[i]);
    }
    if (unlisted)
        end += snprintf(end, SHADER_TEXT_SIZE, " and %u more", unlisted);
    *end++ = '\0';

    texts->name = end;
    if (code->label)
        end = stpcpy(end, code->label);
    else
        end +=
            code->noun ? print_hash(end, code->noun, code->hash) : print_shader(end, code->listed);
    texts->size = (size_t)(end + 1 - texts->shaders);
}

void ittg_gpu_code_set_label(struct ittg_gpu_code *code, const char *text)
{
    if (!code)
        return;
    free(code->label);
    code->label = text ? strndup(text, ITTG_MAX_TEXT) : NULL;
    __atomic_store_n(&code->names[0], 0, __ATOMIC_RELAXED);
    __atomic_store_n(&code->names[1], 0, __ATOMIC_RELAXED);
    if (!code->is_recorded || !ittg_run_is_recording())
        return;

    struct ittg_rename_record rename = {{code->hash, code->object, 0}, ittg_clock_now()};
    struct code_texts texts;
    print_texts(code, &texts);
    ittg_emit_record(ITTG_RECORD_OF(ITTG_RECORD_RENAME, rename, {texts.shaders, texts.size}));
}

void ittg_gpu_code_record_compile(struct ittg_gpu_code *code, uint32_t flags)
{
    if (!code || !code->shader_count || !ittg_run_is_recording())
        return;

    struct ittg_compile_record compile = {
        {code->hash, code->object, 0}, flags, code->is_recorded ? 0 : code->part_count};
    struct code_texts texts;
    print_texts(code, &texts);
    ittg_emit_record(ITTG_RECORD_OF(ITTG_RECORD_COMPILE, compile,
                                    {code->parts, compile.part_count * sizeof(*code->parts)},
                                    {texts.shaders, texts.size}));
    code->is_recorded = true;
}

struct ittg_gpu_code_names ittg_gpu_code_names(struct ittg_gpu_code *code, bool of_dispatch)
{
    struct ittg_gpu_code_names names = ittg_gpu_code_known_names(code, of_dispatch);
    struct code_texts texts;

    if (names.span || !code || (!code->shader_count && !code->label) || ittg_run_has_finished())
        return names;
    print_texts(code, &texts);
    names.span = ittg_define_name(of_dispatch ? ITTG_CATEGORY_GPU_DISPATCH : ITTG_CATEGORY_GPU_DRAW,
                                  NULL, texts.name);
    names.pipeline = ittg_define_name_with(
        (struct ittg_name_facts){ITTG_CATEGORY_PIPELINE, .number = code->hash}, texts.shaders,
        texts.name);
    __atomic_store_n(&code->names[of_dispatch], (uint64_t)names.pipeline << 32 | names.span,
                     __ATOMIC_RELAXED);
    return names;
}

static bool is_new_part(struct ittg_gpu_code *const *parts, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (parts[i] == parts[index])
            return false;
    }
    return parts[index];
}

struct ittg_gpu_code *ittg_gpu_code_combine(struct ittg_handle_map *known, const char *noun,
                                            const char *label, struct ittg_gpu_code *const *parts,
                                            size_t count)
{
    struct ittg_gpu_code *code = NULL;
    uint64_t key = ittg_gpu_hash_text(0, label);
    size_t distinct = 0;

    /* The key is of contents, so the map does not grow as the same shaders come and go. */
    for (size_t i = 0; i < count; i++) {
        if (!is_new_part(parts, i))
            continue;
        code = parts[i];
        key = ittg_gpu_hash_text(ittg_gpu_hash_number(key, code->hash), code->label) ?: 1;
        distinct++;
    }
    if (!distinct || (distinct == 1 && !label) || (code = ittg_handle_map_find(known, key)))
        return code;

    code = ittg_gpu_code_new(noun);
    ittg_gpu_code_set_label(code, label);
    for (size_t i = 0; i < count; i++) {
        if (is_new_part(parts, i))
            ittg_gpu_code_add_part(code, parts[i]);
    }
    if (code && ittg_handle_map_put(known, key, code))
        return code;
    ittg_gpu_code_free(code);
    return NULL;
}
