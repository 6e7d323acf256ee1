#include "analysis/causal/sampled_functions.h"

#include "analysis/answers/culprits.h"
#include "analysis/query.h"
#include "util/order.h"

/* A function is around a thread's loop if it is in this share of the samples for a long time. */
#define LOOP_SHARE 0.97
#define LOOP_FRAMES 10
#define LOOP_SAMPLES 30

struct function {
    uint32_t thread; /* The counts are for the thread of this number. */
    uint32_t stack;  /* The last that it was seen in, so that recursion counts once. */
    uint32_t samples, own_samples;
    uint32_t first, last; /* Of the thread's samples that were counted, those that it is in. */
    int64_t first_ns, last_ns;
};

struct ittg_sampled_functions {
    const struct ittg_timeline *timeline;
    const struct ittg_series *series;
    struct function *by_name;
    uint32_t thread, stack;
    uint32_t counted;
};

struct ittg_sampled_functions *ittg_sampled_functions_new(const struct ittg_timeline *timeline,
                                                          const struct ittg_series *series)
{
    struct ittg_sampled_functions *functions = g_new0(struct ittg_sampled_functions, 1);

    functions->timeline = timeline;
    functions->series = series;
    functions->by_name = g_new0(struct function, timeline->name_count);
    return functions;
}

void ittg_sampled_functions_free(struct ittg_sampled_functions *functions)
{
    g_free(functions->by_name);
    g_free(functions);
}

/* The function that a verdict would name, and then those of its callers that are as much the
 * program's own. None if all are a runtime's. */
static uint32_t list_names(const struct ittg_timeline *timeline,
                           const struct ittg_stack_sample *sample,
                           uint32_t names[ITTG_MAX_SAMPLE_DEPTH])
{
    const struct ittg_stack_frame *frames = timeline->profile->frames;
    uint32_t frame = ittg_culprit_of_stack(timeline, NULL, sample->frame, 0), count = 0;

    for (; frame != ITTG_NO_INDEX && count < ITTG_MAX_SAMPLE_DEPTH; frame = frames[frame].caller) {
        uint32_t name = frames[frame].function;
        uint8_t most = count ? timeline->names[names[0]].origin : ITTG_FUNCTION_OF_LIBRARY;
        if (timeline->names[name].origin <= most)
            names[count++] = name;
    }
    return count;
}

static bool is_first_in_stack(struct ittg_sampled_functions *functions, uint32_t name)
{
    struct function *function = &functions->by_name[name];
    bool is_first = function->stack != functions->stack;

    function->stack = functions->stack;
    return is_first;
}

static uint32_t root_of(const struct ittg_profile *profile, const struct ittg_stack_sample *sample)
{
    const struct ittg_stack_frame *frame = &profile->frames[sample->frame];

    while (frame->caller != ITTG_NO_INDEX)
        frame = &profile->frames[frame->caller];
    return frame->function;
}

/* The outermost function of most stacks, by Boyer and Moore's vote. Others were cut short. */
static uint32_t commonest_root(const struct ittg_profile *profile, const GPtrArray *samples)
{
    uint32_t root = ITTG_NO_INDEX, lead = 0;

    for (guint s = 0; s < samples->len; s++) {
        const struct ittg_stack_sample *sample = samples->pdata[s];
        if (profile->frames[sample->frame].caller == ITTG_NO_INDEX)
            continue;
        uint32_t each = root_of(profile, sample);
        root = lead ? root : each;
        lead = each == root ? lead + 1 : lead - 1;
    }
    return root;
}

static int compare_times(const void *left, const void *right)
{
    const struct ittg_stack_sample *a = *(void *const *)left, *b = *(void *const *)right;
    return ITTG_BY(time_ns);
}

void ittg_sampled_functions_set_thread(struct ittg_sampled_functions *functions,
                                       const GPtrArray *samples)
{
    const struct ittg_profile *profile = functions->timeline->profile;
    g_autoptr(GPtrArray) sorted = g_ptr_array_copy((GPtrArray *)samples, NULL, NULL);
    uint32_t names[ITTG_MAX_SAMPLE_DEPTH], root = commonest_root(profile, samples);

    g_ptr_array_sort(sorted, compare_times);
    functions->thread++;
    functions->counted = 0;
    for (guint s = 0; s < sorted->len; s++) {
        const struct ittg_stack_sample *sample = sorted->pdata[s];
        if (root_of(profile, sample) != root)
            continue;

        uint32_t count = list_names(functions->timeline, sample, names);
        functions->stack++;
        functions->counted++;
        for (uint32_t i = 0; i < count; i++) {
            struct function *function = &functions->by_name[names[i]];
            if (function->thread != functions->thread)
                *function = (struct function){functions->thread, .first = functions->counted,
                                              .first_ns = sample->time_ns};
            function->samples += is_first_in_stack(functions, names[i]);
            function->own_samples += i == 0;
            function->last = functions->counted;
            function->last_ns = sample->time_ns;
        }
    }
}

/* One that does most of the work itself is a target all the same. */
static bool is_around_loop(const struct ittg_sampled_functions *functions, uint32_t name)
{
    const struct function *function = &functions->by_name[name];

    if (function->thread != functions->thread || 2 * function->own_samples >= function->samples)
        return false;
    return function->samples >= LOOP_SHARE * functions->counted ||
           (function->samples >=
                MAX(LOOP_SHARE * (function->last - function->first + 1), LOOP_SAMPLES) &&
            ittg_series_find_frame(functions->series, 0, function->last_ns) >=
                ittg_series_find_frame(functions->series, 0, function->first_ns) + LOOP_FRAMES);
}

uint32_t ittg_sampled_functions_of(struct ittg_sampled_functions *functions,
                                   const struct ittg_stack_sample *sample,
                                   uint32_t names[ITTG_MAX_SAMPLE_DEPTH])
{
    uint32_t depth = list_names(functions->timeline, sample, names), count = 0;

    functions->stack++;
    for (uint32_t i = 0; i < depth; i++) {
        if (is_first_in_stack(functions, names[i]) &&
            (i == 0 || !is_around_loop(functions, names[i])))
            names[count++] = names[i];
    }
    return count;
}
