/* Benchmarks and prototypes often stand in for their work with a loop that polls the clock. A
 * thread that does next to nothing else is at work in it, unless that loop is seen to hold a rate.
 */
#include "analysis/graph/steps.h"
#include "analysis/round_rate.h"
#include "util/order.h"

#define SPINNING_SHARE 0.9
#define BLOCKED_SHARE 0.1 /* With this much blocking, something else sets the pace. */

/* A limiter that spins keeps its period this well. A loop of fixed length adds the frame's calls.
 */
#define EXACT_NS 1000
#define MOST_JITTER_SHARE 0.0003
#define MIDDLE_FRAMES 255

static bool is_exact(double period_ns, double jitter_ns)
{
    double error_ns = EXACT_NS + fmin(jitter_ns, MOST_JITTER_SHARE * period_ns);

    return period_ns > 0 && (ittg_rate_is_round(period_ns, error_ns / period_ns) ||
                             fabs(round(period_ns / 1e6) * 1e6 - period_ns) <= error_ns);
}

/* Missed beats spoil the mean, and jitter the median. */
static bool holds_a_rate(const struct ittg_series *series)
{
    size_t count = MIN(series->frame_count - 1, MIDDLE_FRAMES);
    const struct ittg_frame *frames = &series->frames[(series->frame_count - 1 - count) / 2];
    int64_t periods_ns[MIDDLE_FRAMES];

    for (size_t i = 0; i < count; i++)
        periods_ns[i] = frames[i + 1].end_ns - frames[i].end_ns;
    qsort(periods_ns, count, sizeof(*periods_ns), ittg_compare_times);
    size_t middle = count / 2;
    int64_t jitter_ns = periods_ns[count - 1 - count / 4] - periods_ns[count / 4];
    double error_ns = (double)jitter_ns / sqrt((double)count);
    double mean_ns =
        (double)(frames[count].end_ns - frames[middle].end_ns) / (double)(count - middle);
    return is_exact((double)periods_ns[middle], error_ns) || is_exact(mean_ns, error_ns);
}

static void *innermost_function(const struct ittg_timeline *timeline,
                                const struct ittg_stack_sample *sample)
{
    return &timeline->names[timeline->profile->frames[sample->frame].function];
}

/* Adds the runtime's functions that the spins were sampled in to `clocks`. Returns the weight of
 * the spins' other samples. */
static double find_clocks(const struct ittg_timeline *timeline,
                          const struct ittg_sampled_thread *thread, int64_t begin_ns,
                          int64_t end_ns, GHashTable *clocks)
{
    double others_ns = 0;

    for (const struct ittg_recorded_wait *wait = thread->waits;
         wait < thread->waits + thread->wait_count; wait++) {
        if (wait->kind != ITTG_WAIT_CLOCK_SPIN)
            continue;
        size_t i = ittg_profile_find_sample(thread, MAX(wait->begin_ns + 1, begin_ns));
        for (; i < thread->sample_count && thread->samples[i].time_ns < MIN(wait->end_ns, end_ns);
             i++) {
            struct ittg_name *function = innermost_function(timeline, &thread->samples[i]);
            if (function->origin == ITTG_FUNCTION_OF_RUNTIME)
                g_hash_table_add(clocks, function);
            else
                others_ns += thread->samples[i].weight_ns;
        }
        begin_ns = MAX(begin_ns, wait->end_ns);
    }
    return others_ns;
}

/* Of the samples outside the actor's waits. A short spin is not found, but is in the same clock. */
static double spinning_share(const struct ittg_timeline *timeline, const struct ittg_actor *actor,
                             int64_t begin_ns, int64_t end_ns)
{
    const struct ittg_sampled_thread *thread = actor->sampled;
    g_autoptr(GHashTable) clocks = g_hash_table_new(NULL, NULL);
    double spun_ns = find_clocks(timeline, thread, begin_ns, end_ns, clocks), sampled_ns = 0;

    if (spun_ns == 0 && !g_hash_table_size(clocks))
        return 0;
    for (size_t i = ittg_profile_find_sample(thread, begin_ns);
         i < thread->sample_count && thread->samples[i].time_ns < end_ns; i++) {
        const struct ittg_stack_sample *sample = &thread->samples[i];
        if (ittg_actor_waited_ns(actor, sample->time_ns - 1, sample->time_ns))
            continue;
        sampled_ns += sample->weight_ns;
        if (g_hash_table_contains(clocks, innermost_function(timeline, sample)))
            spun_ns += sample->weight_ns;
    }
    return spun_ns / MAX(sampled_ns, 1);
}

bool ittg_graph_clock_spins_are_work(const struct ittg_wait_graph *graph, uint32_t actor)
{
    const struct ittg_sampled_thread *thread = graph->actors[actor].sampled;
    const struct ittg_series *series = graph->timeline->series;

    if (!thread || !thread->wait_count || !graph->timeline->series_count || series->frame_count < 2)
        return false;

    int64_t begin_ns = series->frames->end_ns,
            end_ns = series->frames[series->frame_count - 1].end_ns;
    return spinning_share(graph->timeline, &graph->actors[actor], begin_ns, end_ns) >=
               SPINNING_SHARE &&
           ((double)ittg_actor_waited_ns(&graph->actors[actor], begin_ns, end_ns) >=
                BLOCKED_SHARE * (double)(end_ns - begin_ns) ||
            !holds_a_rate(series));
}
