#include "tests/support/vulkan/scenarios/scenarios.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void compute(struct ittg_stage stage)
{
    for (int i = 0; i < 10; i++) {
        VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, 0);
        ittg_rig_barrier(commands);
        ittg_scene_dispatch(stage.scene, commands, ITTG_LIGHT, "step");
        ittg_rig_run(stage.rig, ittg_rig_end(commands));
    }
}

static void compute_and_exit(struct ittg_stage stage)
{
    compute(stage);
    exit(0);
}

static void compute_and_die(struct ittg_stage stage)
{
    compute(stage);
    raise(SIGKILL);
}

static void exit_well(int signal_number)
{
    (void)signal_number;
    exit(0); // NOLINT(bugprone-signal-handler): games do this.
}

static void submit_after(const struct ittg_rig *rig, VkCommandBuffer commands, uint64_t value)
{
    VkSubmitInfo batch = ittg_rig_batch(1, &commands);
    struct ittg_timeline_use use = {.wait = value};
    ittg_rig_use_timeline(rig, &batch, &use);
    ITTG_MUST(vkQueueSubmit, rig->queue, 1, &batch, VK_NULL_HANDLE);
}

/* Of three submits, the second shows in memory that the first is done, and the third never runs.
 * An argument of "signal" or "fork" says how to exit. */
static void exit_unseen(struct ittg_stage stage)
{
    const struct ittg_rig *rig = stage.rig;
    const VkDeviceSize last_word = (ITTG_RIG_BUFFER_FLOATS - 1) * sizeof(float);
    const uint32_t sign = 0x600d600d;
    volatile uint32_t *word;
    ITTG_MUST(vkMapMemory, rig->device, rig->buffer_memory, last_word, 4, 0, (void **)&word);

    VkCommandBuffer signalling = ittg_rig_begin(rig, NULL, 0);
    ittg_rig_barrier(signalling);
    vkCmdFillBuffer(signalling, rig->buffer, last_word, 4, sign);
    submit_after(rig, ittg_rig_record_fill(rig, NULL, "unseen"), 1);
    submit_after(rig, ittg_rig_end(signalling), 1);
    submit_after(rig, ittg_rig_record_fill(rig, NULL, NULL), 2);
    ittg_rig_signal_timeline(rig, 1);
    while (*word != sign)
        usleep(1000);

    const char *ending = stage.arguments[0] ?: "";
    signal(SIGINT, exit_well);
    if (strcmp(ending, "signal") == 0)
        raise(SIGINT);
    if (strcmp(ending, "blocked") == 0) {
        sigset_t pipe;
        sigemptyset(&pipe);
        sigaddset(&pipe, SIGPIPE);
        pthread_sigmask(SIG_BLOCK, &pipe, NULL);
    }
    if (strcmp(ending, "fork") == 0 && fork() != 0)
        wait(NULL);
    exit(0);
}

static pthread_barrier_t is_submitting;

static void *submit_for_ever(void *pointer)
{
    const struct ittg_rig *rig = pointer;
    VkCommandBuffer commands = ittg_rig_record_fill(rig, NULL, "fill");
    for (int round = 0;; round++) {
        ittg_rig_run(rig, commands);
        if (round == 100)
            pthread_barrier_wait(&is_submitting);
    }
    return NULL;
}

/* For the test driver, since a real one need not outlive this even untraced. */
static void exit_busy(struct ittg_stage stage)
{
    pthread_t thread;
    pthread_barrier_init(&is_submitting, NULL, 2);
    pthread_create(&thread, NULL, submit_for_ever, stage.rig);
    pthread_barrier_wait(&is_submitting);
    exit(0);
}

/* The loader unloads its layers in between. */
static void two_instances(struct ittg_stage stage)
{
    ittg_rig_run(stage.rig, ittg_rig_record_fill(stage.rig, NULL, "first"));
    ittg_rig_close(stage.rig);
    *stage.rig = ittg_rig_open((struct ittg_rig_options){0});
    ittg_rig_run(stage.rig, ittg_rig_record_fill(stage.rig, NULL, "second"));
}

