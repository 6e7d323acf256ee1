/* The functions that the preload knows, and where a call to each goes on to. Any thread. */
#ifndef ITTG_HOOKS_ENTRIES_H
#define ITTG_HOOKS_ENTRIES_H

#include "entry_sizes.h"
#include "runtime/runtime.h"

#define ITTG_INTERNAL __attribute__((visibility("hidden")))

/* What a call means for the current context's GPU work. */
enum ittg_gl_effect {
    ITTG_GL_NONE,
    ITTG_GL_LOOK_UP, /* None, and it is not yet a use of GL: it starts no recording. */
    /* These three end the submission. */
    ITTG_GL_FLUSH,
    ITTG_GL_SWAP,
    ITTG_GL_FINISH, /* It also waits for the GPU. */
    /* Work, from here on. */
    ITTG_GL_TRANSFER,
    ITTG_GL_DISPATCH,
    /* Work on the render target, from here on. */
    ITTG_GL_PAINT,
    ITTG_GL_DRAW,
    ITTG_GL_OPEN_PRIMITIVE, /* A draw that lasts until glEnd. */
};

/* No pointers, so that a process with no GL never touches the table. gl_hooks.py explains it. */
struct ittg_gl_entry {
    char name[ITTG_GL_NAME_SIZE];
    uint8_t hooked, timed, role, effect;
};

/* Sorted by name. An index into one is an index into all. */
extern ITTG_INTERNAL const struct ittg_gl_entry ittg_gl_entries[ITTG_GL_ENTRY_COUNT];
extern ITTG_INTERNAL void *const ittg_gl_wrappers[ITTG_GL_ENTRY_COUNT];

/* Both are set before a wrapper is handed out, and are atomic. */
extern ITTG_INTERNAL struct ittg_gl_onward {
    void *next;   /* What the program would have called, which may be another preload. */
    void *bottom; /* For when that preload's own idea of the real function is our wrapper. */
} ittg_gl_onward[ITTG_GL_ENTRY_COUNT];

/* -1 for an unknown name. */
int ittg_gl_index_of(const char *name);

/* The user's setting, read without starting the recorder. */
enum ittg_detail ittg_gl_detail(void);

static inline bool ittg_gl_needs_hook(int index)
{
    return ittg_gl_entries[index].hooked <= ittg_gl_detail();
}

bool ittg_gl_is_our_export(const void *function);

/* The wrapper, for a function that the program has looked up and found to be `next`. */
void *ittg_gl_wrap(int index, void *next, void *bottom);

/* Where a call to our export goes. Called by stubs.S, until the global scope has the function. */
void *ittg_gl_bind(int index, const void *caller);

/* A real function for the preload's own use, or NULL. */
void *ittg_gl_real(const char *name);

#endif
