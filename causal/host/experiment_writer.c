#include "causal/host/experiment_writer.h"

#include "causal/host/coz_latency_bias.h"
#include "causal/host/point_reader.h"
#include "runtime/runtime.h"

#include <math.h>
#include <string.h>

/* A result is withheld if this share of the latency is in doubt, by this many standard errors. */
#define NOTABLE_DOUBT 0.05
#define CLEAR_ERRORS 3

void ittg_experiment_writer_clear(struct ittg_experiment_writer *writer)
{
    for (GSList *each = writer->coz_series; each; each = each->next)
        g_array_unref(((struct ittg_coz_series *)each->data)->held);
    g_clear_slist(&writer->coz_series, g_free);
}

static void write_experiment(struct ittg_experiment_writer *writer, uint32_t index,
                             const char *target, const struct ittg_experiment_record *record)
{
    g_autofree char *point = ittg_shm_name_copy(&writer->targets->shm->point_names[index]);

    writer->has_written = true;
    if (point)
        ittg_define_record(&(struct ittg_record){
            ITTG_RECORD_EXPERIMENT,
            {{record, sizeof(*record)}, {point, strlen(point) + 1}, {target, strlen(target) + 1}}});
}

static struct ittg_coz_series *series_of(struct ittg_experiment_writer *writer, uint32_t point,
                                         const struct ittg_causal_target *target)
{
    for (GSList *each = writer->coz_series; each; each = each->next) {
        struct ittg_coz_series *series = each->data;
        if (series->point == point && series->target == target)
            return series;
    }
    struct ittg_coz_series *series = g_new(struct ittg_coz_series, 1);
    *series = (struct ittg_coz_series){
        point, target, .held = g_array_new(false, false, sizeof(struct ittg_experiment_record))};
    writer->coz_series = g_slist_append(writer->coz_series, series);
    return series;
}

/* Moves the speed-up from the whole of the target's pieces to where in them it ran. */
static bool correct_and_hold(struct ittg_targets *targets, struct ittg_coz_series *series,
                             struct ittg_experiment_record record)
{
    ITTG_TARGETS_LOCK(targets);
    struct ittg_coz_bias bias = ittg_coz_bias_measure(targets->tags, series->target->tag_hits,
                                                      series->first_unused_sample, series->point);
    if (!bias.samples)
        return false;
    series->first_unused_sample = targets->tags->len;
    series->running_ns += (double)record.presence.running_ns;
    series->latency_ns += (double)record.plain.total_ns;

    double running_ns = (double)record.presence.running_ns / (double)record.plain.count *
                        (double)record.sped_up.count;
    double saved_ns = running_ns * record.speedup_pct / 100 * bias.requests;
    record.sped_up.total_ns = (uint64_t)MAX((double)record.sped_up.total_ns - saved_ns, 0);
    g_array_append_val(series->held, record);
    return true;
}

static bool is_measured(const struct ittg_visits *visits)
{
    return (int64_t)visits->count > 0 && (int64_t)visits->total_ns >= 0;
}

bool ittg_experiment_writer_add(struct ittg_experiment_writer *writer, uint32_t point,
                                const struct ittg_causal_target *target,
                                struct ittg_experiment_record record)
{
    if (!is_measured(&record.plain) || !is_measured(&record.sped_up))
        return false;
    if (target->kind != ITTG_RECORDED_TASK && ittg_shm_is_coz_latency(writer->targets->shm, point))
        return correct_and_hold(writer->targets, series_of(writer, point, target), record);
    write_experiment(writer, point, target->name, &record);
    return true;
}

static bool is_in_doubt(struct ittg_targets *targets, const struct ittg_coz_series *series)
{
    ITTG_TARGETS_LOCK(targets);
    struct ittg_coz_bias bias =
        ittg_coz_bias_measure(targets->tags, series->target->tag_hits, 0, series->point);

    return fabs(bias.requests) > CLEAR_ERRORS * bias.error &&
           fabs(bias.doubted) * series->running_ns > NOTABLE_DOUBT * series->latency_ns;
}

void ittg_experiment_writer_flush(struct ittg_experiment_writer *writer)
{
    for (GSList *each = writer->coz_series; each; each = each->next) {
        struct ittg_coz_series *series = each->data;
        series->is_withheld |= series->held->len && is_in_doubt(writer->targets, series);
        for (guint i = 0; !series->is_withheld && i < series->held->len; i++)
            write_experiment(writer, series->point, series->target->name,
                             &g_array_index(series->held, struct ittg_experiment_record, i));
        g_array_set_size(series->held, 0);
    }
}

bool ittg_experiment_writer_dropped_all(const struct ittg_experiment_writer *writer)
{
    for (const GSList *each = writer->coz_series; each; each = each->next) {
        if (!((const struct ittg_coz_series *)each->data)->is_withheld)
            return false;
    }
    return writer->coz_series && !writer->has_written;
}

void ittg_experiment_writer_add_targets(const struct ittg_experiment_writer *writer)
{
    for (guint kind = 0; kind < ITTG_RECORDED_TARGET_KINDS; kind++) {
        g_autoptr(GPtrArray) all = ittg_targets_list(writer->targets, kind);
        for (guint i = 0; i < all->len; i++) {
            const struct ittg_causal_target *target = all->pdata[i];
            if (!target->experiments)
                continue;
            struct ittg_target_record record = ittg_targets_measure(writer->targets, target);
            ittg_define_record(&(struct ittg_record){
                ITTG_RECORD_TARGET,
                {{&record, sizeof(record)}, {target->name, strlen(target->name) + 1}}});
        }
    }
}
