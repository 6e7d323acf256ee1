/*
 * Lets a preload listen to a process's tasks, waits and progress. It defines `ittg_listener`, whose
 * address is otherwise null. Such a process never takes the hot path, so that has no test for it.
 *
 * Calls come on the thread of the event. They must not call the recorder.
 */
#ifndef ITTG_RUNTIME_LISTENER_H
#define ITTG_RUNTIME_LISTENER_H

#include "capture/format.h"

enum ittg_listener_progress {
    ITTG_PROGRESS_VISIT,
    ITTG_PROGRESS_BEGIN,
    ITTG_PROGRESS_END,
    ITTG_PROGRESS_FRAME,
};

struct ittg_listener {
    /* This comes before the name's first use, under the recorder's lock. The text is not freed. */
    void (*name)(uint32_t name, const char *text);
    void (*task_begin)(uint32_t name);
    void (*task_end)(void);
    void (*sync)(enum ittg_edge_kind kind);
    void (*progress)(uint32_t name, enum ittg_listener_progress kind);
};

extern const struct ittg_listener ittg_listener __attribute__((weak, visibility("default")));

#define ITTG_HAS_LISTENER (&ittg_listener != NULL)
#define ITTG_TELL_LISTENER(call) (ITTG_HAS_LISTENER ? ittg_listener.call : (void)0)

#endif
