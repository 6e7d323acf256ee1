/* A piece runs from one thing that another actor or a frame can depend on to the next. Pieces are
 * alike if they are on one thread, between like things, and within a factor of two in length. */
#include "analysis/causal/function_shares.h"

#include "analysis/causal/sampled_functions.h"
#include "analysis/query.h"
#include "util/order.h"

#include <math.h>

#define NORMAL_95 1.96
#define CLEAR_DEVIATIONS 3
#define MINOR_PART 10 /* A thread with less of a target's time does not set its error. */
#define MOST_KINDS_PER_THREAD 1024
#define FEW_SAMPLES 16

enum cause_of_cut {
    CUT_BY_WAIT,
    CUT_BY_WAKE,
    CUT_BY_CONTENDER, /* Another thread begins to wait for a lock that it holds. */
    CUT_BY_SUBMIT,
    CUT_BY_FRAME,
    CUT_CAUSES,
};

struct cut {
    struct ittg_actor_range range; /* Only a wait has a length. */
    uint32_t label;
};

/* Like pieces, or all those of a thread. */
struct kind {
    uint64_t key;
    double running_ns;
    double sampled_ns;
    double *target_ns; /* Of the samples, by target. NULL if it has none. */
};

struct thread_shares {
    struct kind whole;
    GHashTable *kinds;
    GPtrArray *samples, *kinds_of_samples;
};

struct piece {
    struct ittg_actor_range range;
    int64_t running_ns;
    uint64_t key;
    const struct kind *kind; /* Once it is located. */
};

struct ittg_function_shares {
    const struct ittg_cast *cast;
    const struct ittg_series *series;
    struct ittg_sampled_functions *functions;
    struct thread_shares *threads; /* By actor. Only sampled ones have `kinds`. */
    GArray *pieces;
};

static void free_kind(void *data)
{
    g_free(((struct kind *)data)->target_ns);
    g_free(data);
}

struct ittg_function_shares *ittg_function_shares_new(const struct ittg_cast *cast,
                                                      const struct ittg_series *series)
{
    struct ittg_function_shares *shares = g_new(struct ittg_function_shares, 1);

    *shares = (struct ittg_function_shares){
        cast, series, ittg_sampled_functions_new(cast->graph->timeline, series),
        g_new0(struct thread_shares, cast->graph->actor_count),
        g_array_new(false, false, sizeof(struct piece))};
    for (const uint32_t *actor = cast->actors; actor < cast->actors + cast->count; actor++) {
        const struct ittg_sampled_thread *sampled = cast->graph->actors[*actor].sampled;
        if (sampled && sampled->sample_count)
            shares->threads[*actor] = (struct thread_shares){
                .kinds = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_kind),
                .samples = g_ptr_array_new(),
                .kinds_of_samples = g_ptr_array_new()};
    }
    return shares;
}

void ittg_function_shares_free(struct ittg_function_shares *shares)
{
    for (uint32_t a = 0; a < shares->cast->graph->actor_count; a++) {
        struct thread_shares *thread = &shares->threads[a];
        g_clear_pointer(&thread->kinds, g_hash_table_unref);
        g_clear_pointer(&thread->samples, g_ptr_array_unref);
        g_clear_pointer(&thread->kinds_of_samples, g_ptr_array_unref);
        g_free(thread->whole.target_ns);
    }
    ittg_sampled_functions_free(shares->functions);
    g_array_unref(shares->pieces);
    g_free(shares->threads);
    g_free(shares);
}

/* ---- Pieces ---- */

static void add_cut(const struct ittg_function_shares *shares, GArray *cuts,
                    struct ittg_actor_range range, enum cause_of_cut cause, uint32_t detail)
{
    struct cut cut = {range, detail * CUT_CAUSES + cause};

    if (shares->threads[range.actor].kinds)
        g_array_append_val(cuts, cut);
}

static void cut_at_waits(const struct ittg_function_shares *shares, GArray *cuts,
                         struct ittg_actor_range within)
{
    const struct ittg_actor *actor = &shares->cast->graph->actors[within.actor];