/* They take turns, and the first outlives the second. */
static void two_devices(struct ittg_stage stage)
{
    struct ittg_rig *first = stage.rig;
    struct ittg_rig second = ittg_rig_open((struct ittg_rig_options){.instance = first->instance});
    ittg_rig_name(first, VK_OBJECT_TYPE_QUEUE, (uintptr_t)first->queue, "first");
    ittg_rig_name(&second, VK_OBJECT_TYPE_QUEUE, (uintptr_t)second.queue, "second");
    for (int i = 0; i < 3; i++) {
        ittg_rig_run(first, ittg_rig_record_fill(first, NULL, "on first"));
        ittg_rig_run(&second, ittg_rig_record_fill(&second, NULL, "on second"));
    }
    ittg_rig_close(&second);
    ittg_rig_run(first, ittg_rig_record_fill(first, NULL, "on first"));
}

static void unlabelled_passes(struct ittg_stage stage)
{
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, 0);
    ittg_scene_prepare(stage.scene, commands);
    ittg_scene_pass(stage.scene, commands, 0, ITTG_LIGHT, NULL);
    ittg_rig_end(commands);
    for (int i = 0; i < 5; i++)
        ittg_rig_run(stage.rig, commands);
}

/* Everything is made anew for each submit. It prints the heap's size after each 1,000. */
static void churn(struct ittg_stage stage)
{
    struct ittg_rig rig = *stage.rig;
    for (int i = 1; i <= 4000; i++) {
        rig.pool = ittg_rig_create_pool(&rig, rig.family);
        ittg_rig_run(&rig, ittg_rig_record_fill(&rig, "short-lived", "fill"));
        vkDestroyCommandPool(rig.device, rig.pool, NULL);
        if (i % 1000 == 0) {
            struct mallinfo2 heap = mallinfo2();
            printf("heap %zu\n", heap.uordblks + heap.hblkhd);
        }
    }
}

/* Prints which of the functions that the arguments name can be looked up, and how. */
static void look_up(struct ittg_stage stage)
{
    for (char **name = stage.arguments; *name; name++) {
        if (vkGetInstanceProcAddr(VK_NULL_HANDLE, *name))
            printf("found global %s\n", *name);
        if (vkGetInstanceProcAddr(stage.rig->instance, *name))
            printf("found instance %s\n", *name);
        if (vkGetDeviceProcAddr(stage.rig->device, *name))
            printf("found device %s\n", *name);
    }
}

/* Prints where each of the named device functions lies: its library, and how far into it. */
static void locate(struct ittg_stage stage)
{
    for (char **name = stage.arguments; *name; name++) {
        char *function = (char *)vkGetDeviceProcAddr(stage.rig->device, *name);
        Dl_info place;
        if (function && dladdr(function, &place))
            printf("place %s %s+%td\n", *name, place.dli_fname, function - (char *)place.dli_fbase);
        else if (function)
            printf("place %s generated\n", *name);
    }
}

const struct ittg_scenario ittg_lifetime_scenarios[] = {
    {"compute-and-exit", compute_and_exit, .scene = true},
    {"compute-and-die", compute_and_die, .scene = true},
    {"exit-unseen", exit_unseen, .scene = false},
    {"exit-busy", exit_busy, .scene = false},
    {"two-instances", two_instances, .scene = false},
    {"two-devices", two_devices, .scene = false},
    {"churn", churn, .scene = false},
    {"bare", unlabelled_passes, .scene = true, .options.bare = true},
    {"look-up", look_up, .scene = false},
    {"look-up-bare", look_up, .options.bare = true},
    {"locate", locate, .scene = false},
    {"locate-bare", locate, .options.bare = true},
    {0},
};
