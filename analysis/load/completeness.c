/* Whether a capture is complete, and the sentences that tell the user why not. */
#include "analysis/load/steps.h"
#include "capture/run_file.h"

#include <inttypes.h>

static bool check_file(struct ittg_loader *loader)
{
    const struct ittg_reader *reader = &loader->reader;

    if (reader->damage && reader->damage_offset)
        ittg_loader_warn(loader, "The file is damaged: at byte %" PRIu64 ", %s. The rest is shown.",
                         reader->damage_offset, reader->damage);
    else if (reader->damage)
        ittg_loader_warn(loader, "The file is damaged: %s. The rest is shown.", reader->damage);
    if (reader->cut)
        ittg_loader_warn(loader,
                         "The file is cut off at byte %" PRIu64 ". What came before is shown.",
                         reader->file_size);
    return !reader->damage && !reader->cut;
}

static bool check_stop(struct ittg_loader *loader)
{
    const struct ittg_file_header *header = &loader->reader.header;

    if (header->stop_reason == ITTG_STOP_SIZE_LIMIT) {
        g_autofree char *limit = g_format_size_full(header->size_limit, G_FORMAT_SIZE_IEC_UNITS);
        ittg_loader_warn(loader, "Recording stopped early, at the size limit of %s.", limit);
    } else if (header->stop_reason != ITTG_STOP_NONE) {
        ittg_loader_warn(loader, "Recording stopped early, on an error: %s.",
                         ittg_run_file_error_text((int)header->stop_errno));
    }
    return header->stop_reason == ITTG_STOP_NONE;
}

static bool check_exit(struct ittg_loader *loader)
{
    const struct ittg_file_header *header = &loader->reader.header;

    switch (header->exit_kind) {
    case ITTG_EXIT_STATUS:
        return true;
    case ITTG_EXIT_NOT_STARTED:
        ittg_loader_warn(loader, "The program could not be started: %s.",
                         g_strerror((int)header->exit_code));
        return true;
    case ITTG_EXIT_SIGNAL:
        ittg_loader_warn(loader, "The program was ended by signal %u (%s).", header->exit_code,
                         g_strsignal((int)header->exit_code));
        return false;
    default:
        ittg_loader_warn(loader, "The program is still running, or `itt-trace record` was killed.");
        return false;
    }
}

static bool check_observation(struct ittg_loader *loader)
{
    const struct ittg_timeline *timeline = loader->timeline;
    uint64_t until_ns = loader->reader.header.observed_until_ns;

    for (uint32_t s = 0; until_ns && s < timeline->series_count; s++) {
        const struct ittg_series *series = &timeline->series[s];
        if ((uint64_t)series->frames[series->frame_count - 1].begin_ns > until_ns) {
            ittg_loader_warn(loader, "A process drew on after `itt-trace record` had left, so its "
                                     "last frames have no samples or waits.");
            return false;
        }
    }
    return true;
}

/* A note names them, if the file had room for one. */
static bool check_absences(struct ittg_loader *loader)
{
    if (loader->reader.header.lacks_processes)
        ittg_loader_warn(loader, "A process of the run could not write to this capture.");
    return !loader->reader.header.lacks_processes;
}

static bool check_end_marks(struct ittg_loader *loader)
{
    const struct ittg_writer *first = NULL;
    guint count = 0;

    for (guint i = loader->writers->len; i-- > 0;) {
        const struct ittg_writer *writer = &g_array_index(loader->writers, struct ittg_writer, i);
        if (!writer->ended && !writer->observes) {
            first = writer;
            count++;
        }
    }
    if (first) {
        g_autofree char *others = count > 1 ? g_strdup_printf(" and %u more", count - 1) : NULL;
        ittg_loader_warn(
            loader, "%s (pid %u)%s left no end mark: still running, killed, or left through _exit.",
            first->program ?: "A process", first->pid, others ?: "");
    }
    return !first;
}

static void check_losses(struct ittg_loader *loader)
{
    struct ittg_timeline *timeline = loader->timeline;

    for (size_t i = 0; i < ITTG_LOSS_COUNTERS; i++) {
        uint64_t room = INT64_MAX - timeline->lost_events;
        timeline->lost_events += MIN(loader->reader.header.lost[i].events, room);
    }
    if (timeline->lost_events)
        ittg_loader_warn(loader, "Events that the recorder had to drop: %" PRIu64 ".",
                         timeline->lost_events);
    if (loader->unmatched_ends)
        ittg_loader_warn(loader, "Ends ignored because their begin was not recorded: %" PRIu64 ".",
                         loader->unmatched_ends);
    if (loader->cut_spans)
        ittg_loader_warn(loader, "Spans cut by a pause, which count as open: %" PRIu64 ".",
                         loader->cut_spans);
    if (loader->definitions_missing && !timeline->live)
        ittg_loader_warn(loader,
                         "Some names are not in the file, and show as " ITTG_UNKNOWN_TEXT ".");
}

static void check_ring(struct ittg_loader *loader)
{
    const struct ittg_reader *reader = &loader->reader;

    for (size_t i = 0; i < reader->chunk_count; i++) {
        if (reader->chunks[i].header.generation) {
            ittg_loader_warn(loader, "The ring has wrapped, so older events are gone.");
            break;
        }
    }
}

void ittg_load_completeness(struct ittg_loader *loader)
{
    struct ittg_timeline *timeline = loader->timeline;
    const struct ittg_reader *reader = &loader->reader;
    GPtrArray *notes = loader->warnings;

    /* Why the capture is not complete goes first. */
    loader->warnings = g_ptr_array_new();
    timeline->damaged = reader->damage != NULL;
    timeline->complete = check_file(loader);
    timeline->complete &= check_stop(loader);
    timeline->complete &= check_absences(loader);
    timeline->complete &= !timeline->live;
    bool supervised = reader->header.flags & ITTG_FILE_SUPERVISED;
    if (supervised && !timeline->live)
        timeline->complete &= check_exit(loader) && check_observation(loader);
    /* In an incomplete file the marks were most likely lost with the rest. */
    if (timeline->complete && (!supervised || reader->held))
        timeline->complete = check_end_marks(loader);
    if (reader->header.control == ITTG_CONTROL_FINISHED && !reader->header.duration_ns)
        ittg_loader_warn(loader,
                         "A process ended the recording of the whole run, with __itt_detach.");
    if (!timeline->live)
        check_ring(loader);
    check_losses(loader);

    g_ptr_array_extend_and_steal(loader->warnings, notes);
    g_ptr_array_add(loader->warnings, NULL);
    timeline->warnings = (char **)g_ptr_array_free(g_steal_pointer(&loader->warnings), false);
}
