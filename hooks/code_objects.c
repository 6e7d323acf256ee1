#include "hooks/code_objects.h"

#include "runtime/gpu_hash.h"

#include <stdlib.h>

static enum ittg_gpu_stage stage_of(GLenum type)
{
    switch (type) {
    case GL_VERTEX_SHADER:
    case GL_VERTEX_PROGRAM_ARB:
        return ITTG_GPU_STAGE_VERTEX;
    case GL_TESS_CONTROL_SHADER:
        return ITTG_GPU_STAGE_TESS_CONTROL;
    case GL_TESS_EVALUATION_SHADER:
        return ITTG_GPU_STAGE_TESS_EVALUATION;
    case GL_GEOMETRY_SHADER:
        return ITTG_GPU_STAGE_GEOMETRY;
    case GL_TASK_SHADER_NV:
        return ITTG_GPU_STAGE_TASK;
    case GL_MESH_SHADER_NV:
        return ITTG_GPU_STAGE_MESH;
    case GL_FRAGMENT_SHADER:
    case GL_FRAGMENT_PROGRAM_ARB:
        return ITTG_GPU_STAGE_FRAGMENT;
    case GL_COMPUTE_SHADER:
        return ITTG_GPU_STAGE_COMPUTE;
    default:
        return ITTG_GPU_STAGE_UNKNOWN;
    }
}

static uint64_t hash_binary(const void *binary, GLsizei length)
{
    return ittg_gpu_hash_bytes(0, binary, binary && length > 0 ? (size_t)length : 0);
}

static uint64_t hash_texts(GLsizei count, const char *const *texts, const GLint *lengths)
{
    uint64_t hash = 0;
    for (GLsizei i = 0; texts && i < count && texts[i]; i++) {
        /* A length may take in the terminator and whatever follows, which the compiler ignores. */
        size_t length =
            lengths && lengths[i] >= 0 ? strnlen(texts[i], (size_t)lengths[i]) : strlen(texts[i]);
        hash = ittg_gpu_hash_bytes(hash, texts[i], length);
    }
    return hash;
}

/* ---- Lifetimes ---- */

struct ittg_gl_code_object *ittg_gl_code_object_hold(struct ittg_gl_code_object *object)
{
    if (object)
        object->references++;
    return object;
}

static void free_object(struct ittg_gl_code_object *object)
{
    ittg_gpu_code_free(object->code);
    free(object->attached.items);
    free(object->label);
    free(object);
}

void ittg_gl_code_object_release(void *object)
{
    struct ittg_gl_code_object *released = object;
    if (!released || --released->references)
        return;
    for (uint32_t i = 0; i < released->attached.count; i++) {
        if (!--released->attached.items[i]->references)
            free_object(released->attached.items[i]);
    }
    free_object(released);
}

static struct ittg_gl_code_object *find(struct ittg_gl_share_group *group, GLuint name,
                                        bool is_program)
{
    struct ittg_gl_code_object *object = ittg_handle_map_find(&group->code_objects, name);
    return object && object->is_program == is_program ? object : NULL;
}

/* Contexts remember which names they have drawn with, and this one is to mean other code. */
static void note_end_of_code(struct ittg_gl_share_group *group,
                             const struct ittg_gl_code_object *object)
{
    if (object && object->code && object->code->has_run)
        __atomic_add_fetch(&group->code_version, 1, __ATOMIC_RELAXED);
}

static void delete_locked(struct ittg_gl_share_group *group, GLuint name)
{
    struct ittg_gl_code_object *object = ittg_handle_map_remove(&group->code_objects, name);
    note_end_of_code(group, object);
    ittg_gl_code_object_release(object);
}

static struct ittg_gl_code_object *create_locked(struct ittg_gl_share_group *group, GLuint name,
                                                 GLenum type)
{
    delete_locked(group, name);
    struct ittg_gl_code_object *object =
        ittg_handle_map_add(&group->code_objects, name, sizeof(*object));
    if (object)
        *object = (struct ittg_gl_code_object){name, 1, !type, .source.stage = stage_of(type)};
    return object;
}

