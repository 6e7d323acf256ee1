#include "hooks/bound_programs.h"

#include "hooks/thread.h"

#include <string.h>

/* A pipeline has a program for each of the bits that glUseProgramStages takes. */
#define STAGES 8
#define COMPUTE_STAGE 5
_Static_assert(GL_COMPUTE_SHADER_BIT == 1 << COMPUTE_STAGE,
               "the stages are numbered by their bits");

struct program_pipeline {
    char *label;
    struct ittg_gl_code_object *programs[STAGES];
};

/* The group's lock is held. */
static void free_pipeline(void *object)
{
    struct program_pipeline *pipeline = object;
    if (!pipeline)
        return;
    for (size_t i = 0; i < STAGES; i++)
        ittg_gl_code_object_release(pipeline->programs[i]);
    free(pipeline->label);
    free(pipeline);
}

void ittg_gl_bound_programs_finish(struct ittg_gl_bound_programs *bound)
{
    ITTG_GL_LOCK_GROUP(bound->group);
    ittg_handle_map_finish(&bound->pipelines, free_pipeline);
    ittg_gl_code_object_release(bound->deleted);
}

void ittg_gl_bound_programs_use(struct ittg_gl_bound_programs *bound, GLuint program)
{
    bound->program = program;
    ittg_gl_bound_programs_unsettle(bound);
}

static struct ittg_gl_code_object *find_program(const struct ittg_gl_bound_programs *bound,
                                                GLuint name)
{
    struct ittg_gl_code_object *object = ittg_handle_map_find(&bound->group->code_objects, name);
    if (!object && bound->deleted && bound->deleted->name == name)
        object = bound->deleted;
    return object && object->is_program ? object : NULL;
}

static void keep_in_use(struct ittg_gl_bound_programs *bound)
{
    ITTG_GL_LOCK_GROUP(bound->group);
    struct ittg_gl_code_object *kept =
        ittg_gl_code_object_hold(find_program(bound, bound->program));
    ittg_gl_code_object_release(bound->deleted);
    bound->deleted = kept;
}

void ittg_gl_bound_programs_delete(struct ittg_gl_bound_programs *bound, GLuint name)
{
    if (name == bound->program)
        keep_in_use(bound);
    ittg_gl_code_delete(bound->group, name);
}

/* ---- Pipelines ---- */

static struct program_pipeline *find_or_add_pipeline(struct ittg_gl_bound_programs *bound,
                                                     GLuint name)
{
    return ittg_handle_map_find(&bound->pipelines, name)
               ?: ittg_handle_map_add(&bound->pipelines, name, sizeof(struct program_pipeline));
}

void ittg_gl_bound_programs_bind_pipeline(struct ittg_gl_bound_programs *bound, GLuint pipeline)
{
    bound->pipeline = pipeline;
    ittg_gl_bound_programs_unsettle(bound);
}

void ittg_gl_bound_programs_set_stages(struct ittg_gl_bound_programs *bound, GLuint pipeline,
                                       GLbitfield stages, GLuint program)
{
    ITTG_GL_LOCK_GROUP(bound->group);
    struct program_pipeline *changed = find_or_add_pipeline(bound, pipeline);
    struct ittg_gl_code_object *object = find_program(bound, program);

    for (size_t i = 0; changed && i < STAGES; i++) {
        if (!(stages >> i & 1))
            continue;
        struct ittg_gl_code_object *before = changed->programs[i];
        changed->programs[i] = ittg_gl_code_object_hold(object);
        ittg_gl_code_object_release(before);
    }
    ittg_gl_bound_programs_unsettle(bound);
}

void ittg_gl_bound_programs_delete_pipelines(struct ittg_gl_bound_programs *bound, GLsizei count,
                                             const GLuint *pipelines)
{
    ITTG_GL_LOCK_GROUP(bound->group);
    for (GLsizei i = 0; pipelines && i < count; i++) {
        free_pipeline(ittg_handle_map_remove(&bound->pipelines, pipelines[i]));
        if (pipelines[i] == bound->pipeline)
            ittg_gl_bound_programs_bind_pipeline(bound, 0);
    }
}

void ittg_gl_bound_programs_label(struct ittg_gl_bound_programs *bound, GLenum type, GLuint object,
                                  const char *text, GLsizei length)
{
    ITTG_AS_GUEST;
    if (type == GL_PROGRAM || type == GL_SHADER || type == GL_PROGRAM_OBJECT_EXT ||
        type == GL_SHADER_OBJECT_EXT) {
        ittg_gl_code_set_label(bound->group, object, ittg_gl_copy_label(text, length));
    } else if (type == GL_PROGRAM_PIPELINE || type == GL_PROGRAM_PIPELINE_OBJECT_EXT) {
        struct program_pipeline *pipeline = find_or_add_pipeline(bound, object);
        if (pipeline) {
            free(pipeline->label);
            pipeline->label = ittg_gl_copy_label(text, length);
        }
    }
    ittg_gl_bound_programs_unsettle(bound);
}

/* ---- Draws ---- */

static struct ittg_gpu_code *code_in_use(struct ittg_gl_bound_programs *bound, bool dispatches)
{
    if (bound->program) {
        const struct ittg_gl_code_object *program = find_program(bound, bound->program);
        return program ? program->code : NULL;
    }
    const struct program_pipeline *pipeline =
        ittg_handle_map_find(&bound->pipelines, bound->pipeline);
    struct ittg_gpu_code *parts[STAGES] = {0};
    if (!pipeline)
        return NULL;
    for (size_t i = 0; i < STAGES; i++) {
        if (pipeline->programs[i] && (i == COMPUTE_STAGE) == dispatches)
            parts[i] = pipeline->programs[i]->code;
    }
    return ittg_gpu_code_combine(&bound->group->combinations, ITTG_GL_PROGRAM_NOUN, pipeline->label,
                                 parts, STAGES);
}

static void remember_run(struct ittg_gl_bound_programs *bound)
{
    uint32_t version = __atomic_load_n(&bound->group->code_version, __ATOMIC_RELAXED);
    if (bound->version != version)
        memset(bound->have_run, 0, sizeof(bound->have_run));
    bound->version = version;
    bound->have_run[bound->program % ITTG_GL_REMEMBERED_PROGRAMS] = bound->program;
}

void ittg_gl_bound_programs_settle(struct ittg_gl_bound_programs *bound,
                                   struct ittg_gl_commands *commands, bool dispatches)
{
    if (commands->list_mode == GL_COMPILE || commands->of_overlay)
        return;
    /* A label enters the capture only with a draw that is timed, so until then it is asked anew. */
    bool names_draws = commands->detail == ITTG_DETAIL_CALLS;
    bound->is_settled[dispatches] = !names_draws || commands->open.command;
    if (!commands->open.command && ittg_gl_bound_programs_have_run(bound, bound->program))
        return;

    ITTG_GL_LOCK_GROUP(bound->group);
    struct ittg_gpu_code *code = code_in_use(bound, dispatches);
    if (commands->open.command)
        commands->code_names[dispatches] = ittg_gpu_code_names(code, dispatches);
    if (code || !bound->program)
        remember_run(bound);
    if (!code || code->has_run)
        return;
    code->has_run = true;
    ittg_gl_thread_begin_inner_span(dispatches ? "first dispatch" : "first draw");
    ittg_gpu_code_record_compile(code, ITTG_COMPILE_AT_FIRST_USE);
}
