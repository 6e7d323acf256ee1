/* The submission in which each of the program's own queries ended, in one context. Zero is an empty
 * record. Only the thread on which the context is current may call. */
#ifndef ITTG_HOOKS_PROGRAM_QUERIES_H
#define ITTG_HOOKS_PROGRAM_QUERIES_H

#include "hooks/driver.h"

#include <stdint.h>

/* GL has fewer targets and streams than this that can be active at once. */
#define ITTG_GL_ACTIVE_QUERIES 32u

struct ittg_gl_program_queries {
    struct ittg_gl_ended_query *ended; /* It is made at the first query. */
    uint32_t active_count;
    struct ittg_gl_active_query {
        GLenum target;
        GLuint stream, name;
    } active[ITTG_GL_ACTIVE_QUERIES];
};

void ittg_gl_program_queries_begin(struct ittg_gl_program_queries *queries, GLenum target,
                                   GLuint stream, GLuint name);
void ittg_gl_program_queries_end(struct ittg_gl_program_queries *queries, GLenum target,
                                 GLuint stream, uint32_t submission);

/* For a timestamp, which has no begin. */
void ittg_gl_program_queries_put(struct ittg_gl_program_queries *queries, GLuint name,
                                 uint32_t submission);

/* False if the query is not known. */
bool ittg_gl_program_queries_find(const struct ittg_gl_program_queries *queries, GLuint name,
                                  uint32_t *submission);

void ittg_gl_program_queries_finish(struct ittg_gl_program_queries *queries);

#endif
