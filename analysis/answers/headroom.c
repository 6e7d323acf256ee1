/* In a paced pipeline the earlier stages wait for the later ones, and so are on no frame's path.
 * They are found by the wakes that tie them to the frames' thread. */
#include "analysis/answers/headroom.h"

#include "analysis/answers/beat.h"
#include "analysis/query.h"

#include <math.h>

#define MOST_FRAMES 512
#define MOST_STAGES 6

struct sampled_run {
    const struct ittg_frame *frames;
    size_t count;
    int64_t begin_ns, end_ns;
};

/* Frames from the middle of the longest phase that has the run's bound. */
static struct sampled_run choose_run(const struct ittg_series *series,
                                     const struct ittg_pacing *pacing)
{
    struct ittg_frame_range range = {pacing->first, pacing->first + pacing->frames - 1};
    int64_t longest_ns = 0;

    for (guint i = 0; i < pacing->phases->len; i++) {
        const struct ittg_judged_phase *each =
            &g_array_index(pacing->phases, struct ittg_judged_phase, i);
        if (!each->phase.is_loading && each->judgement.bound == pacing->judgement.bound &&
            each->duration_ns > longest_ns) {
            longest_ns = each->duration_ns;
            range = each->phase.frames;
        }
    }
    size_t all = range.last - range.first + 1, count = MIN(all, MOST_FRAMES);
    const struct ittg_frame *first = &series->frames[range.first + (all - count) / 2];
    return (struct sampled_run){first, count, first->begin_ns, first[count - 1].end_ns};
}

/* Adds to `stages` each thread that wakes one of them, or is woken by one, in half of the frames.
 * False if there is none. */
static bool find_more_stages(const struct ittg_wait_graph *graph, struct sampled_run run,
                             bool *stages)
{
    size_t *ties = g_new0(size_t, graph->actor_count);
    bool found = false;

    for (uint32_t a = 0; a < graph->actor_count; a++) {
        const struct ittg_actor *actor = &graph->actors[a];
        for (size_t i = ittg_actor_find_wait(actor, run.begin_ns);
             actor->tid && i < actor->wait_count && actor->waits[i].begin_ns < run.end_ns; i++) {
            const struct ittg_graph_wait *wait = &actor->waits[i];
            if (wait->waker != ITTG_NO_INDEX && !wait->incidental &&
                stages[a] != stages[wait->waker])
                ties[stages[a] ? wait->waker : a]++;
        }
    }
    for (uint32_t a = 0; a < graph->actor_count; a++) {
        if (graph->actors[a].tid && 2 * ties[a] >= run.count)
            found = stages[a] = true;
    }
    g_free(ties);
    return found;
}

struct cpu_side {
    double path_ns; /* Each is the mean of the paced frames. */
    double own_ns;
};

static struct cpu_side measure_frames(struct ittg_frame_meter *meter, struct sampled_run run,
                                      bool *paced)
{
    struct cpu_side side = {0};
    size_t count = 0;

    for (size_t i = 0; i < run.count; i++) {
        struct ittg_frame_figures figures = ittg_frame_meter_measure(meter, &run.frames[i]);
        if (!(paced[i] = figures.paced_by))
            continue;
        side.path_ns += (double)figures.held_ns[ITTG_RESOURCE_CPU];
        side.own_ns += (double)MAX(figures.cpu_busy_ns, 0);
        count++;
    }
    return (struct cpu_side){side.path_ns / (double)MAX(count, 1),
                             side.own_ns / (double)MAX(count, 1)};
}

/* The mean over the paced frames. The thread's totals show the waits that no hook saw. */
static double work_of_stage(const struct ittg_actor *stage, struct sampled_run run,
                            const bool *paced)
{
    double work_ns = 0;
    size_t count = 0;

    for (size_t i = 0; i < run.count; i++) {
        if (!paced[i])
            continue;
        int64_t begin_ns = run.frames[i].begin_ns, end_ns = run.frames[i].end_ns;
        work_ns += (double)(end_ns - begin_ns - ittg_actor_waited_ns(stage, begin_ns, end_ns));
        count++;
    }
    work_ns /= (double)MAX(count, 1);
    return stage->sampled ? MIN(work_ns, (double)ittg_thread_ready_ns(stage->sampled, run.begin_ns,
                                                                      run.end_ns) /
                                             (double)run.count)
                          : work_ns;
}

