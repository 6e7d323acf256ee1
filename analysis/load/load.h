/* Makes a timeline from a capture. Any thread; loads share nothing. */
#ifndef ITTG_ANALYSIS_LOAD_LOAD_H
#define ITTG_ANALYSIS_LOAD_LOAD_H

#include "analysis/timeline.h"
#include "capture/reader.h"

/* NULL, with a message that names the file and the cause, if nothing can be read from it. A file
 * that is cut off, live or partly damaged loads, and `warnings` says so. */
struct ittg_timeline *ittg_timeline_load(const char *path, GError **error);

/* The same, under a watcher. NULL with no error if that ends the load. */
struct ittg_timeline *ittg_timeline_load_watched(const char *path,
                                                 const struct ittg_reader_watcher *watcher,
                                                 GError **error);

/* The same, of the chunks that a reader has found. Those before `horizon_ns` may be missing; it is
 * INT64_MIN if none is. */
struct ittg_timeline *ittg_load_chunks(const struct ittg_reader *reader, bool live,
                                       int64_t horizon_ns);

/* Names the file before the reader's phrase. */
void ittg_load_set_error(GError **error, const char *path, const char *cause);

void ittg_timeline_free(struct ittg_timeline *timeline);

#endif
