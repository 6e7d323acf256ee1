/*
 * bench-write KIND EVENTS FILE: writes the capture of an imaginary game at 60 frames a second, with
 * about that many events. The same arguments give the same file.
 *
 * Every frame has a wait, a submit, a present and five GPU spans. That is all for the kind
 * `frames`. In the others four threads also share 4,000 events of the kind.
 */
#include "tests/unit/annotation_events.h"

#include <stdio.h>

#define THREADS 4
#define EVENTS_PER_THREAD 1000
#define EVENTS_OF_A_FRAME 17
#define NAMES 256
#define COUNTERS_PER_THREAD 2
#define FRAME_NS (16 * MS)
#define WORK_NS (12 * MS)
#define HITCH_ONE_IN 200
#define QUEUE 1

enum kind {
    TASKS,
    FUNCTIONS,
    FRAMES,
    MARKERS,
    COUNTERS
};
static const char *const kinds[] = {"tasks", "functions", "frames", "markers", "counters", NULL};

struct game {
    enum kind kind;
    GRand *random;
    struct thread *main_thread;
    struct thread *threads[THREADS];
    uint32_t names[NAMES];
    uint32_t wait, submit, present; /* These are the names of the calls. */
    int64_t running_ns;
};

static void define_names(struct game *game, struct process *process)
{
    static const char *const verbs[] = {"Update", "Cull", "Animate", "Sort"};
    static const char *const nouns[] = {"meshes", "lights", "particles", "bodies", "sounds"};

    for (size_t i = 0; i < NAMES; i++) {
        g_autofree char *text = g_strdup_printf("%s_%s_%zu", verbs[i % G_N_ELEMENTS(verbs)],
                                                nouns[i % G_N_ELEMENTS(nouns)], i);
        game->names[i] =
            name_id(process, game->kind == FUNCTIONS ? ITTG_CATEGORY_FUNCTION : ITTG_CATEGORY_TASK,
                    "engine", text);
    }
    game->wait = call_id(process, ITTG_ROLE_GPU_WAIT, "vkWaitForFences");
    game->submit = call_id(process, ITTG_ROLE_SUBMIT, "vkQueueSubmit");
    game->present = call_id(process, ITTG_ROLE_PRESENT, "vkQueuePresentKHR");
    add_queue(process, QUEUE, 1, 64);
}

/* Fills the time with `count` spans, as a tree of uneven branches. */
static void add_tree(struct game *game, struct thread *thread, int64_t begin_ns, int64_t end_ns,
                     int count)
{
    uint32_t draw = g_rand_int(game->random);
    int names_here = NAMES / 8, left = count - 1;

    begin_named(thread, begin_ns,
                game->names[(thread->depth * names_here + draw % names_here) % NAMES]);
    for (int64_t ns = begin_ns; left > 0;) {
        int share = g_rand_int_range(game->random, 1, MIN(left, count / 3 + 1) + 1);
        int64_t room_ns = (end_ns - ns) * share / left;
        int64_t length_ns = (int64_t)(room_ns * g_rand_double_range(game->random, 0.7, 0.98));
        add_tree(game, thread, ns + room_ns / 100, ns + room_ns / 100 + length_ns, share);
        ns += length_ns + room_ns / 50;
        left -= share;
    }
    end_span(thread, end_ns);
}

static void add_cpu_work(struct game *game, size_t index, int64_t begin_ns, int64_t end_ns)
{
    struct thread *thread = game->threads[index];

    if (game->kind == TASKS || game->kind == FUNCTIONS) {
        add_tree(game, thread, begin_ns, end_ns, EVENTS_PER_THREAD / 2);
        return;
    }
    for (int i = 0; i < EVENTS_PER_THREAD; i++) {
        int64_t ns = begin_ns + (end_ns - begin_ns) * i / EVENTS_PER_THREAD;
        char name[] = {(char)('A' + index), (char)('0' + i % COUNTERS_PER_THREAD), 0};
        if (game->kind == MARKERS)
            add_marker(thread, ns, name);
        else
            add_value(thread, ns, name, g_rand_double(game->random));
    }
}

