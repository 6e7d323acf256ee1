/* What the scenes in C share. tests/lib/corpus_truths.py says what each of them plants. */
#ifndef TESTS_CORPUS_C_GAME_H
#define TESTS_CORPUS_C_GAME_H

#include "tests/corpus/c/gate.h"
#include "tests/corpus/engine/renderer.h"
#include "tests/corpus/engine/work.h"

#define MAX_STAGES 4

struct stage {
    const char *thread; /* Null for the main thread, which has exactly one stage. */
    void (*run)(int frame);
};

/* A pipeline whose last stage draws. Each stage may be up to two frames ahead of the next. */
struct scene {
    const char *name;
    struct stage stages[MAX_STAGES];
    enum gate_kind gates;
    void (*prepare)(void); /* May be null. */
};

/* Each ends with a scene that has no name. */
extern const struct scene pipeline_scenes[], thread_scenes[], pacing_scenes[], file_scenes[],
    process_scenes[], run_scenes[];

/* The usual work of a frame. */
void update_physics(double ms);
void animate_characters(double ms);
void build_draw_lists(double ms);

/* Stages: a game of 10 ms, one of 3 ms, a renderer of 2 ms, and one that only draws. */
void heavy_game(int frame);
void light_game(int frame);
void light_render(int frame);
void only_draw(int frame);

/* The body of the helper process, which answers requests on its standard input. */
int serve_requests(void);

#endif
