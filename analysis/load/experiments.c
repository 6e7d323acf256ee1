/* The records of `itt-trace causal`. */
#include "analysis/experiments.h"

#include "analysis/load/steps.h"

static struct ittg_experiments *experiments_of(struct ittg_timeline *timeline)
{
    if (!timeline->experiments) {
        timeline->experiments = g_new(struct ittg_experiments, 1);
        *timeline->experiments = (struct ittg_experiments){
            g_array_new(false, false, sizeof(struct ittg_experiment)),
            g_array_new(false, false, sizeof(struct ittg_experiment_target)),
            g_array_new(false, false, sizeof(struct ittg_delay)), g_ptr_array_new()};
    }
    return timeline->experiments;
}

static const char *take_text(struct ittg_loader *loader, struct ittg_event *event)
{
    const char *text = ittg_event_take_text(event);
    return text ? ittg_loader_keep_text(loader, text) : NULL;
}

/* Kinds of points and targets that a later release adds are passed over. */
static bool read_experiment(struct ittg_loader *loader, struct ittg_event *event)
{
    struct ittg_experiment read;
    const struct ittg_experiment_record *record = &read.record;

    if (!ittg_event_take(event, &read.record, sizeof(read.record)))
        return false;
    read.point = take_text(loader, event);
    read.target = read.point ? take_text(loader, event) : NULL;
    if (!read.target || !record->plain.count || !record->sped_up.count || !record->speedup_pct ||
        record->speedup_pct > 100)
        return false;
    if (record->point_kind < ITTG_RECORDED_POINT_KINDS &&
        record->target_kind < ITTG_RECORDED_TARGET_KINDS)
        g_array_append_val(experiments_of(loader->timeline)->experiments, read);
    return true;
}

static bool read_target(struct ittg_loader *loader, struct ittg_event *event)
{
    struct ittg_experiment_target read;

    read.name =
        ittg_event_take(event, &read.record, sizeof(read.record)) ? take_text(loader, event) : NULL;
    if (read.name)
        g_array_append_val(experiments_of(loader->timeline)->targets, read);
    return read.name;
}

static bool read_delays(struct ittg_loader *loader, struct ittg_event *event)
{
    struct ittg_delays_record record;
    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;

    GArray *delays = experiments_of(loader->timeline)->delays;
    struct ittg_delay delay = {ittg_stored_ns(record.begin_ns), ittg_stored_ns(record.end_ns)};
    if (delays->len)
        delay.begin_ns =
            MAX(delay.begin_ns, g_array_index(delays, struct ittg_delay, delays->len - 1).end_ns);
    if (delay.begin_ns < delay.end_ns)
        g_array_append_val(delays, delay);
    return true;
}

static bool read_advice(struct ittg_loader *loader, struct ittg_event *event)
{
    const char *text = take_text(loader, event);

    if (text)
        g_ptr_array_add(experiments_of(loader->timeline)->advice, (char *)text);
    return text;
}

bool ittg_load_experiment_record(struct ittg_loader *loader, struct ittg_event *event)
{
    switch (event->kind) {
    case ITTG_RECORD_EXPERIMENT:
        return read_experiment(loader, event);
    case ITTG_RECORD_TARGET:
        return read_target(loader, event);
    case ITTG_RECORD_DELAYS:
        return read_delays(loader, event);
    case ITTG_RECORD_ADVICE:
        return read_advice(loader, event);
    default:
        return true;
    }
}
