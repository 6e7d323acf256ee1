/* A track for each counter. */
#include "analysis/bulk.h"
#include "analysis/load/steps.h"
#include "analysis/query.h"
#include "util/order.h"

struct growing_counter {
    struct ittg_packed_samples packed;
    GArray *rest;  /* Of struct ittg_sample: those that follow the packed ones. */
    uint32_t unit; /* Into names: that of the latest sample. */
    int64_t latest_ns;
    bool out_of_order; /* As when several threads set it. */
};

struct track_adder {
    struct ittg_loader *loader;
    const struct ittg_writer *writer;
};

static void pack_rest(struct growing_counter *counter)
{
    ittg_packed_samples_append(&counter->packed, (const struct ittg_sample *)counter->rest->data,
                               counter->rest->len);
    g_array_set_size(counter->rest, 0);
}

static void unpack_all(struct growing_counter *counter)
{
    pack_rest(counter);
    for (size_t i = 0; i < counter->packed.count; i++) {
        struct ittg_sample sample = ittg_packed_sample_at(&counter->packed, i);
        g_array_append_val(counter->rest, sample);
    }
    ittg_packed_samples_clear(&counter->packed);
}

void ittg_load_counter_sample(struct ittg_writer *writer, uint32_t name, uint32_t unit,
                              struct ittg_sample sample)
{
    struct growing_counter *counter = g_tree_lookup(writer->counters, GUINT_TO_POINTER(name));

    if (!counter) {
        counter = g_new0(struct growing_counter, 1);
        counter->rest = g_array_new(false, false, sizeof(sample));
        counter->latest_ns = INT64_MIN;
        g_tree_insert(writer->counters, GUINT_TO_POINTER(name), counter);
    }
    g_array_append_val(counter->rest, sample);
    if (counter->rest->len == ITTG_SAMPLE_BLOCK)
        pack_rest(counter);
    if (sample.time_ns >= counter->latest_ns) {
        counter->unit = unit;
        counter->latest_ns = sample.time_ns;
    } else {
        counter->out_of_order = true;
    }
}

ITTG_DEFINE_ORDER(compare_samples, struct ittg_sample, ITTG_BY(time_ns))

/* A value may have changed during a pause, so it does not hold through one. */
static void add_gaps(const struct ittg_writer *writer, GArray *samples)
{
    guint count = samples->len;

    for (guint i = 0; i + 1 < count; i++) {
        const struct ittg_sample *sample = &g_array_index(samples, struct ittg_sample, i);
        struct ittg_sample gap = {.time_ns = ittg_writer_next_pause_ns(writer, sample->time_ns)};
        if (gap.time_ns < sample[1].time_ns)
            g_array_append_val(samples, gap);
    }
    if (samples->len > count)
        ittg_bulk_sort(samples, compare_samples);
}

static const char *unit_of_sample(struct ittg_loader *loader, const struct ittg_name *unit)
{
    if (!(unit->flags & ITTG_NAME_AMOUNT))
        return unit->domain;
    g_autofree char *text = g_strconcat(unit->domain, *unit->domain ? " " : "", "per sample", NULL);
    return ittg_loader_keep_text(loader, text);
}

static gboolean add_track(void *key, void *value, void *data)
{
    const struct track_adder *adder = data;
    const struct ittg_name *names = (const struct ittg_name *)adder->loader->names->data;
    struct growing_counter *growing = value;
    struct ittg_counter_track *counter = g_new(struct ittg_counter_track, 1);

    /* A sample of the whole GPU stays whole across the edge of a pause, and has its own end. */
    bool paused = adder->writer->pause_times->len &&
                  !(names[GPOINTER_TO_UINT(key)].flags & ITTG_NAME_WHOLE_DEVICE);
    if (growing->out_of_order || paused) {
        unpack_all(growing);
        ittg_bulk_sort(growing->rest, compare_samples);
    }
    if (paused)
        add_gaps(adder->writer, growing->rest);
    pack_rest(growing);
    g_array_unref(growing->rest);
    *counter = (struct ittg_counter_track){
        .name = GPOINTER_TO_UINT(key),
        .unit = unit_of_sample(adder->loader, &names[growing->unit]),
        .total_unit = names[growing->unit].domain,
        .description = names[growing->unit].text,
        .is_amount = names[growing->unit].flags & ITTG_NAME_AMOUNT,
        .samples = growing->packed,
    };

    int64_t last_ns = growing->latest_ns;
    counter->end_ns = MAX(
        last_ns, MIN(adder->writer->last_ns, ittg_writer_next_pause_ns(adder->writer, last_ns)));
    ittg_counter_index_extremes(counter);

    struct ittg_track track = {.kind = ITTG_TRACK_COUNTER,
                               .process = adder->writer->process,
                               .name = names[counter->name].text,
                               .counter = counter};
    g_array_append_val(adder->loader->tracks, track);
    return false;
}

void ittg_load_counter_tracks(struct ittg_loader *loader, struct ittg_writer *writer)
{
    g_tree_foreach(writer->counters, add_track, &(struct track_adder){loader, writer});
}