void ittg_gl_code_create(struct ittg_gl_share_group *group, GLuint name, GLenum type)
{
    ITTG_GL_LOCK_GROUP(group);
    create_locked(group, name, type);
}

void ittg_gl_code_delete(struct ittg_gl_share_group *group, GLuint name)
{
    ITTG_GL_LOCK_GROUP(group);
    delete_locked(group, name);
}

/* Its place among the program's shaders, or their count. */
static uint32_t find_attached(const struct ittg_gl_code_object *program, GLuint shader)
{
    uint32_t at = 0;
    while (at < program->attached.count && program->attached.items[at]->name != shader)
        at++;
    return at;
}

void ittg_gl_code_attach(struct ittg_gl_share_group *group, GLuint program, GLuint shader)
{
    ITTG_GL_LOCK_GROUP(group);
    struct ittg_gl_code_object *owner = find(group, program, true);
    struct ittg_gl_code_object *part = find(group, shader, false);
    if (owner && part && find_attached(owner, shader) == owner->attached.count &&
        ITTG_VECTOR_PUSH(&owner->attached, part))
        ittg_gl_code_object_hold(part);
}

void ittg_gl_code_detach(struct ittg_gl_share_group *group, GLuint program, GLuint shader)
{
    ITTG_GL_LOCK_GROUP(group);
    struct ittg_gl_code_object *owner = find(group, program, true);
    uint32_t at = owner ? find_attached(owner, shader) : 0;
    if (!owner || at == owner->attached.count)
        return;
    ittg_gl_code_object_release(owner->attached.items[at]);
    owner->attached.items[at] = owner->attached.items[--owner->attached.count];
}

void ittg_gl_code_set_label(struct ittg_gl_share_group *group, GLuint name, char *label)
{
    ITTG_GL_LOCK_GROUP(group);
    struct ittg_gl_code_object *object = ittg_handle_map_find(&group->code_objects, name);
    if (object) {
        ittg_gpu_code_set_label(object->code, label);
        ITTG_SWAP(object->label, label);
    }
    free(label);
}

/* ---- Compiling ---- */

/* GL refuses a call with a wrong name before it reads the code, whose pointers may then be
 * anything. The code is hashed without the lock, since that may take long. */
static bool exists(struct ittg_gl_share_group *group, GLuint name, bool is_program)
{
    ITTG_GL_LOCK_GROUP(group);
    return find(group, name, is_program);
}

void ittg_gl_code_set_source(struct ittg_gl_share_group *group, GLuint shader, GLsizei count,
                             const char *const *texts, const GLint *lengths)
{
    if (!exists(group, shader, false))
        return;
    uint64_t hash = hash_texts(count, texts, lengths);
    ITTG_GL_LOCK_GROUP(group);
    struct ittg_gl_code_object *object = find(group, shader, false);
    if (object)
        object->source = (struct ittg_gpu_shader){hash, 0, object->source.stage};
}

static void replace_code(struct ittg_gl_share_group *group, struct ittg_gl_code_object *object,
                         struct ittg_gpu_code *code)
{
    note_end_of_code(group, object);
    ittg_gpu_code_free(object->code);
    object->code = code;
    object->may_be_compiling = true;
    ittg_gpu_code_set_label(code, object->label);
    ittg_gpu_code_record_compile(code, 0);
}

void ittg_gl_code_compile(struct ittg_gl_share_group *group, GLuint name)
{
    ITTG_GL_LOCK_GROUP(group);
    struct ittg_gl_code_object *object = ittg_handle_map_find(&group->code_objects, name);
    if (!object)
        return;
    struct ittg_gpu_code *code = object->is_program ? ittg_gpu_code_new(ITTG_GL_PROGRAM_NOUN)
                                                    : ittg_gpu_code_new_shader(object->source);
    for (uint32_t i = 0; i < object->attached.count; i++)
        ittg_gpu_code_add_part(code, object->attached.items[i]->code);
    replace_code(group, object, code);
}

