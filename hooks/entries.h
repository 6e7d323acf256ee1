/* The functions that the preload knows, and where a call to each goes on to. Any thread. */
#ifndef ITTG_HOOKS_ENTRIES_H
#define ITTG_HOOKS_ENTRIES_H

#include "entry_sizes.h"
#include "runtime/runtime.h"

#define ITTG_GL_HIDDEN __attribute__((visibility("hidden")))
#define ITTG_GL_DOMAIN "gl"

/* What a call means for the current context's GPU work. */
enum ittg_gl_effect {
    ITTG_GL_NONE,
    ITTG_GL_LOOK_UP, /* This is not yet a use of GL, so it starts no recording. */
    /* These three end the submission. */
    ITTG_GL_FLUSH,
    ITTG_GL_SWAP,
    ITTG_GL_FINISH, /* It also waits for the GPU. */
    /* All the rest are GPU work. */
    ITTG_GL_TRANSFER,
    ITTG_GL_DISPATCH,
    /* All the rest are work on the render target. */
    ITTG_GL_PAINT,
    ITTG_GL_DRAW,
    ITTG_GL_OPEN_PRIMITIVE, /* It is a draw that lasts until glEnd. */
};

/* The level at which a call is timed if hooks/waits.h begins its span. */
#define ITTG_GL_TIMES_ITSELF UINT8_MAX

/* It has no pointers to relocate, so a process with no GL never touches the table. The Hook class
 * of gl_hooks.py explains the fields. */
struct ittg_gl_entry {
    char name[ITTG_GL_NAME_SIZE];
    uint8_t hooked, timed, role, effect;
    bool of_window_system; /* It belongs to GLX or EGL. */
    bool may_stall;
    bool is_illegal_in_primitive; /* It is false if that is not known. */
};

/* The entries are sorted by name, and every array here has the same order. */
extern ITTG_GL_HIDDEN const struct ittg_gl_entry ittg_gl_entries[ITTG_GL_ENTRY_COUNT];
extern ITTG_GL_HIDDEN void *const ittg_gl_wrappers[ITTG_GL_ENTRY_COUNT];

/* Both are set before a wrapper is handed out, and are atomic. */
extern ITTG_GL_HIDDEN struct ittg_gl_entry_targets {
    void *next;   /* What the program would have called, which may be another preload. */
    void *bottom; /* For when that preload's own idea of the real function is our wrapper. */
} ittg_gl_entry_targets[ITTG_GL_ENTRY_COUNT];

/* Returns -1 for an unknown name. */
int ittg_gl_entry_index(const char *name);

/* The user's setting, read without starting the recorder. */
enum ittg_detail ittg_gl_entries_detail(void);

static inline bool ittg_gl_entry_needs_hook(int index)
{
    return ittg_gl_entries[index].hooked <= ittg_gl_entries_detail();
}

/* The wrapper, for a function that the program has looked up and found to be `next`. */
void *ittg_gl_entry_wrap(int index, void *next, void *bottom);

/* A real function for the preload's own use, or NULL. */
void *ittg_gl_entry_real(const char *name);

#endif
