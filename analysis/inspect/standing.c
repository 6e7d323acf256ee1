/* Nothing is kept for each value, as there may be a hundred million. They are walked once to find
 * the axis, once to fill its bins, and then a time or two to close in on the median. */
#include "analysis/inspect/standing.h"

#include "analysis/inspect/instances.h"
#include "analysis/profile.h"
#include "analysis/query.h"
#include "analysis/stats.h"

#include <math.h>

#define SLICE_COUNT 4096

enum walk {
    WALK_FOR_AXIS,
    WALK_FOR_BINS,
    WALK_FOR_MEDIAN,
};

struct survey {
    struct ittg_standing standing;
    struct ittg_place own;
    enum walk walk;
    struct ittg_bin middle;        /* Holds the median. */
    uint64_t rank;                 /* How many of its values come before that. */
    struct ittg_bin *slices;       /* Of `middle`. */
    struct ittg_instance previous; /* Marker. */
    int64_t sample_ns;             /* When the stack that was asked about was sampled. */
};

double ittg_standing_axis(const struct ittg_standing *standing, double value)
{
    /* Halved, so that no difference overflows. */
    double low = standing->of_times ? log(fmax(standing->min, 1)) : standing->min / 2;
    double high = standing->of_times ? log(fmax(standing->max, 1)) : standing->max / 2;
    double at = standing->of_times ? log(fmax(value, 1)) : value / 2;
    return high > low ? (at - low) / (high - low) : 0.5;
}

size_t ittg_standing_bin(const struct ittg_standing *standing, double value)
{
    double bin = ittg_standing_axis(standing, value) * ITTG_BIN_COUNT;
    return (size_t)CLAMP(bin, 0, ITTG_BIN_COUNT - 1);
}

static struct survey new_survey(bool of_times, struct ittg_place own)
{
    return (struct survey){.standing = {.of_times = of_times, .own = NAN}, .own = own};
}

static void add_to_bin(struct ittg_bin *bin, double value, struct ittg_place place)
{
    if (!bin->count || value > bin->max) {
        bin->max = value;
        bin->place = place;
    }
    if (!bin->count++ || value < bin->min)
        bin->min = value;
}

static void add_value(struct survey *survey, double value, struct ittg_place place)
{
    struct ittg_standing *standing = &survey->standing;
    struct ittg_bin *middle = &survey->middle;

    if (survey->walk == WALK_FOR_AXIS) {
        add_to_bin(middle, value, place);
        if (place.index == survey->own.index && ittg_compare_places(&place, &survey->own) == 0)
            standing->own = value;
    } else if (survey->walk == WALK_FOR_BINS) {
        add_to_bin(&standing->bins[ittg_standing_bin(standing, value)], value, place);
        standing->not_over += value <= standing->own;
    } else if (value >= middle->min && value <= middle->max) {
        long double share =
            ((long double)value - middle->min) / ((long double)middle->max - middle->min);
        add_to_bin(&survey->slices[(size_t)(share * (SLICE_COUNT - 1))], value, place);
    }
}

/* Ends a walk. Returns whether another is needed. */
static bool walk_again(struct survey *survey)
{
    struct ittg_standing *standing = &survey->standing;

    if (survey->walk == WALK_FOR_AXIS) {
        standing->count = survey->middle.count;
        standing->min = survey->middle.min;
        standing->max = survey->middle.max;
        survey->rank = (standing->count - 1) / 2;
        survey->walk = WALK_FOR_BINS;
        return standing->count > 0;
    }

    const struct ittg_bin *bin = survey->walk == WALK_FOR_BINS ? standing->bins : survey->slices;
    for (; survey->rank >= bin->count; bin++)
        survey->rank -= bin->count;
    survey->middle = *bin;
    survey->walk = WALK_FOR_MEDIAN;
    g_clear_pointer(&survey->slices, g_free);
    if (survey->middle.min < survey->middle.max) {
        survey->slices = g_new0(struct ittg_bin, SLICE_COUNT);
        return true;
    }

    standing->median = survey->middle.min;
    for (size_t i = 0; i < ITTG_BIN_COUNT; i++)
        standing->tallest = MAX(standing->tallest, standing->bins[i].count);
    return false;
}

