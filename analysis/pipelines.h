/* What a timeline knows of shaders and pipelines: the calls that compiled them, and the draws and
 * dispatches that ran them. Any thread. */
#ifndef ITTG_ANALYSIS_PIPELINES_H
#define ITTG_ANALYSIS_PIPELINES_H

#include "analysis/selection.h"

/* They follow one another in the timeline's compiles. */
struct ittg_compiles {
    const struct ittg_compile *first; /* NULL if there is none. */
    size_t count;
};

struct ittg_compiles ittg_compiles_at(const struct ittg_timeline *timeline,
                                      struct ittg_place place);

/* The first one at that place or a later one; or NULL. */
const struct ittg_compile *ittg_compile_from(const struct ittg_timeline *timeline,
                                             struct ittg_place place);

/* The programs whose first draw or dispatch was in some stretch of a thread's time. */
struct ittg_first_uses {
    const char *name; /* Of one of them; NULL if there is none. */
    size_t count;
};

/* It visits every compile. */
struct ittg_first_uses ittg_first_uses_between(const struct ittg_timeline *timeline,
                                               uint32_t thread, int64_t begin_ns, int64_t end_ns);

/* NULL unless the span at that place is a draw or a dispatch whose facts are in the file. */
const struct ittg_draw *ittg_draw_at(const struct ittg_timeline *timeline, struct ittg_place place);

static inline bool ittg_draw_has_instances(const struct ittg_draw *draw)
{
    return draw->unit == ITTG_DRAW_VERTICES || draw->unit == ITTG_DRAW_INDICES;
}

/* Calls `visit` for each such span that the selection holds, a lane at a time. */
void ittg_draws_visit(const struct ittg_timeline *timeline, const struct ittg_selection *selection,
                      void (*visit)(void *data, struct ittg_place place), void *data);

/* One thing to tell of a compile, a draw or a dispatch. Its texts last as long as the timeline. */
struct ittg_code_fact {
    const char *key;   /* For programs to read. */
    const char *label; /* For people. */
    const char *text;  /* NULL if it is a number. */
    int64_t number;
};

#define ITTG_MAX_CODE_FACTS 5

/* Returns how many there are, which is none for any other span. */
size_t ittg_code_facts_at(const struct ittg_timeline *timeline, struct ittg_place place,
                          struct ittg_code_fact facts[ITTG_MAX_CODE_FACTS]);

/* A pipeline's figures within a selection. Each time is ITTG_NO_TIME if it has no such event. */
struct ittg_pipeline_totals {
    uint32_t name;
    uint64_t creations, draws;
    int64_t compile_ns, gpu_ns;
    int64_t first_ns, first_use_ns; /* Of all that concerns it, and of its draws. */
    struct ittg_place longest;      /* Its longest draw, or with none its longest compile. */
};

/* A new array of those, for each pipeline that the selection has a compile or a draw of. */
GArray *ittg_pipeline_totals_of(const struct ittg_timeline *timeline,
                                const struct ittg_selection *selection);

#endif
