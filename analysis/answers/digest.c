#include "analysis/answers/digest.h"

#include "analysis/answers/freeze_text.h"
#include "analysis/answers/hitch_text.h"
#include "util/order.h"

#include <stdlib.h>

#define BLOCK 32
#define TYPICAL_OF 9

const struct ittg_hitch *ittg_digest_worst_hitch(const struct ittg_digest *digest, size_t first,
                                                 size_t last)
{
    const struct ittg_hitch *worst = NULL;

    for (size_t i = ittg_digest_find_hitch(digest, first);
         i < digest->hitch_count && digest->hitches[i].index <= last; i++) {
        if (!worst || ittg_hitch_compare(&digest->hitches[i], worst) < 0)
            worst = &digest->hitches[i];
    }
    return worst;
}

static size_t find_worst_frame(const struct ittg_digest *digest)
{
    size_t last = digest->series->frame_count - 1;
    const struct ittg_hitch *worst = ittg_digest_worst_hitch(digest, 0, last);
    return worst ? worst->index
                 : ittg_digest_peak(digest, digest->verdict.pacing.first, last).longest;
}

static void describe_freeze(const struct ittg_digest *digest, GString *headline, GString *advice)
{
    struct ittg_freeze freeze = ittg_freeze_of(digest->explainer.timeline, digest->series);
    g_auto(GStrv) details = ittg_freeze_details(&freeze, 0);
    g_autofree char *lines = g_strjoinv("\n", details);

    ittg_freeze_add_headline(headline, &freeze);
    g_strdelimit(headline->str, "\n", ' ');
    g_string_append(advice, *lines ? lines : "The table `freeze` has every thread.");
    ittg_freeze_clear(&freeze);
}

static void put_into_words(struct ittg_digest *digest)
{
    GString *headline = g_string_new(NULL), *advice = g_string_new(NULL);

    if (ittg_series_is_frozen(digest->series)) {
        describe_freeze(digest, headline, advice);
    } else {
        ittg_verdict_add_headline(headline, &digest->verdict, digest->hitch_count);
        ittg_verdict_add_advice(advice, &digest->verdict);
    }
    digest->headline = g_string_free(headline, false);
    digest->advice_lines = g_string_free(advice, false);
    digest->advice = g_strdelimit(g_strdup(digest->advice_lines), "\n", ' ');
}

struct ittg_digest *ittg_digest_new(const struct ittg_timeline *timeline,
                                    const struct ittg_series *series)
{
    size_t count = series->frame_count;
    struct ittg_selection all = {series, false, {0, count - 1}, INT64_MIN, INT64_MAX, NULL};
    struct ittg_digest *digest = g_new(struct ittg_digest, 1);

    *digest = (struct ittg_digest){
        .series = series,
        .explainer = ittg_explainer_new(timeline),
        .bounds = g_new(uint8_t, count),
        .blocks = g_new(struct ittg_frame_peak, count / BLOCK),
    };
    struct ittg_verdict verdict = ittg_verdict_of(&digest->explainer, &all);
    digest->verdict = verdict;
    digest->hitches = (struct ittg_hitch *)verdict.pacing.hitches->data;
    digest->hitch_count = verdict.pacing.hitches->len;
    for (size_t i = 0; i < count; i++)
        digest->bounds[i] =
            ittg_frame_meter_measure(digest->explainer.meter, &series->frames[i]).bound;
    for (size_t i = 0; i < count / BLOCK; i++)
        digest->blocks[i] = ittg_series_peak(series, i * BLOCK, (i + 1) * BLOCK - 1);
    digest->worst_frame = find_worst_frame(digest);
    put_into_words(digest);
    return digest;
}

void ittg_digest_free(struct ittg_digest *digest)
{
    ittg_explainer_clear(&digest->explainer);
    g_free(digest->headline);
    g_free(digest->advice);
    g_free(digest->advice_lines);
    g_free(digest->bounds);
    ittg_pacing_clear(&digest->verdict.pacing);
    g_free(digest->blocks);
    g_free(digest);
}

struct ittg_frame_peak ittg_digest_peak(const struct ittg_digest *digest, size_t first, size_t last)
{
    struct ittg_frame_peak peak = ittg_series_peak(digest->series, first, first);

    while (first <= last) {
        size_t end = MIN(first / BLOCK * BLOCK + BLOCK, last + 1);
        struct ittg_frame_peak part = end - first == BLOCK
                                          ? digest->blocks[first / BLOCK]
                                          : ittg_series_peak(digest->series, first, end - 1);
        if (part.duration_ns > peak.duration_ns) {
            peak.longest = part.longest;
            peak.duration_ns = part.duration_ns;
        }
        peak.gpu_sure_ns = MAX(peak.gpu_sure_ns, part.gpu_sure_ns);
        peak.end_ns = MAX(peak.end_ns, part.end_ns);
        peak.follows_gap |= part.follows_gap;
        first = end;
    }
    return peak;
}

static int compare_lengths(const void *left, const void *right)
{
    const struct ittg_frame *a = *(const struct ittg_frame *const *)left;
    const struct ittg_frame *b = *(const struct ittg_frame *const *)right;
    return ITTG_COMPARE(a->end_ns - a->begin_ns, b->end_ns - b->begin_ns);
}

size_t ittg_digest_typical(const struct ittg_digest *digest, size_t first, size_t last)
{
    const struct ittg_frame *tried[TYPICAL_OF], *frames = digest->series->frames;
    size_t all = last - first + 1, count = MIN(all, TYPICAL_OF);

    for (size_t i = 0; i < count; i++)
        tried[i] = &frames[first + i * all / count];
    qsort(tried, count, sizeof(*tried), compare_lengths);
    return (size_t)(tried[(count - 1) / 2] - frames);
}

size_t ittg_digest_find_hitch(const struct ittg_digest *digest, size_t frame)
{
    return ITTG_FIRST_AT_LEAST(digest->hitches, digest->hitch_count, index, frame);
}

const struct ittg_hitch *ittg_digest_hitch_at(const struct ittg_digest *digest, size_t frame)
{
    size_t next = ittg_digest_find_hitch(digest, frame);
    return next < digest->hitch_count && digest->hitches[next].index == frame
               ? &digest->hitches[next]
               : NULL;
}

struct ittg_explanation ittg_digest_explain(const struct ittg_digest *digest,
                                            const struct ittg_hitch *hitch, GString *text)
{
    if (!hitch->unfinished)
        return ittg_hitch_text_add(text, &digest->explainer, digest->series, hitch);

    struct ittg_freeze freeze = ittg_freeze_of(digest->explainer.timeline, digest->series);
    g_string_append_printf(text, "frame %zu never ended;\n", hitch->index);
    ittg_freeze_add_reason(text, &freeze);
    ittg_freeze_clear(&freeze);
    return ittg_hitch_explain(&digest->explainer, digest->series, hitch);
}

double ittg_digest_share_over(const struct ittg_digest *digest, int64_t budget_ns)
{
    const struct ittg_frame *frames = &digest->series->frames[digest->verdict.pacing.first];
    size_t over = 0;

    for (size_t i = 0; i < digest->verdict.pacing.frames; i++)
        over += frames[i].end_ns - frames[i].begin_ns > budget_ns;
    return (double)over / (double)digest->verdict.pacing.frames;
}
