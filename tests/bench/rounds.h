/*
 * A benchmark program does a round of work each time that it is asked, so that rounds.py can let
 * several take turns. Requests and answers are lines on standard input, which is a socket:
 *
 *     mean NAME COUNT THREADS   nanoseconds for each of COUNT, on the wall and of the process's CPU
 *     each NAME COUNT           the nanoseconds of every one
 *
 * Every program knows the name "floor": two bare reads of the clock that the recorder uses.
 */
#ifndef ITTG_TESTS_BENCH_ROUNDS_H
#define ITTG_TESTS_BENCH_ROUNDS_H

struct subject {
    const char *name;
    void (*run)(long count);
};

/* Returns main's status, at the end of input. The list ends with a null name. */
int serve_rounds(const struct subject *subjects);

/* Calls `wait`, and leaves its time out of the round's mean. For rounds of one thread. */
void leave_out(void (*wait)(void));

#endif
