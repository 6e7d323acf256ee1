/*
 * Tells an overlay's calls from the program's. An overlay that comes after the preload draws within
 * the swap, and is never seen. One that comes before it draws first, and then passes the swap on.
 *
 * Any thread may call, once the search is done.
 */
#ifndef ITTG_HOOKS_OVERLAY_H
#define ITTG_HOOKS_OVERLAY_H

#include "hooks/entries.h"
#include "hooks/libraries.h"

/* The overlay's code. Its size is zero if there is none. */
extern ITTG_GL_HIDDEN struct ittg_gl_code ittg_gl_overlay;

/* Call once, before the rest. */
void ittg_gl_overlay_find(void);

static inline bool ittg_gl_overlay_holds(const void *code)
{
    return (uintptr_t)code - ittg_gl_overlay.begin < ittg_gl_overlay.size;
}

#endif