static void add_instance(void *data, const struct ittg_instance *instance)
{
    struct survey *survey = data;
    bool marker = instance->place.lane == ITTG_INSTANTS_LANE;

    /* An event is a span or a marker, as it did or did not end. */
    if (marker != (survey->own.lane == ITTG_INSTANTS_LANE))
        return;
    if (!marker) {
        if (!instance->open)
            add_value(survey, (double)(instance->end_ns - instance->begin_ns), instance->place);
        return;
    }
    if (survey->previous.place.track == instance->place.track)
        add_value(survey, (double)(instance->begin_ns - survey->previous.begin_ns),
                  instance->place);
    survey->previous = *instance;
}

struct ittg_standing ittg_standing_at(const struct ittg_timeline *timeline, struct ittg_place place)
{
    const struct ittg_track *track = &timeline->tracks[place.track];
    struct survey survey = new_survey(true, place);
    g_autofree bool *names = g_new0(bool, timeline->name_count);
    bool marker = place.lane == ITTG_INSTANTS_LANE;

    names[marker ? track->instants[place.index].name
                 : track->lanes[place.lane].spans[place.index].name] = true;
    do {
        survey.previous = ITTG_NO_INSTANCE;
        ittg_visit_instances(timeline, NULL, names, add_instance, &survey);
    } while (walk_again(&survey));
    return survey.standing;
}

struct ittg_standing ittg_standing_of_frame(const struct ittg_series *series, size_t index)
{
    struct ittg_selection all = {.series = series, .frames.last = series->frame_count - 1};
    struct survey survey =
        new_survey(true, (struct ittg_place){ITTG_NO_INDEX, ITTG_NO_INDEX, index});

    do {
        for (size_t i = ittg_first_counted_frame(&all); i < series->frame_count; i++)
            add_value(&survey, (double)(series->frames[i].end_ns - series->frames[i].begin_ns),
                      (struct ittg_place){ITTG_NO_INDEX, ITTG_NO_INDEX, i});
    } while (walk_again(&survey));
    return survey.standing;
}

struct ittg_standing ittg_standing_of_sample(const struct ittg_timeline *timeline, uint32_t track,
                                             size_t index)
{
    const struct ittg_counter_track *counter = timeline->tracks[track].counter;
    struct survey survey = new_survey(false, (struct ittg_place){track, ITTG_NO_INDEX, index});

    do {
        for (size_t i = 0; i < counter->samples.count; i++) {
            struct ittg_sample sample = ittg_sample_at(&counter->samples, i);
            if (sample.type != ITTG_VALUE_NONE)
                add_value(&survey, (double)ittg_sample_value(&sample),
                          (struct ittg_place){track, ITTG_NO_INDEX, i});
        }
    } while (walk_again(&survey));
    return survey.standing;
}

static void add_run(void *data, const struct ittg_instance *run)
{
    struct survey *survey = data;

    if (run->place.track == survey->own.track && run->place.index <= survey->own.index &&
        run->end_ns >= survey->sample_ns)
        survey->own = run->place;
    add_value(survey, (double)(run->end_ns - run->begin_ns), run->place);
}

struct ittg_standing ittg_standing_of_stack(const struct ittg_timeline *timeline,
                                            struct ittg_place place)
{
    const struct ittg_profile *profile = timeline->profile;
    const struct ittg_stack_sample *sample = &profile->threads[place.track].samples[place.index];
    uint32_t frames[ITTG_MAX_SAMPLE_DEPTH], depth = ittg_stack_of(profile, sample->frame, frames);
    struct survey survey = new_survey(true, place);
    bool *names = g_new0(bool, timeline->name_count);

    survey.sample_ns = sample->time_ns;
    names[profile->frames[frames[MIN(place.lane, depth - 1)]].function] = true;
    do {
        ittg_visit_sampled_runs(timeline, NULL, names, add_run, &survey);
    } while (walk_again(&survey));
    g_free(names);
    return survey.standing;
}

struct ittg_standing ittg_standing_of_state(const struct ittg_timeline *timeline, uint32_t thread,
                                            size_t index)
{
    const struct ittg_state_interval *states = timeline->profile->threads[thread].states;
    struct survey survey = new_survey(true, (struct ittg_place){thread, ITTG_NO_INDEX, index});

    do {
        for (size_t i = 0; i < timeline->profile->threads[thread].state_count; i++) {
            if (states[i].state == states[index].state)
                add_value(&survey, (double)(states[i].end_ns - states[i].begin_ns),
                          (struct ittg_place){thread, ITTG_NO_INDEX, i});
        }
    } while (walk_again(&survey));
    return survey.standing;
}
