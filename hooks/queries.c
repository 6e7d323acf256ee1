#include "hooks/queries.h"

#include "util/guest.h"
#include "util/handle_map.h"

#include <string.h>

static struct ittg_handle_map reserved;
static uint32_t reserved_count; /* It is atomic. */

bool ittg_gl_queries_is_reserved(GLuint name)
{
    return __atomic_load_n(&reserved_count, __ATOMIC_ACQUIRE) && name &&
           ittg_handle_map_find(&reserved, name);
}

void ittg_gl_queries_reserve(GLuint name)
{
    ITTG_AS_GUEST;
    if (name && !ittg_gl_queries_is_reserved(name) &&
        ittg_handle_map_put(&reserved, name, &reserved))
        __atomic_add_fetch(&reserved_count, 1, __ATOMIC_RELEASE);
}

/* GL counts the reserved name as in use from now on, and so does not offer it again. */
static void replace_if_reserved(const struct ittg_gl_driver *driver, GLuint *name)
{
    while (ittg_gl_queries_is_reserved(*name)) {
        *name = 0;
        driver->GenQueries(1, name);
    }
}

static uint32_t end_of_batch(uint32_t batch)
{
    return ITTG_GL_FIRST_QUERIES << batch;
}

static void note_name(struct ittg_gl_queries *queries, uint32_t slot)
{
    uint32_t batch = 0;
    while (slot >= end_of_batch(batch))
        batch++;
    struct ittg_gl_name_range *range = &queries->batches[batch];
    GLuint name = queries->names.items[slot];
    if (!range->least || name < range->least)
        range->least = name;
    if (name > range->greatest)
        range->greatest = name;
}

static bool add_batch(struct ittg_gl_queries *queries, const struct ittg_gl_driver *driver)
{
    if (queries->batch_count == ITTG_GL_QUERY_BATCHES)
        return false;
    uint32_t first = queries->names.count, end = end_of_batch(queries->batch_count);
    if (!ITTG_VECTOR_RESERVE(&queries->names, end) || !ITTG_VECTOR_RESERVE(&queries->issues, end) ||
        !ITTG_VECTOR_RESERVE(&queries->free_slots, end))
        return false;

    GLuint *added = &queries->names.items[first];
    driver->GenQueries(end - first, memset(added, 0, (end - first) * sizeof(*added)));
    for (uint32_t slot = end; slot-- > first;) {
        replace_if_reserved(driver, &queries->names.items[slot]);
        note_name(queries, slot);
        ittg_gl_queries_return(queries, slot);
    }
    queries->names.count = end;
    queries->batch_count++;
    return true;
}

bool ittg_gl_queries_refill(struct ittg_gl_queries *queries, const struct ittg_gl_driver *driver)
{
    if (!queries->free_slots.count && !add_batch(queries, driver))
        return false;
    uint32_t slot = queries->free_slots.items[queries->free_slots.count - 1];
    GLuint *name = &queries->names.items[slot];
    if (!*name) {
        driver->GenQueries(1, name);
        replace_if_reserved(driver, name);
    }
    if (*name)
        note_name(queries, slot);
    return *name;
}

void ittg_gl_queries_give_up(struct ittg_gl_queries *queries, const struct ittg_gl_driver *driver,
                             GLuint name)
{
    /* Drivers count names up, so one of the program's own is seldom within a batch's range. */
    for (uint32_t batch = 0; name && batch < queries->batch_count; batch++) {
        if (name < queries->batches[batch].least || name > queries->batches[batch].greatest)
            continue;
        for (uint32_t i = batch ? end_of_batch(batch - 1) : 0; i < end_of_batch(batch); i++) {
            if (queries->names.items[i] == name) {
                driver->DeleteQueries(1, &name);
                queries->names.items[i] = 0;
                return;
            }
        }
    }
}

void ittg_gl_queries_give_up_reserved(struct ittg_gl_queries *queries,
                                      const struct ittg_gl_driver *driver)
{
    uint32_t count = __atomic_load_n(&reserved_count, __ATOMIC_ACQUIRE);
    for (uint32_t slot = 0; count != queries->reserved_seen && slot < queries->names.count;
         slot++) {
        if (ittg_gl_queries_is_reserved(queries->names.items[slot]))
            ittg_gl_queries_give_up(queries, driver, queries->names.items[slot]);
    }
    queries->reserved_seen = count;
}

void ittg_gl_queries_finish(struct ittg_gl_queries *queries)
{
    free(queries->names.items);
    free(queries->issues.items);
    free(queries->free_slots.items);
}
