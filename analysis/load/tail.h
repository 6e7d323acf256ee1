/*
 * Follows a capture while it is written. A read takes only the newest half minute or 4 MiB of
 * events, so its cost does not grow with the run. One thread at a time may use a tail.
 */
#ifndef ITTG_ANALYSIS_LOAD_TAIL_H
#define ITTG_ANALYSIS_LOAD_TAIL_H

#include "analysis/timeline.h"
#include "capture/reader.h"

/* The file need not exist yet. Once it does, the tail stays with it, even if it is renamed. */
struct ittg_tail *ittg_tail_new(const char *path, struct ittg_reader_watcher watcher);
void ittg_tail_free(struct ittg_tail *tail);

/* A new timeline. It is `live`, and its frames count from its own first, until no process writes
 * any more; then it is the whole capture. NULL with no error if there is nothing to show this
 * time, as for a live one with `only_whole`, or if the watcher ended the load. */
struct ittg_timeline *ittg_tail_read(struct ittg_tail *tail, bool only_whole, GError **error);

/* Whether its path now names another file than the one that it reads. */
bool ittg_tail_is_replaced(const struct ittg_tail *tail);

#endif
