/* game-c SCENE plays one scene. */
#include "tests/corpus/c/game.h"

#include <string.h>

#define FRAMES_AHEAD 2

struct link {
    struct gate filled, emptied;
};

struct running_stage {
    const struct stage *stage;
    struct link *input, *output;
    pthread_t thread;
};

NAMED void update_physics(double ms)
{
    WORK(ms);
}

NAMED void animate_characters(double ms)
{
    WORK(ms);
}

NAMED void build_draw_lists(double ms)
{
    WORK(ms);
}

void heavy_game(int frame)
{
    update_physics(8);
    animate_characters(2);
}

void light_game(int frame)
{
    update_physics(2);
    animate_characters(1);
}

void light_render(int frame)
{
    build_draw_lists(2);
    renderer_draw();
}

void only_draw(int frame)
{
    renderer_draw();
}

static void *run_stage(void *argument)
{
    const struct running_stage *running = argument;
    for (int frame = 0; frame < work_frames(); frame++) {
        if (running->input)
            gate_wait(&running->input->filled);
        if (running->output && frame >= FRAMES_AHEAD)
            gate_wait(&running->output->emptied);
        running->stage->run(frame);
        if (running->output)
            gate_post(&running->output->filled);
        if (running->input)
            gate_post(&running->input->emptied);
    }
    if (!running->output)
        renderer_close();
    return NULL;
}

static void play(const struct scene *scene)
{
    static struct link links[MAX_STAGES - 1];
    struct running_stage stages[MAX_STAGES] = {{.stage = scene->stages}}, *on_main = stages;
    int count = 1;

    for (; count < MAX_STAGES && scene->stages[count].run; count++) {
        struct link *link = &links[count - 1];
        gate_open(&link->filled, scene->gates);
        gate_open(&link->emptied, scene->gates);
        stages[count - 1].output = link;
        stages[count] = (struct running_stage){&scene->stages[count], .input = link};
    }
    if (scene->prepare)
        scene->prepare();

    for (int i = 0; i < count; i++) {
        if (stages[i].stage->thread)
            stages[i].thread = start_thread(stages[i].stage->thread, run_stage, &stages[i]);
        else
            on_main = &stages[i];
    }
    run_stage(on_main);
    for (int i = 0; i < count; i++) {
        if (&stages[i] != on_main)
            pthread_join(stages[i].thread, NULL);
    }
}

int main(int argc, char **argv)
{
    static const struct scene *const tables[] = {pipeline_scenes, thread_scenes,  pacing_scenes,
                                                 file_scenes,     process_scenes, run_scenes};
    const char *name = argc == 2 ? argv[1] : "";
    if (strcmp(name, "--serve") == 0)
        return serve_requests();

    for (size_t i = 0; i < sizeof(tables) / sizeof(*tables); i++) {
        for (const struct scene *scene = tables[i]; scene->name; scene++) {
            if (strcmp(scene->name, name) == 0) {
                play(scene);
                return 0;
            }
        }
    }
    errx(2, "there is no scene '%s'", name);
}
