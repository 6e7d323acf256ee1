#include "causal/host/targets.h"

#include "causal/host/point_reader.h"
#include "symbols/code_origin.h"
#include "symbols/demangle.h"
#include "util/order.h"
#include "util/time.h"

#include <math.h>

/* One frame of an address that was on a sampled stack. */
struct frame_targets {
    struct ittg_causal_target *function, *line; /* Either may be NULL. */
    enum ittg_code_origin origin;
};

static void free_place(void *frames)
{
    if (frames)
        g_array_unref(frames);
}

static void free_target(void *data)
{
    struct ittg_causal_target *target = data;

    g_hash_table_unref(target->hits);
    g_array_unref(target->tag_hits);
    g_free(target->name);
    g_free(target);
}

struct ittg_targets *ittg_targets_new(struct ittg_experiment_shm *shm)
{
    struct ittg_targets *targets = g_new0(struct ittg_targets, 1);

    targets->shm = shm;
    targets->places = g_ptr_array_new_with_free_func(free_place);
    targets->tags = g_array_new(false, false, sizeof(union ittg_sample_tag));
    for (size_t i = 0; i < G_N_ELEMENTS(targets->by_name); i++)
        targets->by_name[i] = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_target);
    g_mutex_init(&targets->lock);
    return targets;
}

void ittg_targets_free(struct ittg_targets *targets)
{
    for (size_t i = 0; i < G_N_ELEMENTS(targets->by_name); i++)
        g_hash_table_unref(targets->by_name[i]);
    g_ptr_array_unref(targets->places);
    g_array_unref(targets->tags);
    g_mutex_clear(&targets->lock);
    g_free(targets);
}

/* Finds or adds the target. A null name has none. */
static struct ittg_causal_target *target_named(struct ittg_targets *targets,
                                               enum ittg_recorded_target kind, const char *name)
{
    struct ittg_causal_target *target =
        name ? g_hash_table_lookup(targets->by_name[kind], name) : NULL;

    if (name && !target) {
        target = g_new(struct ittg_causal_target, 1);
        *target =
            (struct ittg_causal_target){g_strdup(name), kind, .hits = g_hash_table_new(NULL, NULL),
                                        .tag_hits = g_array_new(false, false, sizeof(guint))};
        g_hash_table_insert(targets->by_name[kind], target->name, target);
    }
    return target;
}

static void weigh_tasks(struct ittg_targets *targets)
{
    for (uint32_t i = 0; i < ITTG_SHM_TASKS; i++) {
        uint64_t ns = targets->plain.tasks[i];
        g_autofree char *name = ns ? ittg_shm_name_copy(&targets->shm->task_names[i]) : NULL;
        struct ittg_causal_target *target = target_named(targets, ITTG_RECORDED_TASK, name);
        if (target) {
            target->task = i + 1;
            target->weight = (double)ns;
        }
    }
}

static int compare_weights(const void *left, const void *right)
{
    const struct ittg_causal_target *const *a = left, *const *b = right;
    return ITTG_COMPARE((*b)->weight, (*a)->weight);
}

GPtrArray *ittg_targets_list(struct ittg_targets *targets, enum ittg_recorded_target kind)
{
    GPtrArray *all = g_ptr_array_new();
    GHashTableIter each;

    if (kind == ITTG_RECORDED_TASK)
        weigh_tasks(targets);
    g_hash_table_iter_init(&each, targets->by_name[kind]);
    for (void *target; g_hash_table_iter_next(&each, NULL, &target);)
        g_ptr_array_add(all, target);
    g_ptr_array_sort(all, compare_weights);
    return all;
}

/* ---- Samples ---- */

static struct frame_targets learn_frame(struct ittg_targets *targets, const char *module_path,
                                        const char *symbol, struct ittg_source_line at)
{
    struct frame_targets frame = {.origin = ittg_code_origin_of(module_path, symbol, at.file)};
    if (frame.origin == ITTG_ORIGIN_ITT_TRACE)
        return frame;

    g_autofree char *function = *symbol ? ittg_demangle(symbol) : NULL;
    g_autofree char *line = at.line ? g_strdup_printf("%s:%u", at.file, at.line) : NULL;
    frame.function = target_named(targets, ITTG_RECORDED_FUNCTION, function);
    frame.line = target_named(targets, ITTG_RECORDED_LINE, line);
    return frame;
}

/* A new array of struct frame_targets, innermost first. */
static GArray *learn_place(struct ittg_targets *targets, const struct ittg_code_address *code)
{
    GArray *place = g_array_new(false, false, sizeof(struct frame_targets));
    if (!code->module)
        return place;

    const struct ittg_symbol *symbol = ittg_module_find_function(code->module, code->address);
    g_autoptr(GArray) frames = ittg_module_find_frames(code->module, code->address);
    for (guint i = frames->len; i-- > 0;) {
        const struct ittg_source_frame *frame = &g_array_index(frames, struct ittg_source_frame, i);
        struct frame_targets learnt =
            learn_frame(targets, ittg_module_path(code->module),
                        i || !symbol ? frame->function : symbol->text, frame->at);
        g_array_append_val(place, learnt);
    }
    return place;
}

static uint32_t hits_in(const struct ittg_causal_target *target, uint32_t context)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(target->hits, GUINT_TO_POINTER(context)));
}

static void count_hit(const struct ittg_targets *targets, struct ittg_causal_target *target,
                      union ittg_sample_tag tag, bool is_innermost)
{
    if (!target)
        return;
    target->weight += is_innermost;
    if (target->last_sample == targets->sample_count) /* Recursion counts once. */
        return;
    target->last_sample = targets->sample_count;
    g_hash_table_insert(target->hits, GUINT_TO_POINTER(tag.context),
                        GUINT_TO_POINTER(hits_in(target, tag.context) + 1));
    if (tag.has_point)
        g_array_append_vals(target->tag_hits, &(guint){targets->tags->len - 1}, 1);
}

