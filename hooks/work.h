/*
 * Divides a context's commands into submissions, passes, debug groups, draws and dispatches.
 *
 * Nothing begins until the first command inside it, so spans leave out the idle time before that,
 * and all that begin together share one stamp. The functions with no context act on the calling
 * thread's, if it has one.
 */
#ifndef ITTG_HOOKS_WORK_H
#define ITTG_HOOKS_WORK_H

#include "hooks/entries.h"
#include "hooks/timer.h"

struct ittg_gl_context;

struct ittg_gl_work {
    enum ittg_detail detail;
    uint32_t submissions;
    uint32_t draws, dispatches;
    bool in_submission, in_pass, in_command;
    bool timed;     /* The open submission is. */
    bool unstamped; /* It has had a command since its last stamp. */
    uint32_t pass_name, command_name;
    GLuint pass_target;

    /* No stamp can be issued in these: it would be an error, or be compiled into the list. */
    bool in_primitive;
    GLenum list_mode; /* Zero outside glNewList and glEndList. */
    bool list_in_primitive;
    const char *why_untimed; /* Set for good, to the text of a note. */

    uint32_t group_depth; /* It may exceed the array. */
    uint32_t groups_begun;
    /* One that is pushed in a pause keeps its text, and gets a name only if it is timed. */
    struct ittg_gl_group {
        uint32_t name;
        char *text;
    } groups[ITTG_GL_MAX_GROUPS];
};

void ittg_gl_work_finish(struct ittg_gl_work *work);

/* Around a command, which if it paints does so in the framebuffer `target`. The second is needed
 * only if the first has set in_command. */
void ittg_gl_work_begin(struct ittg_gl_context *context, enum ittg_gl_effect effect, GLuint target);
void ittg_gl_work_end(struct ittg_gl_context *context);

void ittg_gl_end_pass(struct ittg_gl_context *context);

/* Within the span of the call that ends the submission. With no command since the last, nothing. */
void ittg_gl_submit(struct ittg_gl_context *context);

/* A negative length stands for a terminated text. The caller frees the copy, which may be NULL. */
char *ittg_gl_copy_text(const char *text, GLsizei length);
void ittg_gl_group_push(const char *text, GLsizei length);
void ittg_gl_group_pop(void);

void ittg_gl_primitive_opening(void);
void ittg_gl_primitive_closed(void);
void ittg_gl_list_calling(void);
void ittg_gl_list_opening(GLuint list, GLenum mode);
void ittg_gl_list_closed(void);

/* Before the program uses or deletes query objects, which might have names of ours.
 * `compiled` is whether the call is one that a display list can hold. */
void ittg_gl_program_uses_queries(GLsizei count, const GLuint *names, bool compiled);

/* Reading the disjoint flag clears it, so we and the program each pass on what the other missed. */
bool ittg_gl_share_disjoint(bool seen_by_program);
#define ITTG_GL_SHARE_DISJOINT(name, value)                                                \
    do {                                                                                   \
        if ((name) == ITTG_GL_GPU_DISJOINT && (value) && ittg_gl_share_disjoint(*(value))) \
            *(value) = 1;                                                                  \
    } while (0)

#endif
