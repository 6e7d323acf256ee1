/* Nothing is kept for each value, as there may be a hundred million. They are walked once to find
 * the axis, once to fill its bins, and then a time or two to close in on the median. */
#include "analysis/inspect/histogram.h"

#include "analysis/inspect/instances.h"
#include "analysis/profile.h"
#include "analysis/query.h"
#include "analysis/stats.h"

#include <math.h>

#define SLICE_COUNT 4096

enum histogram_walk {
    WALK_FOR_AXIS,
    WALK_FOR_BINS,
    WALK_FOR_MEDIAN,
};

struct histogram_builder {
    struct ittg_histogram histogram;
    const struct ittg_timeline *timeline; /* It is set only for instances. */
    struct ittg_place own;
    enum histogram_walk walk;
    struct ittg_histogram_bin middle;   /* The range of values that holds the median. */
    uint64_t rank;                      /* How many of its values come before the median. */
    struct ittg_histogram_bin *slices;  /* The equal parts of `middle`, in a walk for the median. */
    struct ittg_name_instance previous; /* The last marker that was visited. */
    int64_t sample_ns;                  /* When the stack that was asked about was sampled. */
};

double ittg_histogram_axis(const struct ittg_histogram *histogram, double value)
{
    /* Halved, so that no difference overflows. */
    double low = histogram->of_times ? log(fmax(histogram->min, 1)) : histogram->min / 2;
    double high = histogram->of_times ? log(fmax(histogram->max, 1)) : histogram->max / 2;
    double at = histogram->of_times ? log(fmax(value, 1)) : value / 2;
    return high > low ? (at - low) / (high - low) : 0.5;
}

size_t ittg_histogram_find_bin(const struct ittg_histogram *histogram, double value)
{
    double bin = ittg_histogram_axis(histogram, value) * ITTG_HISTOGRAM_BINS;
    return (size_t)CLAMP(bin, 0, ITTG_HISTOGRAM_BINS - 1);
}

static struct histogram_builder new_builder(bool of_times, struct ittg_place own)
{
    return (struct histogram_builder){.histogram = {.of_times = of_times, .own = NAN}, .own = own};
}

static void add_to_bin(struct ittg_histogram_bin *bin, double value, struct ittg_place place)
{
    if (!bin->count || value > bin->max) {
        bin->max = value;
        bin->place = place;
    }
    if (!bin->count++ || value < bin->min)
        bin->min = value;
}

static void add_value(struct histogram_builder *builder, double value, struct ittg_place place)
{
    struct ittg_histogram *histogram = &builder->histogram;
    struct ittg_histogram_bin *middle = &builder->middle;

    if (builder->walk == WALK_FOR_AXIS) {
        add_to_bin(middle, value, place);
        if (place.index == builder->own.index && ittg_place_compare(&place, &builder->own) == 0)
            histogram->own = value;
    } else if (builder->walk == WALK_FOR_BINS) {
        add_to_bin(&histogram->bins[ittg_histogram_find_bin(histogram, value)], value, place);
        histogram->not_over += value <= histogram->own;
    } else if (value >= middle->min && value <= middle->max) {
        long double share =
            ((long double)value - middle->min) / ((long double)middle->max - middle->min);
        add_to_bin(&builder->slices[(size_t)(share * (SLICE_COUNT - 1))], value, place);
    }
}

/* Ends a walk. Returns whether another is needed. */
static bool walk_again(struct histogram_builder *builder)
{
    struct ittg_histogram *histogram = &builder->histogram;

    if (builder->walk == WALK_FOR_AXIS) {
        histogram->count = builder->middle.count;
        histogram->min = builder->middle.min;
        histogram->max = builder->middle.max;
        builder->rank = (histogram->count - 1) / 2;
        builder->walk = WALK_FOR_BINS;
        return histogram->count > 0;
    }

    const struct ittg_histogram_bin *bin =
        builder->walk == WALK_FOR_BINS ? histogram->bins : builder->slices;
    for (; builder->rank >= bin->count; bin++)
        builder->rank -= bin->count;
    builder->middle = *bin;
    builder->walk = WALK_FOR_MEDIAN;
    g_clear_pointer(&builder->slices, g_free);
    if (builder->middle.min < builder->middle.max) {
        builder->slices = g_new0(struct ittg_histogram_bin, SLICE_COUNT);
        return true;
    }

    histogram->median = builder->middle.min;
    for (size_t i = 0; i < ITTG_HISTOGRAM_BINS; i++)
        histogram->tallest = MAX(histogram->tallest, histogram->bins[i].count);
    return false;
}

