/*
 * Finds the frames in which a program froze. Nearly every series ends in a frame that has no end,
 * so that alone says nothing. docs/freezes.md gives the rules.
 */
#include "analysis/bulk.h"
#include "analysis/load/steps.h"
#include "analysis/profile.h"
#include "analysis/query.h"
#include "capture/control.h"
#include "capture/deadline.h"
#include "util/order.h"

#define LEAST_FREEZE_NS INT64_C(1000000000)
#define USUAL_OF 19

/* Only the first so many series are judged, since each is weighed against the others. */
#define MOST_JUDGED 64

/* A deadline is set just after its edge, unless the thread loses its core between the two. */
#define DEADLINE_ERROR_NS 100000000

/* ---- Signs of life ---- */

bool ittg_load_sign_of_life(struct ittg_loader *loader, struct ittg_writer *writer,
                            struct ittg_event *event)
{
    struct ittg_alive_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    if (record.pid) {
        record.pid_namespace = record.pid_namespace ?: writer->pid_namespace;
        g_array_append_val(loader->signs_of_life, record);
        return true;
    }
    struct ittg_awaited_frame frame;
    writer->last_ns = MAX(writer->last_ns, ittg_stored_ns(record.ns));
    writer->awaited = writer->awaited ?: g_array_new(false, false, sizeof(frame));
    g_array_set_size(writer->awaited, 0);
    while (writer->awaited->len < MOST_JUDGED && ittg_event_take(event, &frame, sizeof(frame)))
        g_array_append_val(writer->awaited, frame);
    return true;
}

void ittg_load_awaited_frames(struct ittg_loader *loader, const struct ittg_writer *writer,
                              guint first_track)
{
    for (guint i = 0; writer->awaited && i < writer->awaited->len; i++) {
        struct ittg_awaited_frame frame =
            g_array_index(writer->awaited, struct ittg_awaited_frame, i);
        uint32_t found = frame.series <= ITTG_MAX_ID ? loader->name_by_id[frame.series] : 0;
        guint end = loader->tracks->len;
        while (end > first_track &&
               g_array_index(loader->tracks, struct ittg_track, end - 1).tid != frame.tid)
            end--;
        if (end == first_track || !found ||
            ittg_loader_name(loader, found - 1)->category != ITTG_CATEGORY_SERIES)
            continue;
        struct ittg_loose_edge edge = {ittg_stored_ns(frame.since_ns),
                                       writer->process,
                                       found - 1,
                                       end - 1,
                                       ITTG_FRAME_NEXT,
                                       writer,
                                       .is_repeated = true};
        g_array_append_val(loader->loose_edges, edge);
    }
}

ITTG_DEFINE_ORDER(compare_signs, struct ittg_alive_record, ITTG_BY(pid) ?: ITTG_BY(pid_namespace) ?: -ITTG_BY(ns))

void ittg_load_lifetimes(struct ittg_loader *loader)
{
    ittg_bulk_sort(loader->signs_of_life, compare_signs);
    const struct ittg_alive_record *signs = (void *)loader->signs_of_life->data;

    for (guint i = 0; i < loader->writers->len; i++) {
        struct ittg_writer *writer = &g_array_index(loader->writers, struct ittg_writer, i);
        struct ittg_alive_record latest = {UINT64_MAX, writer->pid, writer->pid_namespace};
        size_t at = ittg_lower_bound(signs, loader->signs_of_life->len, sizeof(*signs), &latest,
                                     compare_signs);
        if (!writer->ended && at < loader->signs_of_life->len && signs[at].pid == writer->pid &&
            signs[at].pid_namespace == writer->pid_namespace)
            writer->last_ns = MAX(writer->last_ns, ittg_stored_ns(signs[at].ns));
    }
}

/* ---- One series ---- */

/* What follows a series' last finished frame. */
struct silence {
    const struct ittg_loose_edge *edge; /* NULL if that frame was reported after the fact. */
    const struct ittg_writer *writer;
    uint32_t thread;
    int64_t begin_ns;
};

static int compare_owners(const struct ittg_loose_edge *a, const struct ittg_loose_edge *b)
{
    return ITTG_BY(process) ?: ITTG_BY(series);
}

