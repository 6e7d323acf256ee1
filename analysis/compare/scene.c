#include "analysis/compare/scene.h"

#include "util/order.h"

#include <math.h>

/* A shared core or a lower clock slows a program by less than this, with no wait for a core. */
#define LEAST_RATIO 1.6
/* Threads that come to share a core's two halves can each take twice the time. */
#define LEAST_AMOUNT_RATIO 2.0

/* One long call lies in two blocks at most, so it makes no scene. */
#define LEAST_BLOCKS 3
#define LEAST_BLOCK_SAMPLES 3
#define WIDEST_BLOCK 27
#define CHANCE_DEVIATIONS 2 /* For each of the blocks. */

/* Runs of one script may still reach a scene this many slices apart. */
#define REACH 12

/* Runs whose lengths differ by more than this part may have their scenes in any order. A scene must
 * then be slower than all of the other run but the slowest part, which may be its loading. */
#define SCRIPTED_PART 100
#define SLOWEST_PART 20

struct scene_search {
    struct ittg_courses slow, quick;
    size_t width; /* Of a block, in slices. */
    bool is_scripted;
    double slow_ns[ITTG_SLICES];  /* These two are of the block that begins at each slice. */
    double quick_ns[ITTG_SLICES]; /* The slowest of those within reach. */
};

/* Durations go by the median. An amount may be zero in most slices. */
static double block_ns(const struct ittg_course *course, const float *slices_ns, size_t width)
{
    double values[WIDEST_BLOCK], sum = 0;

    for (size_t i = 0; i < width; i++)
        sum += values[i] = slices_ns[i];
    if (course->is_amount)
        return sum / (double)width;
    qsort(values, width, sizeof(*values), ittg_compare_doubles);
    return values[(width - 1) / 2];
}

static double least_block_ns(const struct ittg_course *course, size_t first, size_t width)
{
    double ns = fmax(block_ns(course, course->sure_ns + first, width), 0);
    double frames = (double)MAX(course->samples, 1) * (double)width / ITTG_SLICES;

    return ns - CHANCE_DEVIATIONS * sqrt(ns * course->sample_ns / frames);
}

static void measure_blocks(struct scene_search *search)
{
    size_t count = ITTG_SLICES - search->width + 1;
    double quick_ns[ITTG_SLICES] = {0};

    for (size_t i = 0; i < count; i++) {
        search->slow_ns[i] = INFINITY;
        for (size_t run = 0; run < search->slow.count; run++)
            search->slow_ns[i] =
                fmin(search->slow_ns[i], least_block_ns(search->slow.runs[run], i, search->width));
        for (size_t run = 0; run < search->quick.count; run++) {
            const struct ittg_course *course = search->quick.runs[run];
            quick_ns[i] +=
                block_ns(course, course->value_ns + i, search->width) / (double)search->quick.count;
        }
    }
    double sorted_ns[ITTG_SLICES];
    qsort(memcpy(sorted_ns, quick_ns, sizeof(quick_ns)), count, sizeof(double),
          ittg_compare_doubles);
    for (size_t i = 0; i < count; i++) {
        search->quick_ns[i] =
            fmax(search->is_scripted ? 0 : sorted_ns[count - 1 - count / SLOWEST_PART], 0);
        for (size_t near = i - MIN(i, REACH); near < MIN(i + REACH + 1, count); near++)
            search->quick_ns[i] = fmax(search->quick_ns[i], quick_ns[near]);
    }
}

static int64_t mean_ns(struct ittg_courses courses, size_t first, size_t end)
{
    double sum = 0;

    for (size_t run = 0; run < courses.count; run++) {
        for (size_t i = first; i < end; i++)
            sum += courses.runs[run]->value_ns[i];
    }
    return llround(
        fmin(fmax(sum / (double)(courses.count * (end - first)), 0), (double)ITTG_MAX_NS));
}

