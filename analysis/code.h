/* Generated code: which method was at an address at a time. Any thread, once the timeline has been
 * loaded. What these return belongs to it. */
#ifndef ITTG_ANALYSIS_CODE_H
#define ITTG_ANALYSIS_CODE_H

#include "analysis/timeline.h"

/* One piece of one method's code, for as long as it was there. */
struct ittg_code_range {
    uint64_t address;
    uint32_t size;
    uint32_t process;
    int64_t load_ns;
    int64_t unload_ns; /* ITTG_NO_TIME if it stayed. */
    const char *name;
    const char *module; /* These two may be empty. */
    const char *source;
    const struct ittg_code_range *parent; /* What it is inlined into, or NULL. */
};

struct ittg_code_hit {
    const struct ittg_code_range *range; /* The innermost one; NULL if there was none. */
    uint32_t line;                       /* Zero if it is not known. */
};

/* In the order of their loads within each process. */
const struct ittg_code_range *ittg_code_ranges(const struct ittg_timeline *timeline, size_t *count);

/* `process` is into the timeline's. A forked child has the code that its parent had. */
struct ittg_code_hit ittg_code_find(const struct ittg_timeline *timeline, uint32_t process,
                                    uint64_t address, int64_t time_ns);

/* The line of a range at one of its addresses, whatever is inlined there; or zero. */
uint32_t ittg_code_line_at(const struct ittg_timeline *timeline,
                           const struct ittg_code_range *range, uint64_t address);

/* ---- For the loader. One thread builds a map, and finishes it before any search. ---- */

/* One CODE record. The texts are the timeline's. */
struct ittg_code_event {
    struct ittg_code_record record;
    int64_t ns;
    const char *name, *module, *source;
    GArray *lines; /* Of struct ittg_code_line, or NULL. */
};

struct ittg_code_writer {
    uint32_t process, number;
    int64_t begin_ns;
    const GArray *owners; /* Of uint32_t: the writers whose code it inherited, oldest first. */
    GArray *events;       /* Of struct ittg_code_event, or NULL. They are left in time order. */
};

struct ittg_code_map *ittg_code_map_new(void);
void ittg_code_map_add_writer(struct ittg_code_map *map, struct ittg_code_writer writer);
void ittg_code_map_finish(struct ittg_code_map *map);
void ittg_code_map_free(struct ittg_code_map *map);

#endif