ITTG_DEFINE_ORDER(compare_edges, struct ittg_loose_edge, compare_owners(a, b) ?: ITTG_BY(ns))

static const struct ittg_loose_edge *first_edge_from(const struct ittg_loader *loader,
                                                     uint32_t process, uint32_t series, int64_t ns)
{
    const struct ittg_loose_edge *all = (void *)loader->loose_edges->data;
    struct ittg_loose_edge key = {.ns = ns, .process = process, .series = series};

    return all ? all + ittg_lower_bound(all, loader->loose_edges->len, sizeof(key), &key,
                                        compare_edges)
               : NULL;
}

static const struct ittg_frame *last_frame(const struct ittg_series *series)
{
    return &series->frames[series->frame_count - 1];
}

static const struct ittg_writer *last_writer_of(const struct ittg_loader *loader, uint32_t process)
{
    const struct ittg_writer *all = (void *)loader->writers->data;
    return &all[ITTG_FIRST_AT_LEAST(all, loader->writers->len, process, process + 1) - 1];
}

/* Of frames that overlap, the oldest one that no finished frame has overtaken. */
static struct silence silence_after(const struct ittg_loader *loader,
                                    const struct ittg_series *series)
{
    const struct ittg_frame *last = series->frame_count ? last_frame(series) : NULL;
    struct silence silence = {NULL, last_writer_of(loader, series->process),
                              last ? last->thread : 0, last ? last->end_ns : 0};
    const struct ittg_loose_edge *end =
        first_edge_from(loader, series->process, series->name_index, INT64_MAX);

    for (const struct ittg_loose_edge *edge = first_edge_from(
             loader, series->process, series->name_index, last ? last->begin_ns : INT64_MIN);
         edge < end; edge++) {
        bool is_open = silence.edge && silence.edge->edge != ITTG_FRAME_END;
        if (edge->is_repeated ? edge->ns > silence.begin_ns + DEADLINE_ERROR_NS
                              : edge->edge < ITTG_FRAME_WINDOW_CLOSED && !is_open)
            silence = (struct silence){edge, edge->writer, edge->thread, edge->ns};
    }
    return silence;
}

/* Where a ring may have taken later edges, the header still tells when the last one was. */
static bool is_last_edge(const struct ittg_loader *loader, const struct silence *silence)
{
    const struct ittg_loose_edge *edge = silence->edge;

    /* An exit clears the header, but this one says that a frame was overdue. */
    if (edge &&
        (loader->reader.header.ring_slot_size
             ? silence->writer->was_interrupted && (edge->ends_its_stream || edge->is_repeated)
             : edge->ends_its_stream))
        return true;
    for (size_t i = 0; i < ITTG_DEADLINE_SLOTS; i++) {
        int64_t ns =
            ittg_stored_ns(ittg_frame_deadline_begin_ns(loader->reader.header.frames_due_ns[i]));
        if (llabs(ns - silence->begin_ns) < DEADLINE_ERROR_NS)
            return true;
    }
    return false;
}

/* When the series' window closed. For one that has none, when its process closed the last. */
static int64_t closed_ns(const struct ittg_loader *loader, const struct ittg_series *series,
                         int64_t since_ns)
{
    const struct ittg_loose_edge *end = first_edge_from(loader, series->process + 1, 0, INT64_MIN);
    int64_t ns = INT64_MIN;

    for (const struct ittg_loose_edge *edge =
             first_edge_from(loader, series->process, 0, INT64_MIN);
         edge < end; edge++) {
        bool is_last = edge + 1 == end || compare_owners(edge, edge + 1) != 0;
        if (!is_last || (series->presented && edge->series != series->name_index))
            continue;
        if (edge->edge == ITTG_FRAME_WINDOW_CLOSED)
            ns = MAX(ns, edge->ns);
        else if (edge->edge != ITTG_FRAME_BEGIN &&
                 loader->timeline->names[edge->series].flags & ITTG_NAME_PRESENTED)
            return INT64_MAX;
    }
    return ns > since_ns - LEAST_FREEZE_NS ? ns : INT64_MAX;
}

