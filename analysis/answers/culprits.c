#include "analysis/answers/culprits.h"

/* The fittest first. Within a rank the innermost wins. */
enum rank {
    OWN_AND_NAMED,
    OWN_OR_NAMED,
    UNNAMED_IN_LIBRARY,
    THREAD_ENTRY,
    IN_RUNTIME,
    RANKS,
};

struct function_total {
    double ns;
    uint64_t last_stack; /* The count of stacks when it was last added to. */
};

struct ittg_culprits {
    const struct ittg_timeline *timeline;
    struct function_total *totals; /* By name. */
    uint64_t stacks;
    uint64_t reset_at; /* Totals that were last added to by then are zero. */
};

struct ittg_culprits *ittg_culprits_new(const struct ittg_timeline *timeline)
{
    struct ittg_culprits *culprits = g_new0(struct ittg_culprits, 1);

    culprits->timeline = timeline;
    culprits->totals = g_new0(struct function_total, timeline->name_count);
    return culprits;
}

void ittg_culprits_free(struct ittg_culprits *culprits)
{
    g_free(culprits->totals);
    g_free(culprits);
}

void ittg_culprits_reset(struct ittg_culprits *culprits)
{
    culprits->reset_at = culprits->stacks;
}

double ittg_culprits_total_ns(const struct ittg_culprits *culprits, uint32_t frame)
{
    const struct function_total *total =
        &culprits->totals[culprits->timeline->profile->frames[frame].function];
    return total->last_stack > culprits->reset_at ? total->ns : 0;
}

void ittg_culprits_add(struct ittg_culprits *culprits, uint32_t stack, double ns)
{
    const struct ittg_stack_frame *frames = culprits->timeline->profile->frames;

    culprits->stacks++;
    for (uint32_t frame = stack; frame != ITTG_NO_INDEX; frame = frames[frame].caller) {
        struct function_total *total = &culprits->totals[frames[frame].function];
        if (total->last_stack != culprits->stacks)
            *total = (struct function_total){ittg_culprits_total_ns(culprits, frame) + ns,
                                             culprits->stacks};
    }
}

static const struct ittg_name *function_of(const struct ittg_timeline *timeline, uint32_t frame)
{
    return &timeline->names[timeline->profile->frames[frame].function];
}

/* The outermost frame that is not a runtime's. ITTG_NO_INDEX if the stack is cut off above it. */
static uint32_t entry_of(const struct ittg_timeline *timeline, uint32_t stack)
{
    const struct ittg_stack_frame *frames = timeline->profile->frames;
    uint32_t entry = ITTG_NO_INDEX;

    for (uint32_t frame = stack; frame != ITTG_NO_INDEX; frame = frames[frame].caller) {
        if (function_of(timeline, frame)->origin != ITTG_FUNCTION_OF_RUNTIME)
            entry = frames[frame].caller == ITTG_NO_INDEX ? ITTG_NO_INDEX : frame;
    }
    return entry;
}

static enum rank rank_of(const struct ittg_timeline *timeline, uint32_t frame, uint32_t entry)
{
    const struct ittg_name *function = function_of(timeline, frame);

    if (function->origin == ITTG_FUNCTION_OF_RUNTIME)
        return IN_RUNTIME;
    if (frame == entry)
        return THREAD_ENTRY;
    return OWN_AND_NAMED + (function->origin != ITTG_FUNCTION_OF_PROGRAM) + function->lacks_symbol;
}

static uint32_t find_fittest(const struct ittg_timeline *timeline,
                             const struct ittg_culprits *culprits, uint32_t stack, double least_ns,
                             bool may_be_inlined)
{
    const struct ittg_stack_frame *frames = timeline->profile->frames;
    uint32_t entry = entry_of(timeline, stack), best = ITTG_NO_INDEX;
    enum rank best_rank = RANKS;

    for (uint32_t frame = stack; frame != ITTG_NO_INDEX; frame = frames[frame].caller) {
        enum rank rank = rank_of(timeline, frame, entry);
        if (rank < best_rank && (may_be_inlined || !frames[frame].is_inlined) &&
            (!culprits || ittg_culprits_total_ns(culprits, frame) >= least_ns)) {
            best_rank = rank;
            best = frame;
        }
    }
    return best;
}

uint32_t ittg_culprit_of_stack(const struct ittg_timeline *timeline,
                               const struct ittg_culprits *culprits, uint32_t stack,
                               double least_ns)
{
    return find_fittest(timeline, culprits, stack, least_ns, true);
}

uint32_t ittg_culprit_of_wait(const struct ittg_timeline *timeline, uint32_t stack)
{
    uint32_t called = find_fittest(timeline, NULL, stack, 0, false);

    return called == ITTG_NO_INDEX || ittg_culprit_says_little(timeline, called)
               ? find_fittest(timeline, NULL, stack, 0, true)
               : called;
}

bool ittg_culprit_says_little(const struct ittg_timeline *timeline, uint32_t frame)
{
    return rank_of(timeline, frame, entry_of(timeline, frame)) >= THREAD_ENTRY;
}

bool ittg_culprit_is_unknown(const struct ittg_timeline *timeline, uint32_t frame)
{
    const struct ittg_name *function = function_of(timeline, frame);
    return function->lacks_symbol && !function->number &&
           timeline->profile->frames[frame].caller == ITTG_NO_INDEX;
}

const char *ittg_culprit_text(const struct ittg_timeline *timeline, uint32_t frame)
{
    const struct ittg_name *function = function_of(timeline, frame);
    if (!function->lacks_symbol)
        return function->text;

    g_autofree char *text = function->number
                                ? g_strconcat(function->domain, "+", function->text, NULL)
                                : g_strconcat(function->text, " in ", function->domain, NULL);
    return g_intern_string(text);
}

void ittg_culprit_add_callers(const struct ittg_timeline *timeline, uint32_t frame, GArray *texts)
{
    const struct ittg_stack_frame *frames = timeline->profile->frames;
    uint32_t entry = entry_of(timeline, frame);
    guint first = texts->len;

    while ((frame = frames[frame].caller) != ITTG_NO_INDEX) {
        const struct ittg_name *function = function_of(timeline, frame);
        if (!function->lacks_symbol && rank_of(timeline, frame, entry) < THREAD_ENTRY)
            g_array_insert_vals(texts, first, &function->text, 1);
    }
}
