/*
 * The work that every scene does, and the settings that it reads from the environment:
 *
 *   SCENE_FRAMES   how many frames to play; 100 by default
 *   SCENE_HALVE    the name of a function or a GPU pass whose work is really halved
 *
 * It is plain C, since the Windows scenes use it too. Any thread may call it.
 */
#ifndef TESTS_CORPUS_ENGINE_WORK_H
#define TESTS_CORPUS_ENGINE_WORK_H

#include <stdint.h>

/* A scene's hitch is planted in this frame of its first stage. */
#define HITCH_FRAME 60

/* For a function that a truth names. A real one would be too large to be inlined. */
#define NAMED __attribute__((noinline))

/*
 * A fixed amount of arithmetic, which takes about that many milliseconds on a recent core. It is
 * a macro so that the time is the calling function's own. Each step needs the last one's result,
 * which keeps its speed steady while other cores are busy.
 */
#define WORK(ms)                                                                  \
    do {                                                                          \
        uint64_t state = 1;                                                       \
        for (uint64_t left = work_steps(__func__, ms); left > 0; left--)          \
            state = (state ^ state >> 29) * UINT64_C(6364136223846793005) + left; \
        work_keep(state);                                                         \
    } while (0)

/* It varies by a tenth from call to call, as a game's work does, but alike in every run. */
uint64_t work_steps(const char *name, double ms);
void work_keep(uint64_t result);

/* A half if that name is to be halved, else 1. */
double work_share(const char *name);

int work_frames(void);

/* The presenting thread calls it after each frame. At the last it prints "frame_ns MEAN". */
void work_count_frame(uint64_t now_ns);

#endif
