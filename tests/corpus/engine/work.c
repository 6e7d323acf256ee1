#include "tests/corpus/engine/work.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STEPS_PER_MS 750000
#define DEFAULT_FRAMES 100
#define SETTLED_FRAME 10

static const char *halved = "";
static int frames = DEFAULT_FRAMES;

__attribute__((constructor)) static void read_settings(void)
{
    const char *name = getenv("SCENE_HALVE"), *count = getenv("SCENE_FRAMES");
    if (name)
        halved = name;
    if (count)
        frames = atoi(count);
}

double work_share(const char *name)
{
    return strcmp(name, halved) == 0 ? 0.5 : 1;
}

uint64_t work_steps(const char *name, double ms)
{
    static _Thread_local uint32_t random = 1;
    random = random * 1664525 + 1013904223;
    double variation = 0.9 + 0.2 * random / UINT32_MAX;
    return (uint64_t)(ms * STEPS_PER_MS * variation * work_share(name));
}

void work_keep(uint64_t result)
{
    __asm__ volatile("" : : "r"(result));
}

int work_frames(void)
{
    return frames;
}

void work_count_frame(uint64_t now_ns)
{
    static int shown;
    static uint64_t settled_ns;
    if (++shown == SETTLED_FRAME)
        settled_ns = now_ns;
    else if (shown == frames)
        printf("frame_ns %.0f\n", (double)(now_ns - settled_ns) / (frames - SETTLED_FRAME));
}