/* Until when the program was frozen, or ITTG_NO_TIME. One that winds up by itself was not, unless
 * it had to be told to. */
static int64_t frozen_until_ns(const struct ittg_loader *loader, const struct ittg_series *series,
                               const struct silence *silence)
{
    const struct ittg_file_header *header = &loader->reader.header;
    const struct ittg_writer *writer = silence->writer;
    int64_t asked_ns = ittg_stored_ns(header->stop_asked_ns);
    int64_t window_ns = closed_ns(loader, series, silence->begin_ns);
    bool has_exited = writer->ended ||
                      (header->exit_kind == ITTG_EXIT_STATUS && header->program_pid == writer->pid);

    if (writer->was_interrupted || (!has_exited && window_ns == INT64_MAX))
        return writer->last_ns;
    return asked_ns && asked_ns <= window_ns ? MIN(asked_ns, writer->last_ns) : ITTG_NO_TIME;
}

static int64_t usual_ns(const struct ittg_series *series)
{
    int64_t lengths_ns[USUAL_OF] = {0};
    size_t count = MIN(series->frame_count - series->starts_up, USUAL_OF);

    for (size_t i = 0; i < count; i++)
        lengths_ns[i] = (last_frame(series) - i)->end_ns - (last_frame(series) - i)->begin_ns;
    qsort(lengths_ns, count, sizeof(*lengths_ns), ittg_compare_times);
    return lengths_ns[count / 2];
}

/* It is `unfinished` only if it is a freeze, as far as its own series tells. */
static struct ittg_frame frame_after(const struct ittg_loader *loader,
                                     const struct ittg_series *series,
                                     const struct silence *silence)
{
    const struct ittg_file_header *header = &loader->reader.header;
    int64_t resumed_ns = ittg_stored_ns(header->resumed_ns);
    struct ittg_frame frame =
        ittg_load_unmeasured_frame(MAX(silence->begin_ns, resumed_ns),
                                   frozen_until_ns(loader, series, silence), silence->thread);

    frame.follows_gap = series->frame_count && (resumed_ns > last_frame(series)->end_ns ||
                                                (silence->edge && silence->edge->is_repeated));
    if (ittg_control_is_paused(header->control))
        frame.end_ns = MIN(frame.end_ns, ittg_stored_ns(header->paused_ns));
    frame.unfinished =
        frame.end_ns >= frame.begin_ns + MAX(LEAST_FREEZE_NS, 2 * usual_ns(series)) &&
        is_last_edge(loader, silence);
    return frame;
}

/* ---- Series against each other ---- */

/* Whether the program has only turned from one series to another, as a launcher does. */
static bool gave_way_to(const struct ittg_timeline *timeline, const struct ittg_series *quiet,
                        int64_t since_ns, const struct ittg_series *other)
{
    bool began_since = other->frames->end_ns > since_ns;

    if (other == quiet ||
        !(began_since || last_frame(other)->end_ns > since_ns + LEAST_FREEZE_NS / 2))
        return false;
    if (other == timeline->series)
        return true;
    if (other->process != quiet->process)
        return other->frames->end_ns > quiet->frames->end_ns &&
               (other->presented || !quiet->presented);
    return other->presented == quiet->presented && (other->presented || began_since);
}

static void add_frame(struct ittg_series *series, const struct silence *silence,
                      struct ittg_frame frame)
{
    series->frames = g_renew(struct ittg_frame, series->frames, series->frame_count + 1);
    series->frames[series->frame_count++] = frame;
    series->froze_between_frames = !silence->edge || silence->edge->edge == ITTG_FRAME_END;
}

static void judge_series(struct ittg_loader *loader)
{
    struct ittg_timeline *timeline = loader->timeline;
    uint32_t count = MIN(timeline->series_count, MOST_JUDGED);
    struct silence silences[MOST_JUDGED];
    struct ittg_frame frames[MOST_JUDGED];

    for (uint32_t i = 0; i < count; i++) {
        silences[i] = silence_after(loader, &timeline->series[i]);
        frames[i] = frame_after(loader, &timeline->series[i], &silences[i]);
        for (uint32_t other = 0; frames[i].unfinished && other < count; other++)
            frames[i].unfinished = !gave_way_to(timeline, &timeline->series[i],
                                                silences[i].begin_ns, &timeline->series[other]);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (frames[i].unfinished)
            add_frame(&timeline->series[i], &silences[i], frames[i]);
    }
}