void ittg_gl_code_load_shaders(struct ittg_gl_share_group *group, GLsizei count,
                               const GLuint *shaders, const void *binary, GLsizei length)
{
    if (count <= 0 || !shaders)
        return;
    for (GLsizei i = 0; i < count; i++) {
        if (!exists(group, shaders[i], false))
            return;
    }
    uint64_t hash = hash_binary(binary, length);
    ITTG_GL_LOCK_GROUP(group);
    for (GLsizei i = 0; i < count; i++) {
        struct ittg_gl_code_object *object = find(group, shaders[i], false);
        if (object) {
            object->source = (struct ittg_gpu_shader){hash, 0, object->source.stage};
            replace_code(group, object, ittg_gpu_code_new_shader(object->source));
        }
    }
}

void ittg_gl_code_specialize(struct ittg_gl_share_group *group, GLuint shader,
                             const char *entry_point, GLuint count, const GLuint *ids,
                             const GLuint *values)
{
    ITTG_GL_LOCK_GROUP(group);
    struct ittg_gl_code_object *object = find(group, shader, false);
    if (!object)
        return;
    object->source.variant_hash = ittg_gpu_hash_text(0, entry_point);
    for (GLuint i = 0; ids && values && i < count; i++)
        object->source.variant_hash += ittg_gpu_hash_constant(ids[i], &values[i], sizeof(*values));
    struct ittg_gpu_code *code = ittg_gpu_code_new(NULL);
    ittg_gpu_code_add_shader(code, object->source, object->code, NULL);
    replace_code(group, object, code);
}

static struct ittg_gpu_code *new_program(uint64_t hash, enum ittg_gpu_stage stage)
{
    struct ittg_gpu_code *code = ittg_gpu_code_new(ITTG_GL_PROGRAM_NOUN);
    ittg_gpu_code_add_shader(code, (struct ittg_gpu_shader){hash, 0, stage}, NULL, NULL);
    return code;
}

void ittg_gl_code_load_program(struct ittg_gl_share_group *group, GLuint program,
                               const void *binary, GLsizei length)
{
    if (!exists(group, program, true))
        return;
    uint64_t hash = hash_binary(binary, length);
    ITTG_GL_LOCK_GROUP(group);
    struct ittg_gl_code_object *object = find(group, program, true);
    if (object)
        replace_code(group, object, new_program(hash, ITTG_GPU_STAGE_BINARY));
}

void ittg_gl_code_compile_assembly(GLenum target, const void *text, GLsizei length)
{
    ITTG_AS_GUEST;
    struct ittg_gpu_code *code = new_program(hash_binary(text, length), stage_of(target));
    ittg_gpu_code_record_compile(code, 0);
    ittg_gpu_code_free(code);
}

void ittg_gl_code_create_linked(struct ittg_gl_share_group *group, GLuint program, GLenum type,
                                GLsizei count, const char *const *texts)
{
    uint64_t hash = program ? hash_texts(count, texts, NULL) : 0;
    ITTG_GL_LOCK_GROUP(group);
    struct ittg_gl_code_object *object = create_locked(group, program, 0);
    if (object)
        replace_code(group, object, new_program(hash, stage_of(type)));
}

void ittg_gl_code_ask(struct ittg_gl_share_group *group, GLuint name, GLenum question)
{
    if (question == GL_COMPLETION_STATUS_ARB)
        return;
    ITTG_GL_LOCK_GROUP(group);
    struct ittg_gl_code_object *object = ittg_handle_map_find(&group->code_objects, name);
    if (object && object->may_be_compiling) {
        object->may_be_compiling = false;
        ittg_gpu_code_record_compile(object->code, 0);
    }
}
