/*
 * Divides a context's commands into submissions, passes, debug groups, draws and dispatches.
 *
 * Nothing begins until the first command inside it, so spans leave out the idle time before that,
 * and all that begin together share one stamp. Only the thread on which the context is current may
 * call. A negative length stands for a terminated text.
 */
#ifndef ITTG_HOOKS_COMMANDS_H
#define ITTG_HOOKS_COMMANDS_H

#include "hooks/entries.h"
#include "hooks/framebuffer_names.h"
#include "hooks/timestamps.h"
#include "runtime/gpu_code.h"

struct ittg_gl_commands {
    enum ittg_detail detail;
    uint32_t track, submissions;
    uint32_t draws, dispatches;
    bool in_submission, in_pass, in_command;
    bool may_block;    /* The command in progress is one whose wait for the driver is measured. */
    bool of_overlay;   /* The open submission is an overlay's. */
    uint32_t window;   /* The series of the surface that it draws to, or zero. */
    bool timed;        /* The open submission is being timed. */
    bool unstamped;    /* It has had a command since its last stamp. */
    bool pass_is_cut;  /* Only the end of a submission has ended the last pass. */
    bool pass_resumes; /* The open pass goes on from such a one. */
    uint32_t pass_name;

    /* These describe the draw or dispatch in progress, at the level of calls. */
    uint32_t command_name;
    bool command_dispatches;
    struct ittg_draw_facts command;
    struct ittg_gpu_code_names code_names[2]; /* For a draw and a dispatch: see bound_programs.h. */

    GLuint pass_target, bound_framebuffer, read_framebuffer;

    /* No stamp can be issued in these: it would be an error, or be compiled into the list. */
    bool in_primitive;
    bool doubts_primitive; /* A display list may or may not have left it in one. */
    bool opens_primitive;  /* The latest glBegin came outside any. */
    GLenum list_mode;      /* It is zero outside glNewList and glEndList. */
    GLuint list;
    bool list_in_primitive;
    const char *why_untimed; /* It is set for good, to the text of a note. */

    /* These spans have been begun on the GPU, and must be ended there. */
    struct ittg_gl_open_spans {
        bool submission, pass, command, groups[ITTG_GL_MAX_GROUPS];
    } open;

    uint32_t group_depth; /* It may exceed the arrays. */
    uint32_t groups_begun;
    /* A group that is pushed in a pause keeps its text, and gets a name only if it is timed. */
    struct ittg_gl_group {
        uint32_t name;
        char *text;
    } groups[ITTG_GL_MAX_GROUPS];

    struct ittg_gl_framebuffer_names framebuffers;
    struct ittg_gl_timestamps stamps;
};

/* Defines the context's track, when it is first current. */
void ittg_gl_commands_start(struct ittg_gl_commands *commands, enum ittg_gl_system system);
void ittg_gl_commands_finish(struct ittg_gl_commands *commands);

/* These go around a command, which if it paints does so in the framebuffer `target`. The second is
 * needed only if the first has set `in_command`. */
void ittg_gl_commands_begin(struct ittg_gl_commands *commands, enum ittg_gl_effect effect,
                            GLuint target);
void ittg_gl_commands_end(struct ittg_gl_commands *commands);

/* Gives the counts of the command that has just begun. */
static inline void ittg_gl_commands_set_size(struct ittg_gl_commands *commands,
                                             struct ittg_draw_facts size)
{
    size.call = commands->command.call;
    commands->command = size;
}

/* The size of a multi-draw. Negative counts, which are errors, count for nothing. */
struct ittg_draw_facts ittg_gl_draw_size(enum ittg_draw_unit unit, GLsizei draws,
                                         const GLsizei *counts, GLsizei instances);

/* Call this before a command, if there is an overlay. Its work gets submissions of its own. */
void ittg_gl_commands_set_owner(struct ittg_gl_commands *commands, bool is_overlay);

/* Ends the submission, if there is one. Call it within the span of the call that does so. */
void ittg_gl_commands_submit(struct ittg_gl_commands *commands);

/* Issues the stamps that a flush within a display list will need, while that is still legal. */
void ittg_gl_commands_stamp_ahead(struct ittg_gl_commands *commands, bool list_executes);

void ittg_gl_commands_push_group(struct ittg_gl_commands *commands, const char *text,
                                 GLsizei length);
void ittg_gl_commands_pop_group(struct ittg_gl_commands *commands);

/* Each comes before the program's call, and ends the pass if that changes what it draws to. */
void ittg_gl_commands_bind(struct ittg_gl_commands *commands, GLenum target, GLuint framebuffer);
void ittg_gl_commands_attach(struct ittg_gl_commands *commands, GLuint framebuffer,
                             GLenum attachment, ittg_gl_image image, GLint level);
void ittg_gl_commands_attach_to_bound(struct ittg_gl_commands *commands, GLenum target,
                                      GLenum attachment, ittg_gl_image image, GLint level);
void ittg_gl_commands_delete_framebuffers(struct ittg_gl_commands *commands, GLsizei count,
                                          const GLuint *framebuffers);

void ittg_gl_commands_label_object(struct ittg_gl_commands *commands, GLenum type, GLuint object,
                                   const char *text, GLsizei length);

/* The caller frees it. NULL for a label that takes the last one away. */
char *ittg_gl_copy_label(const char *text, GLsizei length);

#endif
