/* A track for each counter. */
#include "analysis/bulk.h"
#include "analysis/load/loader.h"
#include "analysis/order.h"
#include "analysis/query.h"
#include "capture/format_gpu.h"

struct growing_counter {
    GArray *samples;
    uint32_t unit; /* Into names: that of the latest sample. */
    int64_t unit_ns;
};

struct builder {
    struct ittg_loader *loader;
    const struct ittg_writer *writer;
};

void ittg_add_sample(struct ittg_writer *writer, uint32_t name, uint32_t unit,
                     struct ittg_sample sample)
{
    struct growing_counter *counter = g_tree_lookup(writer->counters, GUINT_TO_POINTER(name));

    if (!counter) {
        counter = g_new(struct growing_counter, 1);
        counter->samples = g_array_new(false, false, sizeof(sample));
        counter->unit_ns = INT64_MIN;
        g_tree_insert(writer->counters, GUINT_TO_POINTER(name), counter);
    }
    g_array_append_val(counter->samples, sample);
    if (sample.time_ns >= counter->unit_ns) {
        counter->unit = unit;
        counter->unit_ns = sample.time_ns;
    }
}

static int compare_samples(const void *left, const void *right)
{
    const struct ittg_sample *a = left, *b = right;
    return ITTG_COMPARE(a->time_ns, b->time_ns);
}

/* A value may have changed during a pause, so it does not hold through one. */
static void add_gaps(const struct ittg_writer *writer, GArray *samples)
{
    guint count = samples->len;

    for (guint i = 0; writer->pause_times->len && i + 1 < count; i++) {
        const struct ittg_sample *sample = &g_array_index(samples, struct ittg_sample, i);
        struct ittg_sample gap = {.time_ns = ittg_next_pause_ns(writer, sample->time_ns)};
        if (gap.time_ns < sample[1].time_ns)
            g_array_append_val(samples, gap);
    }
    if (samples->len > count)
        ittg_sort(samples, compare_samples);
}

static gboolean add_track(void *key, void *value, void *data)
{
    const struct builder *builder = data;
    const struct ittg_name *names = (const struct ittg_name *)builder->loader->names->data;
    struct growing_counter *growing = value;
    struct ittg_counter_track *counter = g_new(struct ittg_counter_track, 1);

    ittg_sort(growing->samples, compare_samples);
    /* A sample of the whole GPU stays whole across the edge of a pause, and has its own end. */
    if (!g_str_has_prefix(names[GPOINTER_TO_UINT(key)].domain, ITTG_WHOLE_GPU_DOMAIN))
        add_gaps(builder->writer, growing->samples);
    *counter = (struct ittg_counter_track){
        .name = GPOINTER_TO_UINT(key),
        .unit = names[growing->unit].domain,
        .description = names[growing->unit].text,
        .sample_count = growing->samples->len,
    };
    counter->samples = (struct ittg_sample *)g_array_free(growing->samples, false);

    int64_t last_ns = counter->samples[counter->sample_count - 1].time_ns;
    counter->end_ns =
        MAX(last_ns, MIN(builder->writer->last_ns, ittg_next_pause_ns(builder->writer, last_ns)));
    ittg_find_peaks(counter);

    struct ittg_track track = {.kind = ITTG_TRACK_COUNTER,
                               .process = builder->writer->process,
                               .name = names[counter->name].text,
                               .counter = counter};
    g_array_append_val(builder->loader->tracks, track);
    return false;
}

void ittg_add_counter_tracks(struct ittg_loader *loader, struct ittg_writer *writer)
{
    g_tree_foreach(writer->counters, add_track, &(struct builder){loader, writer});
}
