/*
 * Which submission each of the program's fences stands for: the last that its context had ended
 * when the fence was made. Contexts share fences, so any thread may call. Nothing takes a lock.
 *
 * The table has a fixed size, so deleting a fence needs no hook. One is forgotten only after
 * several others have taken its place.
 */
#ifndef ITTG_HOOKS_FENCES_H
#define ITTG_HOOKS_FENCES_H

#include "runtime/gpu_waits.h"

/* A key is a handle, and is not zero. The submission may be. */
void ittg_gl_fences_put(uint64_t key, ittg_submission submission);

/* False if the fence is not known. */
bool ittg_gl_fences_find(uint64_t key, ittg_submission *submission);

#endif
