#include "causal/host/coz_latency_bias.h"

#include <math.h>

struct context_sums {
    double samples, requests;
};

static bool is_about(const union ittg_sample_tag *tag, uint32_t point)
{
    return tag->has_point && tag->point == point;
}

struct ittg_coz_bias ittg_coz_bias_measure(const GArray *tags, const GArray *hits, guint first,
                                           uint32_t point)
{
    const union ittg_sample_tag *all = (const union ittg_sample_tag *)tags->data;
    struct context_sums *contexts = g_new0(struct context_sums, ITTG_SHM_CONTEXTS);
    double sum = 0, squares = 0, doubted = 0;
    unsigned count = 0;

    for (guint i = first; i < tags->len; i++) {
        if (is_about(&all[i], point)) {
            contexts[all[i].context].samples++;
            contexts[all[i].context].requests += all[i].requests;
        }
    }
    for (guint h = hits->len; h > 0 && g_array_index(hits, guint, h - 1) >= first; h--) {
        const union ittg_sample_tag *hit = &all[g_array_index(hits, guint, h - 1)];
        const struct context_sums *context = &contexts[hit->context];
        if (!is_about(hit, point) || context->samples < 2)
            continue;
        /* Leaving the hit out of its own baseline keeps a few samples from hiding the bias. */
        double excess =
            hit->requests - (context->requests - hit->requests) / (context->samples - 1);
        sum += excess;
        squares += excess * excess;
        doubted += hit->others_ran ? excess : 0;
        count++;
    }
    g_free(contexts);
    if (!count)
        return (struct ittg_coz_bias){0};
    return (struct ittg_coz_bias){
        count, sum / count, sqrt(MAX(squares - sum * sum / count, 0)) / count, doubted / count};
}
