#include "hooks/program_queries.h"

#include "hooks/queries.h"
#include "util/guest.h"

#include <stdlib.h>

/* Drivers count names up, so this many queries of a context have a place each. */
#define PLACES 16384u

struct ittg_gl_ended_query {
    GLuint name;
    uint32_t submission;
};

static struct ittg_gl_active_query *find_active(struct ittg_gl_program_queries *queries,
                                                GLenum target, GLuint stream)
{
    for (uint32_t i = 0; i < queries->active_count; i++) {
        if (queries->active[i].target == target && queries->active[i].stream == stream)
            return &queries->active[i];
    }
    return NULL;
}

void ittg_gl_program_queries_begin(struct ittg_gl_program_queries *queries, GLenum target,
                                   GLuint stream, GLuint name)
{
    struct ittg_gl_active_query *active = find_active(queries, target, stream);
    if (!active && queries->active_count < ITTG_GL_ACTIVE_QUERIES)
        active = &queries->active[queries->active_count++];
    if (active)
        *active = (struct ittg_gl_active_query){target, stream, name};
}

void ittg_gl_program_queries_end(struct ittg_gl_program_queries *queries, GLenum target,
                                 GLuint stream, uint32_t submission)
{
    struct ittg_gl_active_query *active = find_active(queries, target, stream);
    if (!active)
        return;
    ittg_gl_program_queries_put(queries, active->name, submission);
    *active = queries->active[--queries->active_count];
}

void ittg_gl_program_queries_put(struct ittg_gl_program_queries *queries, GLuint name,
                                 uint32_t submission)
{
    if (!queries->ended) {
        ITTG_AS_GUEST;
        queries->ended = calloc(PLACES, sizeof(*queries->ended));
    }
    if (queries->ended)
        queries->ended[name % PLACES] = (struct ittg_gl_ended_query){name, submission};
}

bool ittg_gl_program_queries_find(const struct ittg_gl_program_queries *queries, GLuint name,
                                  uint32_t *submission)
{
    /* One in a display list ends wherever that is called. */
    if (!name || !queries->ended || queries->ended[name % PLACES].name != name ||
        ittg_gl_queries_is_reserved(name))
        return false;
    *submission = queries->ended[name % PLACES].submission;
    return true;
}

void ittg_gl_program_queries_finish(struct ittg_gl_program_queries *queries)
{
    free(queries->ended);
}
