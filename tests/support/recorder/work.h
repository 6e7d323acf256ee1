/* What an ordeal program does meanwhile. Each such program links one of the work_*.c files. */
#ifndef TESTS_SUPPORT_RECORDER_WORK_H
#define TESTS_SUPPORT_RECORDER_WORK_H

void work_open(void);
void work_close(void);

/* One cheap call that is recorded. Any thread, and in a forked child too. */
void work_step(void);

/* Something for the GPU, if this work uses one. Only the thread that opened the work. */
void work_frame(void);

/* Waits for work that the GPU does not finish for minutes. Only for work that uses one. */
void work_hang(void);

#endif