    for (size_t i = ittg_actor_find_wait(actor, within.begin_ns);
         i < actor->wait_count && actor->waits[i].begin_ns < within.end_ns; i++) {
        const struct ittg_graph_wait *wait = &actor->waits[i];
        add_cut(shares, cuts, (struct ittg_actor_range){within.actor, wait->begin_ns, wait->end_ns},
                CUT_BY_WAIT, wait->name * ITTG_WAIT_KINDS + wait->kind);
        if (wait->waker == ITTG_NO_INDEX)
            continue;
        add_cut(shares, cuts,
                (struct ittg_actor_range){wait->waker, wait->woken_ns, wait->woken_ns}, CUT_BY_WAKE,
                wait->kind);
        if (wait->incidental)
            add_cut(shares, cuts,
                    (struct ittg_actor_range){wait->waker, wait->begin_ns, wait->begin_ns},
                    CUT_BY_CONTENDER, 0);
    }
}

static GArray *list_cuts(const struct ittg_function_shares *shares, int64_t begin_ns,
                         int64_t end_ns)
{
    const struct ittg_cast *cast = shares->cast;
    const struct ittg_timeline *timeline = cast->graph->timeline;
    const struct ittg_series *series = shares->series;
    GArray *cuts = g_array_new(false, false, sizeof(struct cut));

    for (const uint32_t *actor = cast->actors; actor < cast->actors + cast->count; actor++) {
        if (ittg_actor_is_queue(cast->graph, *actor))
            continue;
        cut_at_waits(shares, cuts, (struct ittg_actor_range){*actor, begin_ns, end_ns});
        add_cut(shares, cuts, (struct ittg_actor_range){*actor, end_ns, end_ns}, CUT_BY_FRAME, 0);
    }
    for (size_t i = ittg_timeline_find_submit(timeline, begin_ns);
         i < timeline->submit_count && timeline->submits[i].submit_ns < end_ns; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        add_cut(shares, cuts,
                (struct ittg_actor_range){submit->thread, submit->submit_ns, submit->submit_ns},
                CUT_BY_SUBMIT, 0);
    }
    for (size_t f = ittg_series_find_frame(series, 0, begin_ns);
         f < series->frame_count && series->frames[f].begin_ns < end_ns; f++) {
        const struct ittg_frame *frame = &series->frames[f];
        add_cut(shares, cuts,
                (struct ittg_actor_range){frame->thread, frame->end_ns, frame->end_ns},
                CUT_BY_FRAME, 0);
    }
    g_array_sort(cuts, ittg_actor_range_compare);
    return cuts;
}

static void list_pieces(struct ittg_function_shares *shares, int64_t begin_ns, int64_t end_ns)
{
    g_autoptr(GArray) cuts = list_cuts(shares, begin_ns, end_ns);
    struct cut last = {.range.actor = ITTG_NO_INDEX};

    g_array_set_size(shares->pieces, 0);
    for (guint i = 0; i < cuts->len; i++) {
        const struct cut *cut = &g_array_index(cuts, struct cut, i);
        if (cut->range.actor != last.range.actor)
            last = (struct cut){{cut->range.actor, begin_ns, begin_ns}, CUT_BY_FRAME};

        struct ittg_actor_range range = {cut->range.actor, last.range.end_ns,
                                         MIN(cut->range.begin_ns, end_ns)};
        if (range.begin_ns < range.end_ns) {
            struct piece piece = {range, .running_ns = range.end_ns - range.begin_ns};
            piece.running_ns -= ittg_actor_preempted_ns(&shares->cast->graph->actors[range.actor],
                                                        range.begin_ns, range.end_ns);
            /* g_int64_hash reads only the low half. */
            piece.key = (uint64_t)last.label << 32 | ((cut->label * 31 + last.label) * 64 +
                                                      g_bit_storage((gulong)piece.running_ns));
            g_array_append_val(shares->pieces, piece);
        }
        if (cut->range.end_ns >= last.range.end_ns)
            last = *cut;
    }
}

/* ---- Learning ---- */

