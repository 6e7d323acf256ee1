/*
 * list-gpu-waits CAPTURE: what a capture says that calls and queues waited for, a line each.
 *
 *     wait CALL call|polls AWAITED LENGTH_NS    by time, and then by submit
 *     queue SUBMIT AWAITED
 *
 * Submits count from 0 in the order of their calls. AWAITED may also be "nothing" or "display".
 */
#include "analysis/load/load.h"
#include "util/order.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

ITTG_DEFINE_ORDER(compare_waits, struct ittg_gpu_wait, ITTG_BY(begin_ns) ?: ITTG_BY(submit))

static void print_wait(const struct ittg_timeline *timeline, const struct ittg_gpu_wait *wait)
{
    bool polls = wait->end_ns != ITTG_NO_TIME;

    printf("wait %s %s ", timeline->names[wait->call].text, polls ? "polls" : "call");
    if (wait->submit != ITTG_NO_INDEX)
        printf("%u", wait->submit);
    else
        fputs(wait->for_display ? "display" : "nothing", stdout);
    printf(" %" PRId64 "\n", polls ? wait->end_ns - wait->begin_ns : 0);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    struct ittg_timeline *timeline = argc == 2 ? ittg_timeline_load(argv[1], &error) : NULL;
    if (!timeline) {
        fprintf(stderr, "%s\n", error ? error->message : "usage: list-gpu-waits CAPTURE");
        return 2;
    }
    g_autofree struct ittg_gpu_wait *waits =
        g_memdup2(timeline->gpu_waits, timeline->gpu_wait_count * sizeof(*waits));
    if (waits)
        qsort(waits, timeline->gpu_wait_count, sizeof(*waits), compare_waits);
    for (uint32_t i = 0; waits && i < timeline->gpu_wait_count; i++)
        print_wait(timeline, &waits[i]);
    for (uint32_t i = 0; i < timeline->queue_wait_count; i++)
        printf("queue %u %u\n", timeline->queue_waits[i].submit, timeline->queue_waits[i].awaited);
    ittg_timeline_free(timeline);
    return 0;
}
