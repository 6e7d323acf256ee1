/*
 * Asks for the last results of a context that the program never lets go: as its thread ends, as
 * that thread ends the process, or as its X display is closed. Only that thread can ask, and it
 * does so before any handler or static destructor has torn the driver down.
 */
#ifndef ITTG_HOOKS_EXIT_H
#define ITTG_HOOKS_EXIT_H

/* Call this once the thread has a new current context, or none. */
void ittg_gl_exit_watch(void);

/* Call this after a call to EGL that shows the driver to work. */
void ittg_gl_exit_note_driver_is_loaded(void);

#endif
