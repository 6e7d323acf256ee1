/*
 * The program or the program pipeline that a context draws with. Many drivers make a program's
 * machine code only in its first draw, so that draw gets a span. At the level of calls, each draw
 * is also named after its program. Only the thread on which the context is current may call.
 */
#ifndef ITTG_HOOKS_BOUND_PROGRAMS_H
#define ITTG_HOOKS_BOUND_PROGRAMS_H

#include "hooks/code_objects.h"
#include "hooks/commands.h"

#define ITTG_GL_REMEMBERED_PROGRAMS 2048u

/* It starts as zeros, but for `group`. */
struct ittg_gl_bound_programs {
    struct ittg_gl_share_group *group;
    GLuint program, pipeline;
    bool is_settled[2]; /* Nothing has changed since the last draw, and since the last dispatch. */
    struct ittg_gl_code_object *deleted; /* It was deleted while it was in use. */
    struct ittg_handle_map pipelines;

    /* These programs have run, as of that version of the group's. Each is at its name's remainder.
     */
    uint32_t version;
    GLuint have_run[ITTG_GL_REMEMBERED_PROGRAMS];
};

void ittg_gl_bound_programs_finish(struct ittg_gl_bound_programs *bound);

static inline bool ittg_gl_bound_programs_have_run(const struct ittg_gl_bound_programs *bound,
                                                   GLuint program)
{
    return bound->have_run[program % ITTG_GL_REMEMBERED_PROGRAMS] == program &&
           bound->version == __atomic_load_n(&bound->group->code_version, __ATOMIC_RELAXED) &&
           (program || !bound->pipeline);
}

/* Call this when the program in use may have new code or a new label. */
static inline void ittg_gl_bound_programs_unsettle(struct ittg_gl_bound_programs *bound)
{
    bound->is_settled[false] = bound->is_settled[true] = false;
}

/* Below the level of calls, this takes the place of the next unless it returns false. */
static inline bool ittg_gl_bound_programs_use_again(struct ittg_gl_bound_programs *bound,
                                                    GLuint program)
{
    if (!ittg_gl_bound_programs_have_run(bound, program))
        return false;
    bound->program = program;
    return true;
}

void ittg_gl_bound_programs_use(struct ittg_gl_bound_programs *bound, GLuint program);

/* Deletes a program or a shader. */
void ittg_gl_bound_programs_delete(struct ittg_gl_bound_programs *bound, GLuint name);

void ittg_gl_bound_programs_bind_pipeline(struct ittg_gl_bound_programs *bound, GLuint pipeline);
void ittg_gl_bound_programs_set_stages(struct ittg_gl_bound_programs *bound, GLuint pipeline,
                                       GLbitfield stages, GLuint program);
void ittg_gl_bound_programs_delete_pipelines(struct ittg_gl_bound_programs *bound, GLsizei count,
                                             const GLuint *pipelines);

/* It ignores objects that are not shaders, programs or pipelines. See hooks/commands.h for the
 * length. */
void ittg_gl_bound_programs_label(struct ittg_gl_bound_programs *bound, GLenum type, GLuint object,
                                  const char *text, GLsizei length);

/* Call this last before a draw or a dispatch, unless that kind is settled. */
void ittg_gl_bound_programs_settle(struct ittg_gl_bound_programs *bound,
                                   struct ittg_gl_commands *commands, bool dispatches);

#endif
