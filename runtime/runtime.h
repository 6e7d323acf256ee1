/*
 * The recorder, as producers see it: how to start it, and the headers for what they may do next. A
 * process has one, which is never unloaded; cmake/recorder.cmake says how. Only our own code uses
 * it.
 *
 * Any thread may call anything, but not from a signal handler. Every call keeps errno, copies its
 * texts and cannot fail: once recording has stopped, events are counted as lost.
 */
#ifndef ITTG_RUNTIME_RUNTIME_H
#define ITTG_RUNTIME_RUNTIME_H

#include "runtime/clock.h"
#include "runtime/definitions.h"
#include "runtime/emit.h"
#include "runtime/run_control.h"
#include "runtime/settings.h"

/* Opens the capture on the first call; loading the library does nothing. Returns NULL if the
 * capture cannot be written. The user has then been told, and no other call may be made. */
ITTG_EXPORT const struct ittg_settings *ittg_runtime_start(void);

/* Returns false if --domains drops "vulkan" or "gl". Its producer then passes all calls through. */
ITTG_EXPORT bool ittg_runtime_records_api(const char *api);

/* Replaces ittg_runtime_start in a command of ours that adds to a run from outside the traced
 * program. It reads no variable, and returns false where that would return NULL. */
ITTG_EXPORT bool ittg_runtime_join(const char *path, uint64_t run);

/* Does the same, and tells readers not to count this process as one of the program's. */
ITTG_EXPORT bool ittg_runtime_join_as_observer(const char *path, uint64_t run);

/* Lets such a command write on at the size limit, in the room that a program leaves when it records
 * functions. Call it once the command's other threads have ended. */
ITTG_EXPORT void ittg_runtime_use_reserve(void);

#endif
