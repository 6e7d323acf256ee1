/*
 * Follows display lists, glBegin and the program's own queries, so that no query of ours is illegal
 * or clashes with one of theirs. Only the thread on which the context is current may call.
 *
 * A list may hold a glBegin without its glEnd, or the reverse. After a call to one that might, the
 * context is taken to be within a primitive until it makes a call that would be illegal there.
 */
#ifndef ITTG_HOOKS_LISTS_H
#define ITTG_HOOKS_LISTS_H

#include "hooks/commands.h"

void ittg_gl_lists_before_begin(struct ittg_gl_commands *commands);
void ittg_gl_lists_after_end(struct ittg_gl_commands *commands);

/* Zero stands for several lists. */
void ittg_gl_lists_before_call(struct ittg_gl_commands *commands, GLuint list);
void ittg_gl_lists_before_new(struct ittg_gl_commands *commands, GLuint list, GLenum mode);
void ittg_gl_lists_after_end_list(struct ittg_gl_commands *commands);

/* Call this once the context is known to be outside any primitive. */
void ittg_gl_lists_leave_primitive(struct ittg_gl_commands *commands);

/* The program is about to use or delete query objects, which might have names of ours. `compiled`
 * is whether the call is one that a display list can hold. */
void ittg_gl_lists_before_query(struct ittg_gl_commands *commands, GLsizei count,
                                const GLuint *names, bool compiled);

#endif