static void learn_piece(struct thread_shares *thread, const struct ittg_sampled_thread *sampled,
                        const struct piece *piece)
{
    struct kind *kind = g_hash_table_lookup(thread->kinds, &piece->key);

    if (!kind && g_hash_table_size(thread->kinds) < MOST_KINDS_PER_THREAD) {
        kind = g_new0(struct kind, 1);
        kind->key = piece->key;
        g_hash_table_add(thread->kinds, kind);
    }
    double sampled_ns = 0;
    for (size_t i = ittg_profile_find_sample(sampled, piece->range.begin_ns + 1);
         i < sampled->sample_count && sampled->samples[i].time_ns <= piece->range.end_ns; i++) {
        g_ptr_array_add(thread->samples, &sampled->samples[i]);
        g_ptr_array_add(thread->kinds_of_samples, kind);
        sampled_ns += sampled->samples[i].weight_ns;
    }
    thread->whole.running_ns += (double)piece->running_ns;
    thread->whole.sampled_ns += sampled_ns;
    if (kind) {
        kind->running_ns += (double)piece->running_ns;
        kind->sampled_ns += sampled_ns;
    }
}

void ittg_function_shares_learn(struct ittg_function_shares *shares, int64_t begin_ns,
                                int64_t end_ns)
{
    list_pieces(shares, begin_ns, end_ns);
    for (guint i = 0; i < shares->pieces->len; i++) {
        const struct piece *piece = &g_array_index(shares->pieces, struct piece, i);
        learn_piece(&shares->threads[piece->range.actor],
                    shares->cast->graph->actors[piece->range.actor].sampled, piece);
    }
}

/* A function that only calls one other, which nothing else calls, is the same target as that. */
void ittg_function_shares_weigh(struct ittg_function_shares *shares, int64_t *total_of_name)
{
    const struct ittg_timeline *timeline = shares->cast->graph->timeline;
    /* One more than the only callee, or ITTG_NO_INDEX if there is no such. */
    uint32_t *callees = g_new0(uint32_t, timeline->name_count);
    int64_t *totals = g_new0(int64_t, timeline->name_count);
    uint32_t names[ITTG_MAX_SAMPLE_DEPTH];

    for (uint32_t a = 0; a < shares->cast->graph->actor_count; a++) {
        const GPtrArray *samples = shares->threads[a].samples;
        if (!samples)
            continue;
        ittg_sampled_functions_set_thread(shares->functions, samples);
        for (guint s = 0; s < samples->len; s++) {
            const struct ittg_stack_sample *sample = samples->pdata[s];
            uint32_t callee = ITTG_NO_INDEX;
            uint32_t count = ittg_sampled_functions_of(shares->functions, sample, names);
            for (uint32_t i = 0; i < count; i++) {
                uint32_t *only = &callees[names[i]];
                *only = !*only || *only == callee ? callee : ITTG_NO_INDEX;
                totals[names[i]] += sample->weight_ns;
                callee = names[i] + 1;
            }
        }
    }
    for (uint32_t n = 0; n < timeline->name_count; n++) {
        if (totals[n] && (callees[n] == ITTG_NO_INDEX || totals[callees[n] - 1] != totals[n]))
            total_of_name[n] += totals[n];
    }
    g_free(callees);
    g_free(totals);
}

static void add_to_target(struct kind *kind, uint32_t target, uint32_t target_count, double ns)
{
    kind->target_ns = kind->target_ns ?: g_new0(double, target_count);
    kind->target_ns[target] += ns;
}

void ittg_function_shares_choose(struct ittg_function_shares *shares,
                                 const uint32_t *target_of_name, uint32_t target_count)
{
    /* Several names in a stack can have one text, and so one target. */
    const void **last_sample = g_new0(const void *, target_count);
    uint32_t names[ITTG_MAX_SAMPLE_DEPTH];

    for (uint32_t a = 0; a < shares->cast->graph->actor_count; a++) {
        struct thread_shares *thread = &shares->threads[a];
        if (!thread->samples)
            continue;
        ittg_sampled_functions_set_thread(shares->functions, thread->samples);
        for (guint s = 0; s < thread->samples->len; s++) {
            const struct ittg_stack_sample *sample = thread->samples->pdata[s];
            struct kind *kind = thread->kinds_of_samples->pdata[s];
            uint32_t count = ittg_sampled_functions_of(shares->functions, sample, names);
            for (uint32_t i = 0; i < count; i++) {
                uint32_t target = target_of_name[names[i]];
                if (target == ITTG_NO_INDEX || last_sample[target] == sample)
                    continue;
                last_sample[target] = sample;
                add_to_target(&thread->whole, target, target_count, sample->weight_ns);
                if (kind)
                    add_to_target(kind, target, target_count, sample->weight_ns);
            }
        }
    }
    g_free(last_sample);
}