static void add_gpu_work(struct game *game, uint32_t number, int64_t submit_ns, int64_t gpu_ns)
{
    struct thread *thread = game->main_thread;
    uint64_t begin = (uint64_t)(submit_ns + 50 * US), part = (uint64_t)gpu_ns / 4;

    begin_named(thread, submit_ns, game->submit);
    mark_submit(thread, QUEUE, number);
    end_span(thread, submit_ns + 40 * US);
    add_work(thread, (struct gpu_work){
                         QUEUE,
                         number,
                         submit_ns,
                         submit_ns + 60 * US + gpu_ns,
                         {{begin, begin + part, ITTG_CATEGORY_GPU_PASS, "Shadows"},
                          {begin + part, begin + 3 * part, ITTG_CATEGORY_GPU_PASS, "Scene"},
                          {begin + 3 * part, begin + 4 * part, ITTG_CATEGORY_GPU_PASS, "Post"},
                          {begin, begin + 4 * part, ITTG_CATEGORY_GPU_COMMAND_BUFFER, "Main"},
                          {begin, begin + 4 * part, ITTG_CATEGORY_GPU_SUBMIT, "queue1"}}});
}

/* Returns when it ends. */
static int64_t add_frame(struct game *game, uint32_t number, int64_t begin_ns)
{
    struct thread *main_thread = game->main_thread;
    double load = g_rand_double_range(game->random, 0.9, 1.1);
    int64_t work_ns = (int64_t)(WORK_NS * load) * (number % HITCH_ONE_IN ? 1 : 4);
    int64_t submit_ns = begin_ns + MS + work_ns, end_ns = submit_ns + FRAME_NS - WORK_NS - MS;

    if (number % 64 == 1)
        add_clock_pair(main_thread->process, QUEUE, (uint64_t)begin_ns, begin_ns);
    begin_named(main_thread, begin_ns, game->wait);
    end_span(main_thread, begin_ns + MS);
    for (size_t i = 0; game->kind != FRAMES && i < THREADS; i++)
        add_cpu_work(game, i, begin_ns + MS, submit_ns);
    add_gpu_work(game, number, submit_ns, (int64_t)(9 * MS * load));
    begin_named(main_thread, submit_ns + 100 * US, game->present);
    end_span(main_thread, end_ns);
    add_present(main_thread, end_ns, "vulkan", "window");

    game->running_ns += work_ns;
    add_thread_times(main_thread, end_ns, game->running_ns, 0);
    return end_ns;
}

int main(int argc, char **argv)
{
    struct game game = {.random = g_rand_new_with_seed(1)};
    struct capture *capture;

    while (argc == 4 && kinds[game.kind] && !g_str_equal(kinds[game.kind], argv[1]))
        game.kind++;
    if (argc != 4 || !kinds[game.kind] || capture_set_up((void **)&capture) != 0) {
        fputs("usage: bench-write tasks|functions|frames|markers|counters EVENTS FILE\n", stderr);
        return 2;
    }
    capture->chunk_size = 16 * ITTG_BLOCK_SIZE; /* A busy thread's are this large. */
    define_names(&game, capture->process);
    game.main_thread = capture->thread;
    /* Functions never share a stream with API calls. */
    for (size_t i = 0; game.kind != FRAMES && i < THREADS; i++)
        game.threads[i] =
            i || game.kind == FUNCTIONS ? add_thread(capture->process) : capture->thread;

    int64_t per_frame = EVENTS_OF_A_FRAME + (game.kind == FRAMES ? 0 : THREADS * EVENTS_PER_THREAD);
    int64_t frames = g_ascii_strtoll(argv[2], NULL, 10) / per_frame, ns = 0;
    add_present(capture->thread, ns, "vulkan", "window");
    for (uint32_t number = 1; number <= frames; number++)
        ns = add_frame(&game, number, ns);

    bool written = write_capture(capture, argv[3]);
    if (!written)
        perror("bench-write");
    capture_tear_down((void **)&capture);
    g_rand_free(game.random);
    return !written;
}
