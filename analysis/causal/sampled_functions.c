#include "analysis/causal/sampled_functions.h"

#include "analysis/answers/culprits.h"

/* A function that is in this share of a thread's samples is around its loop, as `main` is. */
#define LOOP_SHARE 0.97

struct function {
    uint32_t thread; /* The two times are for the thread of this number. */
    uint32_t stack;  /* The last that it was seen in, so that recursion counts once. */
    double total_ns;
    double own_ns;
};

struct ittg_sampled_functions {
    const struct ittg_timeline *timeline;
    struct function *by_name;
    uint32_t thread, stack;
    double loop_ns; /* A function with this much time is around the loop. */
};

struct ittg_sampled_functions *ittg_sampled_functions_new(const struct ittg_timeline *timeline)
{
    struct ittg_sampled_functions *functions = g_new0(struct ittg_sampled_functions, 1);

    functions->timeline = timeline;
    functions->by_name = g_new0(struct function, timeline->name_count);
    return functions;
}

void ittg_sampled_functions_free(struct ittg_sampled_functions *functions)
{
    g_free(functions->by_name);
    g_free(functions);
}

/* The function that a verdict would name, and then those of its callers that are as much the
 * program's own. */
static uint32_t list_names(const struct ittg_timeline *timeline,
                           const struct ittg_stack_sample *sample,
                           uint32_t names[ITTG_MAX_SAMPLE_DEPTH])
{
    const struct ittg_stack_frame *frames = timeline->profile->frames;
    uint32_t frame = ittg_culprit_of_stack(timeline, NULL, sample->frame, 0), count = 0;

    for (; frame != ITTG_NO_INDEX && count < ITTG_MAX_SAMPLE_DEPTH; frame = frames[frame].caller) {
        uint32_t name = frames[frame].function;
        if (!count || timeline->names[name].origin <= timeline->names[names[0]].origin)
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

void ittg_sampled_functions_set_thread(struct ittg_sampled_functions *functions,
                                       const GPtrArray *samples)
{
    uint32_t names[ITTG_MAX_SAMPLE_DEPTH];
    double most_ns = 0;

    functions->thread++;
    for (guint s = 0; s < samples->len; s++) {
        const struct ittg_stack_sample *sample = samples->pdata[s];
        uint32_t count = list_names(functions->timeline, sample, names);

        functions->stack++;
        for (uint32_t i = 0; i < count; i++) {
            struct function *function = &functions->by_name[names[i]];
            if (function->thread != functions->thread)
                *function = (struct function){.thread = functions->thread};
            function->total_ns += is_first_in_stack(functions, names[i]) ? sample->weight_ns : 0;
            function->own_ns += i == 0 ? sample->weight_ns : 0;
            most_ns = MAX(most_ns, function->total_ns);
        }
    }
    /* The greatest total stands for the thread's, since some stacks are cut short. */
    functions->loop_ns = LOOP_SHARE * most_ns;
}

static bool is_around_loop(const struct ittg_sampled_functions *functions, uint32_t name)
{
    const struct function *function = &functions->by_name[name];
    return function->total_ns >= functions->loop_ns && 2 * function->own_ns < function->total_ns;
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