/* ---- Results ---- */

static double target_ns(const struct kind *kind, uint32_t target)
{
    return kind->target_ns ? kind->target_ns[target] : 0;
}

struct sample_count {
    double samples, sampled_ns, target_ns;
};

/* Agresti and Coull's interval, which does not vanish for a share of all. */
static double relative_error(struct sample_count count)
{
    double share = count.target_ns / count.sampled_ns;
    double middle = (share * count.samples + 2) / (count.samples + 4);

    return NORMAL_95 * sqrt(middle * (1 - middle) / (count.samples + 4)) / share;
}

/* It is that of the least sampled thread, since that may be the one that the frames wait for. Those
 * with few samples count as one, as the errors of a thread for each job cancel out. */
double ittg_function_shares_error(const struct ittg_function_shares *shares, uint32_t target)
{
    const struct thread_shares *end = shares->threads + shares->cast->graph->actor_count;
    struct sample_count brief = {0};
    double most_ns = 0, error = 0;

    for (const struct thread_shares *thread = shares->threads; thread < end; thread++)
        most_ns = MAX(most_ns, target_ns(&thread->whole, target));
    for (const struct thread_shares *thread = shares->threads; thread < end; thread++) {
        double ns = target_ns(&thread->whole, target);
        if (ns <= most_ns / MINOR_PART)
            continue;
        struct sample_count own = {thread->samples->len, thread->whole.sampled_ns, ns};
        if (own.samples < FEW_SAMPLES)
            brief = (struct sample_count){brief.samples + own.samples,
                                          brief.sampled_ns + own.sampled_ns, brief.target_ns + ns};
        else
            error = MAX(error, relative_error(own));
    }
    return brief.samples > 0 ? MAX(error, relative_error(brief)) : error;
}

void ittg_function_shares_locate(struct ittg_function_shares *shares, int64_t begin_ns,
                                 int64_t end_ns)
{
    list_pieces(shares, begin_ns, end_ns);
    for (guint i = 0; i < shares->pieces->len; i++) {
        struct piece *piece = &g_array_index(shares->pieces, struct piece, i);
        piece->kind = g_hash_table_lookup(shares->threads[piece->range.actor].kinds, &piece->key);
    }
}

/* With clearly fewer samples than their length calls for, pieces hold a wait that no record shows.
 */
static bool is_partly_asleep(const struct thread_shares *thread, const struct kind *kind)
{
    double weight_ns = thread->whole.sampled_ns / thread->samples->len;
    return kind->running_ns - kind->sampled_ns >
           CLEAR_DEVIATIONS * sqrt(kind->running_ns * weight_ns);
}

static double share_of(const struct thread_shares *thread, const struct kind *kind, uint32_t target)
{
    if (!kind || (kind->sampled_ns == 0 && !is_partly_asleep(thread, kind)))
        kind = &thread->whole;
    return target_ns(kind, target) /
           (is_partly_asleep(thread, kind) ? kind->running_ns : kind->sampled_ns);
}

void ittg_function_shares_add_work(const struct ittg_function_shares *shares, uint32_t target,
                                   GArray *work)
{
    for (guint i = 0; i < shares->pieces->len; i++) {
        const struct piece *piece = &g_array_index(shares->pieces, struct piece, i);
        const struct thread_shares *thread = &shares->threads[piece->range.actor];
        if (target_ns(&thread->whole, target) == 0)
            continue;
        struct ittg_target_work part = {piece->range, share_of(thread, piece->kind, target)};
        g_array_append_val(work, part);
    }
}
