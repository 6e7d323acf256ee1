/* The recorder's own thread, which does what would otherwise show in a frame's time: it keeps file
 * space ready, and reads the other threads' totals. It runs once the process draws or records much,
 * and ends when idle, so that it never keeps a finished process alive. Any thread may call. */
#ifndef ITTG_RUNTIME_BACKGROUND_H
#define ITTG_RUNTIME_BACKGROUND_H

int ittg_background_start(void);

/* Starts or wakes the thread if it has work. This may call malloc, so hold no lock. */
void ittg_background_run_if_needed(void);

/* Each asks for the thread. The second may start it, as above. */
void ittg_background_note_submit(void);
void ittg_background_note_frame(void);

#endif
