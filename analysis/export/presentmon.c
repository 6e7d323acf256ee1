/* PresentMon's CSV: the default columns of version 2.6 with its meanings, and then our own. */
#include "analysis/answers/frame_figures.h"
#include "analysis/export/export.h"
#include "analysis/query.h"
#include "analysis/tables/print.h"
#include "analysis/text.h"

#include <inttypes.h>
#include <string.h>

struct time_cell {
    const char *column;
    int64_t ns;
};

struct presentmon {
    const struct ittg_export *export;
    const struct ittg_series *series;
    struct ittg_frame_meter *meter;
};

/* A frame's edge is recorded just after its present returns, so that call is the last one to have
 * ended on the thread. A frame that something else ended has none. */
static int64_t present_begin_ns(const struct presentmon *csv, const struct ittg_frame *frame)
{
    const struct ittg_timeline *timeline = csv->export->timeline;
    const struct ittg_track *thread = &timeline->tracks[frame->thread];
    const struct ittg_span *last = NULL;

    if (!csv->series->presented)
        return ITTG_NO_TIME;
    for (uint32_t i = 0; i < thread->lane_count; i++) {
        size_t ended = ittg_lane_find_span(&thread->lanes[i], 0, frame->end_ns + 1);
        const struct ittg_span *span = ended ? &thread->lanes[i].spans[ended - 1] : NULL;
        if (!span || span->begin_ns < frame->begin_ns)
            continue;
        const struct ittg_name *name = &timeline->names[span->name];
        if (strcmp(name->domain, csv->series->source) == 0 && name->category == ITTG_CATEGORY_API &&
            (!last || span->end_ns > last->end_ns))
            last = span;
    }
    return last && !last->open && timeline->names[last->name].role == ITTG_ROLE_PRESENT
               ? last->begin_ns
               : ITTG_NO_TIME;
}

static int64_t between(int64_t from_ns, int64_t to_ns)
{
    return from_ns == ITTG_NO_TIME || to_ns == ITTG_NO_TIME ? ITTG_NO_TIME : to_ns - from_ns;
}

static void print_milliseconds(FILE *out, int64_t ns)
{
    if (ns == ITTG_NO_TIME)
        fputs(",NA", out);
    else
        fprintf(out, ",%s%" PRId64 ".%06" PRId64, ns < 0 ? "-" : "", imaxabs(ns / 1000000),
                imaxabs(ns % 1000000));
}

static void print_header(FILE *out, const struct time_cell *cells, size_t count)
{
    fputs("Application,ProcessID,SwapChainAddress,PresentRuntime,SyncInterval,PresentFlags,"
          "AllowsTearing,PresentMode",
          out);
    for (size_t i = 0; i < count; i++)
        fprintf(out, ",%s", cells[i].column);
    fputs(",Bound,FrameIndex\n", out);
}

static void print_frame(const struct presentmon *csv, size_t index, bool with_header)
{
    const struct ittg_timeline *timeline = csv->export->timeline;
    const struct ittg_frame *frame = &csv->series->frames[index];
    const struct ittg_frame_figures figures = ittg_frame_meter_measure(csv->meter, frame);
    FILE *out = csv->export->out;

    /* To PresentMon a frame starts when the present before it returns. The first has none. */
    bool has_start = index || csv->series->both_ends_marked;
    int64_t start_ns = has_start ? frame->begin_ns : ITTG_NO_TIME;
    int64_t present_ns = present_begin_ns(csv, frame);
    int64_t previous_present_ns = index && frame[-1].end_ns == frame->begin_ns
                                      ? present_begin_ns(csv, frame - 1)
                                      : ITTG_NO_TIME;
    int64_t gpu_time_ns = between(frame->gpu_begin_ns, frame->gpu_end_ns);
    int64_t gpu_latency_ns = between(start_ns, frame->gpu_begin_ns);
    const struct time_cell cells[] = {
        {"TimeInMs", between(timeline->begin_ns, present_ns)},
        {"MsBetweenSimulationStart", ITTG_NO_TIME},
        {"MsBetweenPresents", between(previous_present_ns, present_ns)},
        {"MsBetweenDisplayChange", ITTG_NO_TIME},
        {"MsInPresentAPI", between(present_ns, frame->end_ns)},
        {"MsRenderPresentLatency", between(present_ns, frame->gpu_end_ns)},
        {"MsUntilDisplayed", ITTG_NO_TIME},
        {"CPUStartTimeInMs", between(timeline->begin_ns, start_ns)},
        {"MsBetweenAppStart", between(start_ns, frame->end_ns)},
        {"MsCPUBusy", between(start_ns, present_ns)},
        {"MsCPUWait", between(present_ns, frame->end_ns)},
        {"MsGPULatency", gpu_latency_ns == ITTG_NO_TIME ? ITTG_NO_TIME : MAX(gpu_latency_ns, 0)},
        {"MsGPUTime", gpu_time_ns},
        {"MsGPUBusy", frame->gpu_busy_ns},
        {"MsGPUWait", between(frame->gpu_busy_ns, gpu_time_ns)},
        {"MsAnimationError", ITTG_NO_TIME},
        {"AnimationTime", ITTG_NO_TIME},
        {"MsFlipDelay", ITTG_NO_TIME},
        {"MsAllInputToPhotonLatency", ITTG_NO_TIME},
        {"MsClickToPhotonLatency", ITTG_NO_TIME},

        {"MsThreadBusy", figures.cpu_busy_ns},
        {"MsBlockedOnGPU", figures.gpu_wait_ns},
        {"MsBlockedOnPresent", figures.present_wait_ns},
        {"MsBlockedOnLocks", figures.lock_wait_ns},
        {"MsAsleep", figures.asleep_ns},
    };

    if (with_header)
        print_header(out, cells, G_N_ELEMENTS(cells));
    const struct ittg_process *process = &timeline->processes[csv->series->process];
    g_autofree char *application = ittg_text_escape(process->name);
    ittg_print_csv_text(out, application);
    /* "Other" is PresentMon's own word for every API but Direct3D. */
    fprintf(out, ",%u,NA,%s,NA,NA,NA,NA", process->pid, csv->series->presented ? "Other" : "NA");
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        print_milliseconds(out, cells[i].ns);
    fprintf(out, ",%s,%zu\n", ittg_bound_name(figures.bound) ?: "NA", index);
}

/* PresentMon's rows are presents. Other frames stand in if there are none, or if chosen. */
static const struct ittg_series *choose_series(const struct ittg_export *export)
{
    for (uint32_t i = 0; !export->selection->narrowed && i < export->timeline->series_count; i++) {
        if (export->timeline->series[i].presented)
            return &export->timeline->series[i];
    }
    return export->selection->series;
}

bool ittg_export_presentmon(const struct ittg_export *export, GError **error)
{
    struct presentmon csv = {export, choose_series(export), NULL};

    if (!csv.series) {
        g_set_error(error, ITTG_ERROR, 0, "the capture has no frames, so no rows for PresentMon");
        return false;
    }
    struct ittg_frame_range frames =
        export->selection->narrowed ? export->selection->frames
                                    : (struct ittg_frame_range){0, csv.series->frame_count - 1};

    csv.meter = ittg_frame_meter_new(export->timeline);
    for (size_t i = frames.first;
         i <= frames.last && !csv.series->frames[i].unfinished && !ferror(export->out); i++)
        print_frame(&csv, i, i == frames.first);
    ittg_frame_meter_free(csv.meter);
    return true;
}
