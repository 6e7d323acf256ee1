#include "hooks/queries.h"

#include <stdlib.h>
#include <string.h>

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
    GLuint name = queries->names[slot];
    if (!range->least || name < range->least)
        range->least = name;
    if (name > range->greatest)
        range->greatest = name;
}

static bool add_batch(struct ittg_gl_queries *queries, const struct ittg_gl_driver *driver)
{
    if (queries->batch_count == ITTG_GL_QUERY_BATCHES)
        return false;
    uint32_t first = queries->count, end = end_of_batch(queries->batch_count);
    GLuint *names = reallocarray(queries->names, end, sizeof(*names));
    if (!names)
        return false;
    queries->names = names;
    uint32_t *free_slots = reallocarray(queries->free_slots, end, sizeof(*free_slots));
    if (!free_slots)
        return false;
    queries->free_slots = free_slots;

    memset(&names[first], 0, (end - first) * sizeof(*names));
    driver->GenQueries(end - first, &names[first]);
    for (uint32_t slot = end; slot-- > first;) {
        note_name(queries, slot);
        ittg_gl_queries_return(queries, slot);
    }
    queries->count = end;
    queries->batch_count++;
    return true;
}

bool ittg_gl_queries_take(struct ittg_gl_queries *queries, const struct ittg_gl_driver *driver,
                          uint32_t *slot)
{
    if (!queries->free_count && !add_batch(queries, driver))
        return false;
    *slot = queries->free_slots[queries->free_count - 1];
    if (!queries->names[*slot]) {
        driver->GenQueries(1, &queries->names[*slot]);
        if (!queries->names[*slot])
            return false;
        note_name(queries, *slot);
    }
    queries->free_count--;
    return true;
}

void ittg_gl_queries_give_up(struct ittg_gl_queries *queries, const struct ittg_gl_driver *driver,
                             GLuint name)
{
    /* Drivers count names up, so one of the program's own is seldom within a batch's range. */
    for (uint32_t batch = 0; name && batch < queries->batch_count; batch++) {
        if (name < queries->batches[batch].least || name > queries->batches[batch].greatest)
            continue;
        for (uint32_t i = batch ? end_of_batch(batch - 1) : 0; i < end_of_batch(batch); i++) {
            if (queries->names[i] == name) {
                driver->DeleteQueries(1, &name);
                queries->names[i] = 0;
                return;
            }
        }
    }
}

void ittg_gl_queries_finish(struct ittg_gl_queries *queries)
{
    free(queries->names);
    free(queries->free_slots);
}