static void add_instance(void *data, const struct ittg_name_instance *instance)
{
    struct histogram_builder *builder = data;
    bool marker = instance->place.lane == ITTG_INSTANTS_LANE;

    /* An event is a span or a marker, as it did or did not end. */
    if (marker != (builder->own.lane == ITTG_INSTANTS_LANE))
        return;
    if (!marker) {
        if (!instance->open)
            add_value(builder,
                      (double)ittg_track_busy_ns(&builder->timeline->tracks[instance->place.track],
                                                 instance->begin_ns, instance->end_ns),
                      instance->place);
        return;
    }
    if (builder->previous.place.track == instance->place.track)
        add_value(builder, (double)(instance->begin_ns - builder->previous.begin_ns),
                  instance->place);
    builder->previous = *instance;
}

struct ittg_histogram ittg_histogram_of_place(const struct ittg_timeline *timeline,
                                              struct ittg_place place)
{
    const struct ittg_track *track = &timeline->tracks[place.track];
    struct histogram_builder builder = new_builder(true, place);
    g_autofree bool *names = g_new0(bool, timeline->name_count);
    bool marker = place.lane == ITTG_INSTANTS_LANE;

    names[marker ? track->instants[place.index].name
                 : track->lanes[place.lane].spans[place.index].name] = true;
    builder.timeline = timeline;
    do {
        builder.previous = ITTG_NO_INSTANCE;
        ittg_instances_visit(timeline, NULL, names, add_instance, &builder);
    } while (walk_again(&builder));
    return builder.histogram;
}

struct ittg_histogram ittg_histogram_of_frame(const struct ittg_series *series, size_t index)
{
    struct ittg_selection all = {.series = series, .frames.last = series->frame_count - 1};
    struct histogram_builder builder =
        new_builder(true, (struct ittg_place){ITTG_NO_INDEX, ITTG_NO_INDEX, index});

    do {
        for (size_t i = ittg_stats_first_frame(&all); i <= ittg_stats_last_frame(&all); i++)
            add_value(&builder, (double)(series->frames[i].end_ns - series->frames[i].begin_ns),
                      (struct ittg_place){ITTG_NO_INDEX, ITTG_NO_INDEX, i});
    } while (walk_again(&builder));
    return builder.histogram;
}

struct ittg_histogram ittg_histogram_of_sample(const struct ittg_timeline *timeline, uint32_t track,
                                               size_t index)
{
    const struct ittg_counter_track *counter = timeline->tracks[track].counter;
    struct histogram_builder builder =
        new_builder(false, (struct ittg_place){track, ITTG_NO_INDEX, index});

    do {
        for (size_t i = 0; i < counter->samples.count; i++) {
            struct ittg_sample sample = ittg_packed_sample_at(&counter->samples, i);
            if (sample.type != ITTG_VALUE_NONE)
                add_value(&builder, (double)ittg_sample_value(&sample),
                          (struct ittg_place){track, ITTG_NO_INDEX, i});
        }
    } while (walk_again(&builder));
    return builder.histogram;
}

static void add_run(void *data, const struct ittg_name_instance *run)
{
    struct histogram_builder *builder = data;

    if (run->place.track == builder->own.track && run->place.index <= builder->own.index &&
        run->end_ns >= builder->sample_ns)
        builder->own = run->place;
    add_value(builder, (double)(run->end_ns - run->begin_ns), run->place);
}

struct ittg_histogram ittg_histogram_of_stack(const struct ittg_timeline *timeline,
                                              struct ittg_place place)
{
    const struct ittg_profile *profile = timeline->profile;
    const struct ittg_stack_sample *sample = &profile->threads[place.track].samples[place.index];
    uint32_t frames[ITTG_MAX_SAMPLE_DEPTH],
        depth = ittg_profile_stack(profile, sample->frame, frames);
    struct histogram_builder builder = new_builder(true, place);
    bool *names = g_new0(bool, timeline->name_count);

    builder.sample_ns = sample->time_ns;
    names[profile->frames[frames[MIN(place.lane, depth - 1)]].function] = true;
    do {
        ittg_instances_visit_sampled(timeline, NULL, names, add_run, &builder);
    } while (walk_again(&builder));
    g_free(names);
    return builder.histogram;
}

struct ittg_histogram ittg_histogram_of_state(const struct ittg_timeline *timeline, uint32_t thread,
                                              size_t index)
{
    const struct ittg_state_interval *states = timeline->profile->threads[thread].states;
    struct histogram_builder builder =
        new_builder(true, (struct ittg_place){thread, ITTG_NO_INDEX, index});

    do {
        for (size_t i = 0; i < timeline->profile->threads[thread].state_count; i++) {
            if (states[i].state == states[index].state)
                add_value(&builder, (double)(states[i].end_ns - states[i].begin_ns),
                          (struct ittg_place){thread, ITTG_NO_INDEX, i});
        }
    } while (walk_again(&builder));
    return builder.histogram;
}