/* A program that never presents may just be drawing off the screen, and then it goes on submitting.
 */
static void judge_first_frame(struct ittg_loader *loader)
{
    struct ittg_timeline *timeline = loader->timeline;
    const struct ittg_loose_edge *all = (void *)loader->loose_edges->data, *last = NULL;

    for (const struct ittg_loose_edge *edge = all; all && edge < all + loader->loose_edges->len;
         edge++) {
        if ((edge->edge == ITTG_FRAME_BEGIN || edge->edge == ITTG_FRAME_NEXT) &&
            (!last || edge->ns > last->ns))
            last = edge;
    }
    if (!last)
        return;

    struct ittg_series series = ittg_load_empty_series(timeline, last->process, last->series);
    struct silence silence = {last, last->writer, last->thread, last->ns};
    struct ittg_frame frame = frame_after(loader, &series, &silence);
    if (!frame.unfinished || (!series.both_ends_marked && !loader->reader.header.frames &&
                              ittg_timeline_find_submit(timeline, frame.end_ns - LEAST_FREEZE_NS) <
                                  timeline->submit_count))
        return;
    add_frame(&series, &silence, frame);
    timeline->series = g_renew(struct ittg_series, timeline->series, 1);
    timeline->series[timeline->series_count++] = series;
}

/* ---- Where the threads were ---- */

static void add_wait(struct ittg_sampled_thread *thread, struct ittg_recorded_wait wait)
{
    size_t at = ITTG_FIRST_AT_LEAST(thread->waits, thread->wait_count, begin_ns, wait.begin_ns);

    thread->waits = g_renew(struct ittg_recorded_wait, thread->waits, thread->wait_count + 1);
    memmove(thread->waits + at + 1, thread->waits + at, (thread->wait_count++ - at) * sizeof(wait));
    thread->waits[at] = wait;
}

/* Keeps those of each process's last census, if that was in the freeze. */
static void keep_glimpses(const struct ittg_timeline *timeline)
{
    const struct ittg_series *frozen = ittg_timeline_frozen_series(timeline);
    struct ittg_sampled_thread *threads = timeline->profile->threads;
    int64_t *census_ns = g_new0(int64_t, timeline->process_count);

    for (uint32_t i = 0; i < timeline->profile->thread_count; i++)
        census_ns[threads[i].process] =
            MAX(census_ns[threads[i].process], threads[i].glimpse.end_ns);
    for (uint32_t i = 0; i < timeline->profile->thread_count; i++) {
        struct ittg_recorded_wait *glimpse = &threads[i].glimpse;
        if (!frozen || !glimpse->end_ns || glimpse->end_ns < census_ns[threads[i].process] ||
            glimpse->end_ns < last_frame(frozen)->begin_ns) {
            *glimpse = (struct ittg_recorded_wait){0};
        } else if (glimpse->flags & ITTG_WAIT_UNFINISHED) {
            /* One that had only just begun says nothing of the time since. */
            if (glimpse->begin_ns < glimpse->end_ns)
                glimpse->end_ns = MAX(glimpse->end_ns, last_frame(frozen)->end_ns);
            add_wait(&threads[i], *glimpse);
        }
    }
    g_free(census_ns);
}

void ittg_load_freezes(struct ittg_loader *loader)
{
    const struct ittg_reader *reader = &loader->reader;

    /* Otherwise the end of the frame may be among what the file lacks. */
    if (!reader->damage && !reader->cut && reader->header.stop_reason == ITTG_STOP_NONE &&
        loader->loose_edges->len + loader->timeline->series_count) {
        ittg_bulk_sort(loader->loose_edges, compare_edges);
        (loader->timeline->series_count ? judge_series : judge_first_frame)(loader);
    }
    keep_glimpses(loader->timeline);
}
