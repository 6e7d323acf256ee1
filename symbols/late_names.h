/* Adds names for the code in a capture that has been written: at the end of a run, and for
 * `itt-trace symbolize`. It needs a started recorder. One thread. */
#ifndef ITTG_SYMBOLS_LATE_NAMES_H
#define ITTG_SYMBOLS_LATE_NAMES_H

#include "capture/reader.h"
#include "symbols/module_set.h"

/* What a capture holds of one build of one file. */
struct ittg_recorded_module {
    char *path;
    char *build_id;
    GArray *calls;     /* Of uint64_t: the addresses of its instrumented functions. */
    GArray *addresses; /* Of uint64_t: its places. */
    GArray *functions; /* Of uint64_t: for each place, where its function begins, or zero. */
};

/* A new array of pointers to them. `upgrade` turns an older format's records into today's. */
GPtrArray *ittg_late_names_list_modules(struct ittg_reader *reader,
                                        bool (*upgrade)(struct ittg_event *event, GString *buffer));

enum ittg_late_parts {
    ITTG_LATE_CALLS = 1 << 0,
    ITTG_LATE_PLACES = 1 << 1,
};

/* Writes what the module says of those parts, and its fault. Returns how many of them it names. */
size_t ittg_late_names_add(const struct ittg_recorded_module *recorded, struct ittg_module *module,
                           enum ittg_late_parts parts);

/* Adds the names that a run leaves to its end: those of instrumented functions, and those in the
 * debug information of PE files. Returns how many instrumented functions there are. */
size_t ittg_late_names_finish_run(const char *capture_path, struct ittg_module_set *modules);

#endif