/* Whole blocks miss a scene's edges, and may take in a little of what is beside it. */
static void fit_edges(const struct scene_search *search, size_t *first, size_t *end)
{
    int64_t middle_ns =
        (mean_ns(search->slow, *first, *end) + mean_ns(search->quick, *first, *end)) / 2;

    for (size_t i = 1; i < search->width; i++) {
        if (mean_ns(search->slow, *first, *first + 1) < middle_ns)
            ++*first;
        else if (*first && mean_ns(search->slow, *first - 1, *first) > middle_ns)
            --*first;
        if (mean_ns(search->slow, *end - 1, *end) < middle_ns)
            --*end;
        else if (*end < ITTG_SLICES && mean_ns(search->slow, *end, *end + 1) > middle_ns)
            ++*end;
    }
}

static struct ittg_scene describe(const struct scene_search *search, size_t first, size_t end,
                                  enum ittg_comparison_side slower)
{
    const uint32_t *frames = search->slow.runs[0]->frames;
    struct ittg_scene scene = {.found = true, .frames.last = SIZE_MAX};

    fit_edges(search, &first, &end);
    if (frames[first] < frames[end] && frames[end] != ITTG_NO_INDEX)
        scene.frames = (struct ittg_frame_range){frames[first], frames[end] - 1};
    scene.value_ns[slower] = mean_ns(search->slow, first, end);
    scene.value_ns[!slower] = mean_ns(search->quick, first, end);
    return scene;
}

/* Adds up every unbroken row of slow blocks from that slice on, and describes the largest. */
static struct ittg_scene_evidence follow_blocks(const struct scene_search *search, size_t offset,
                                                enum ittg_comparison_side slower)
{
    struct ittg_scene_evidence all = {0};
    double block_share = (double)search->width / ITTG_SLICES, most_ns = 0;
    double ratio = search->slow.runs[0]->is_amount ? LEAST_AMOUNT_RATIO : LEAST_RATIO;

    for (size_t first = offset, end; first < ITTG_SLICES; first = end + search->width) {
        double slow_ns = 0, quick_ns = 0;
        for (end = first; end + search->width <= ITTG_SLICES &&
                          search->slow_ns[end] > ratio * search->quick_ns[end];
             end += search->width) {
            slow_ns += block_share * search->slow_ns[end];
            quick_ns += block_share * search->quick_ns[end];
        }
        if (end - first < LEAST_BLOCKS * search->width)
            continue;
        all.share += (double)(end - first) / ITTG_SLICES;
        all.excess_ns += slow_ns - quick_ns;
        all.sure_ns += slow_ns / ratio - quick_ns;
        if (slow_ns - quick_ns > most_ns) {
            most_ns = slow_ns - quick_ns;
            all.scene = describe(search, first, end, slower);
        }
    }
    return all;
}

struct ittg_scene_evidence ittg_scene_find(const struct ittg_courses sides[ITTG_SIDES],
                                           enum ittg_comparison_side slower)
{
    struct scene_search search = {.slow = sides[slower], .quick = sides[!slower]};
    struct ittg_scene_evidence best = {0};
    uint64_t fewest = UINT64_MAX, most = 1;

    for (int side = 0; side < ITTG_SIDES; side++) {
        for (size_t run = 0; run < sides[side].count; run++) {
            fewest = MIN(fewest, sides[side].runs[run]->samples ?: UINT64_MAX);
            most = MAX(most, sides[side].runs[run]->samples);
        }
    }
    fewest = MIN(fewest, most);
    search.is_scripted = most - fewest <= most / SCRIPTED_PART;

    /* Narrow blocks find a short scene, and wide ones a scene in few samples. */
    for (search.width = (LEAST_BLOCK_SAMPLES * ITTG_SLICES - 1) / fewest + 1;
         search.width <= WIDEST_BLOCK; search.width *= 3) {
        measure_blocks(&search);
        for (size_t offset = 0; offset < search.width; offset++) {
            struct ittg_scene_evidence found = follow_blocks(&search, offset, slower);
            if (found.excess_ns > best.excess_ns)
                best = found;
        }
    }
    return best;
}
