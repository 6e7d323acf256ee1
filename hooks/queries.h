/*
 * A context's pool of query objects, known by slot. Zero is an empty pool.
 *
 * A compatibility context lets the program use names that it never generated, and so ours. The pool
 * gives such a name up, and its slot has none until it is next taken. A name in a display list may
 * be used at any time, by any context that shares the list, so it is reserved for good.
 */
#ifndef ITTG_HOOKS_QUERIES_H
#define ITTG_HOOKS_QUERIES_H

#include "hooks/driver.h"
#include "util/vector.h"

/* The first batch has this many slots, and each later one doubles the pool. */
#define ITTG_GL_FIRST_QUERIES 32u
#define ITTG_GL_QUERY_BATCHES 12u
#define ITTG_GL_MAX_QUERIES (ITTG_GL_FIRST_QUERIES << (ITTG_GL_QUERY_BATCHES - 1))

struct ittg_gl_queries {
    ITTG_VECTOR(GLuint) names;    /* A slot is an index into these. */
    ITTG_VECTOR(uint32_t) issues; /* Of each slot's stamp, as a span in the capture has it. */
    ITTG_VECTOR(uint32_t) free_slots;
    uint32_t batch_count;
    uint32_t reserved_seen; /* It has none of the first so many reserved names. */
    struct ittg_gl_name_range {
        GLuint least, greatest;
    } batches[ITTG_GL_QUERY_BATCHES];
};

/* Sees to it that a slot is free, and that the next to be taken has a name. False if it cannot. */
bool ittg_gl_queries_refill(struct ittg_gl_queries *queries, const struct ittg_gl_driver *driver);

/* False if the pool is used up. */
static inline bool ittg_gl_queries_take(struct ittg_gl_queries *queries,
                                        const struct ittg_gl_driver *driver, uint32_t *slot)
{
    uint32_t count = queries->free_slots.count;
    bool ready = count && queries->names.items[queries->free_slots.items[count - 1]];
    if (!ready && !ittg_gl_queries_refill(queries, driver))
        return false;
    *slot = queries->free_slots.items[--queries->free_slots.count];
    return true;
}

static inline void ittg_gl_queries_return(struct ittg_gl_queries *queries, uint32_t slot)
{
    queries->free_slots.items[queries->free_slots.count++] = slot;
}

static inline uint32_t ittg_gl_queries_left(const struct ittg_gl_queries *queries)
{
    return ITTG_GL_MAX_QUERIES - queries->names.count + queries->free_slots.count;
}

/* Does nothing unless the name is the pool's. */
void ittg_gl_queries_give_up(struct ittg_gl_queries *queries, const struct ittg_gl_driver *driver,
                             GLuint name);

/* Any thread may call these two. */
void ittg_gl_queries_reserve(GLuint name);
bool ittg_gl_queries_is_reserved(GLuint name);

void ittg_gl_queries_give_up_reserved(struct ittg_gl_queries *queries,
                                      const struct ittg_gl_driver *driver);

/* Makes no GL call: the objects end with their context. */
void ittg_gl_queries_finish(struct ittg_gl_queries *queries);

#endif