void ittg_targets_add_sample(void *data, uint32_t tag_bits, const struct ittg_code_address *frames,
                             const uint32_t *places, size_t depth)
{
    struct ittg_targets *targets = data;
    ITTG_TARGETS_LOCK(targets);
    const union ittg_sample_tag tag = {.bits = tag_bits};
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(struct frame_targets));
    guint innermost = G_MAXUINT; /* The first frame of the user's that is outside all of ours. */

    targets->samples[tag.context]++;
    targets->sample_count++;
    if (tag.has_point)
        g_array_append_vals(targets->tags, &tag, 1);
    for (size_t i = 0; i < depth; i++) {
        g_ptr_array_set_size(targets->places, (int)MAX(targets->places->len, places[i] + 1));
        GArray **place = (GArray **)&targets->places->pdata[places[i]];
        *place = *place ?: learn_place(targets, &frames[i]);
        g_array_append_vals(stack, (*place)->data, (*place)->len);
    }
    const struct frame_targets *all = (const struct frame_targets *)stack->data;
    for (guint i = 0; i < stack->len; i++) {
        if (all[i].origin == ITTG_ORIGIN_ITT_TRACE) /* So is what it calls, whatever the names. */
            innermost = G_MAXUINT;
        else if (all[i].origin == ITTG_ORIGIN_PROGRAM)
            innermost = MIN(innermost, i);
    }
    for (guint i = 0; i < stack->len; i++) {
        count_hit(targets, all[i].function, tag, i == innermost);
        count_hit(targets, all[i].line, tag, i == innermost);
    }
}

/* ---- Running times ---- */

/* Estimates the target's share of each context, for g_free. Contexts that have no sample are taken
 * to be like those that have just one. */
static double *estimate_shares(const struct ittg_targets *targets,
                               const struct ittg_causal_target *target)
{
    double *shares = g_new(double, ITTG_SHM_CONTEXTS), lone_hits = 0, lone_samples = 0;

    for (uint32_t i = 0; i < ITTG_SHM_CONTEXTS; i++) {
        lone_hits += targets->samples[i] == 1 ? hits_in(target, i) : 0;
        lone_samples += targets->samples[i] == 1;
    }
    for (uint32_t i = 0; i < ITTG_SHM_CONTEXTS; i++)
        shares[i] = targets->samples[i] ? (double)hits_in(target, i) / targets->samples[i]
                                        : lone_hits / (lone_samples + 1);
    return shares;
}

void ittg_targets_publish(struct ittg_targets *targets, const struct ittg_causal_target *target)
{
    ITTG_TARGETS_LOCK(targets);
    g_autofree double *shares = estimate_shares(targets, target);

    ITTG_SHM_SET(targets->shm->task, target->task);
    for (uint32_t i = 0; i < ITTG_SHM_CONTEXTS; i++)
        ITTG_SHM_SET(targets->shm->shares[i], (uint32_t)(shares[i] * ITTG_SHM_ONE));
}

void ittg_targets_begin_baseline(struct ittg_targets *targets)
{
    targets->at_begin.elapsed_ns = ittg_monotonic_ns();
    for (uint32_t i = 0; i < ITTG_SHM_TASKS; i++)
        targets->at_begin.tasks[i] = ITTG_SHM_GET(targets->shm->task_ns[i]);
    for (uint32_t i = 0; i < ITTG_SHM_CONTEXTS; i++)
        targets->at_begin.contexts[i] = ITTG_SHM_GET(targets->shm->context_ns[i]);
}

struct ittg_presence ittg_targets_end_baseline(struct ittg_targets *targets)
{
    const struct ittg_experiment_shm *shm = targets->shm;
    struct ittg_presence presence = {0, ittg_monotonic_ns() - targets->at_begin.elapsed_ns};
    uint32_t task = ITTG_SHM_GET(shm->task);

    targets->plain.elapsed_ns += presence.elapsed_ns;
    for (uint32_t i = 0; i < ITTG_SHM_TASKS; i++) {
        uint64_t ns = ITTG_SHM_GET(shm->task_ns[i]) - targets->at_begin.tasks[i];
        targets->plain.tasks[i] += ns;
        presence.running_ns += task == i + 1 ? ns : 0;
    }
    for (uint32_t i = 0; i < ITTG_SHM_CONTEXTS; i++) {
        uint64_t ns = ITTG_SHM_GET(shm->context_ns[i]) - targets->at_begin.contexts[i];
        targets->plain.contexts[i] += ns;
        presence.running_ns += ns * ITTG_SHM_GET(shm->shares[i]) / ITTG_SHM_ONE;
    }
    return presence;
}

struct ittg_target_record ittg_targets_measure(const struct ittg_targets *targets,
                                               const struct ittg_causal_target *target)
{
    g_autofree double *shares = estimate_shares(targets, target);
    double running_ns = target->task ? (double)targets->plain.tasks[target->task - 1] : 0;
    double variance = 0;

    for (uint32_t i = 0; i < ITTG_SHM_CONTEXTS; i++) {
        double ns = (double)targets->plain.contexts[i];
        running_ns += shares[i] * ns;
        variance += ns * ns * shares[i] * (1 - shares[i]) / MAX(targets->samples[i], 1);
    }
    return (struct ittg_target_record){{(uint64_t)running_ns, targets->plain.elapsed_ns},
                                       target->kind,
                                       (uint32_t)(1e6 * MIN(sqrt(variance) / (running_ns + 1), 1))};
}