/* Of the paced frames. The run's typical one is a median by time, which leans towards the late. */
static int64_t median_length_ns(struct sampled_run run, const bool *paced)
{
    int64_t lengths_ns[MOST_FRAMES] = {run.frames->end_ns - run.frames->begin_ns};
    size_t count = 0;

    for (size_t i = 0; i < run.count; i++) {
        if (paced[i])
            lengths_ns[count++] = run.frames[i].end_ns - run.frames[i].begin_ns;
    }
    return ittg_hitch_median(lengths_ns, MAX(count, 1));
}

static void measure_cpu(struct ittg_headroom *headroom, const struct ittg_wait_graph *graph,
                        struct ittg_frame_meter *meter, struct sampled_run run)
{
    bool paced[MOST_FRAMES], *stages = g_new0(bool, graph->actor_count);
    struct cpu_side side = measure_frames(meter, run, paced);
    uint32_t own = run.frames[run.count / 2].thread;
    double most_ns = side.own_ns;

    stages[own] = true;
    for (int i = 1; i < MOST_STAGES && find_more_stages(graph, run, stages); i++)
        continue;
    for (uint32_t a = 0; a < graph->actor_count; a++) {
        double work_ns = stages[a] && a != own ? work_of_stage(&graph->actors[a], run, paced) : 0;
        if (work_ns > most_ns) {
            most_ns = work_ns;
            headroom->thread = a;
        }
    }
    headroom->cpu_ns = llround(MAX(most_ns, side.path_ns));
    headroom->budget_ns = MAX(median_length_ns(run, paced), 1);
    g_free(stages);
}

/* Zero stands for a GPU that idles, which says nothing of the rate at which it works. */
static double mean_clock_rate(const struct ittg_counter_track *counter, struct sampled_run run)
{
    double sum = 0, total_ns = 0;

    for (size_t i = 0;
         i < counter->samples.count && ittg_counter_sample_ns(counter, i) < run.end_ns; i++) {
        struct ittg_sample sample = ittg_packed_sample_at(&counter->samples, i);
        int64_t ns = MIN(ittg_counter_sample_end_ns(counter, i), run.end_ns) -
                     MAX(sample.time_ns, run.begin_ns);
        if (ns > 0 && sample.type != ITTG_VALUE_NONE && ittg_sample_value(&sample) > 0) {
            sum += (double)ittg_sample_value(&sample) * (double)ns;
            total_ns += (double)ns;
        }
    }
    return sum / MAX(total_ns, 1);
}

/* With two GPUs at work, nothing tells which one drew the frames. */
static double clock_share_of(const struct ittg_timeline *timeline, struct sampled_run run)
{
    double share = NAN;
    size_t working = 0;

    for (uint32_t t = 0; t < timeline->track_count; t++) {
        const struct ittg_counter_track *counter = timeline->tracks[t].counter;
        const struct ittg_name *name = counter ? &timeline->names[counter->name] : NULL;
        if (!name || !(name->flags & ITTG_NAME_GPU_CLOCK_RATE))
            continue;
        double rate = mean_clock_rate(counter, run);
        if (rate > 0)
            share = !working++ && name->number ? MIN(rate / (double)name->number, 1) : NAN;
    }
    return share;
}

struct ittg_headroom ittg_headroom_of(const struct ittg_timeline *timeline,
                                      struct ittg_frame_meter *meter,
                                      const struct ittg_series *series,
                                      const struct ittg_pacing *pacing)
{
    struct sampled_run run = choose_run(series, pacing);
    struct ittg_presentation_record shown = pacing->presentation;
    int64_t asked_ns = (int64_t)shown.refresh_ns * shown.interval;
    struct ittg_headroom headroom = {.thread = ITTG_NO_INDEX,
                                     .gpu_ns = pacing->typical_gpu_sure_ns,
                                     .clock_share = clock_share_of(timeline, run)};

    measure_cpu(&headroom, ittg_wait_graph_of(timeline), meter, run);
    if (pacing->typical.paced_by == ITTG_PACER_VSYNC && asked_ns) {
        headroom.misses_refreshes = headroom.budget_ns > asked_ns + shown.refresh_ns / 2;
        headroom.budget_ns = asked_ns;
    }
    return headroom;
}

double ittg_headroom_cpu_share(const struct ittg_headroom *headroom)
{
    return 1 - (double)headroom->cpu_ns / (double)headroom->budget_ns;
}

double ittg_headroom_gpu_share(const struct ittg_headroom *headroom)
{
    double scale = isnan(headroom->clock_share) ? 1 : headroom->clock_share;

    return headroom->gpu_ns == ITTG_NO_TIME
               ? NAN
               : 1 - scale * (double)headroom->gpu_ns / (double)headroom->budget_ns;
}
