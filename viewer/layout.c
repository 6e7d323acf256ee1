#include "viewer/layout.h"

#include "analysis/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TITLE_HEIGHT 38
#define STRIP_HEIGHT 92
#define EMPTY_STRIP_HEIGHT 36
#define RULER_HEIGHT 24
#define HEADING_HEIGHT 28
#define TRACK_PADDING 7
#define MIN_TRACKS_HEIGHT 60
#define MIN_PANEL_HEIGHT 90
#define USUAL_PANEL_SHARE 0.32
#define QUEUE_HEADROOM 14 /* For the arrows that end on it. */

/* Queues come straight after the threads that feed them: arrows stay short, and the GPU stays on
 * the first screen however many threads there are. */
enum rank {
    RANK_SUBMITTER,
    RANK_QUEUE,
    RANK_THREAD,
    RANK_NAMED,
    RANK_COUNTER,
};

struct place {
    const struct ittg_track *track;
    const struct ittg_track *leader; /* Itself, or the thread that it goes below. */
    enum rank rank;
};

double ittg_lane_offset(const struct ittg_track *track, uint32_t lane)
{
    return TRACK_PADDING + (track->kind == ITTG_TRACK_GPU_QUEUE ? QUEUE_HEADROOM : 0) +
           ((double)lane + (track->instant_count > 0)) * ITTG_LANE_HEIGHT;
}

static double track_height(const struct ittg_track *track)
{
    /* A queue's name takes two lines. */
    uint32_t least = track->kind == ITTG_TRACK_GPU_QUEUE ? 2 : track->instant_count == 0;
    if (track->counter)
        least = ITTG_COUNTER_LANES;
    return ittg_lane_offset(track, MAX(track->lane_count, least)) + TRACK_PADDING;
}

static void add_row(struct ittg_layout *layout, uint32_t process, uint32_t track, double height)
{
    layout->rows[layout->row_count++] =
        (struct ittg_row){layout->rows_height, height, process, track};
    layout->rows_height += height;
}

/* Threads start in a different order in each run, so they go by name: "Worker 2", "Worker 10". */
static int compare_places(const void *left, const void *right)
{
    const struct place *a = left;
    const struct place *b = right;
    if (a->track->process != b->track->process)
        return ITTG_COMPARE(a->track->process, b->track->process);
    if (a->rank != b->rank)
        return ITTG_COMPARE(a->rank, b->rank);
    return strverscmp(a->track->name, b->track->name) ?: ITTG_COMPARE(a->leader, b->leader) ?: ITTG_COMPARE(a->track != a->leader, b->track != b->leader) ?: ITTG_COMPARE(a->track, b->track);
}

static enum rank rank_of(const struct ittg_track *track)
{
    if (track->kind == ITTG_TRACK_GPU_QUEUE)
        return RANK_QUEUE;
    if (track->kind == ITTG_TRACK_COUNTER)
        return RANK_COUNTER;
    return track->kind == ITTG_TRACK_THREAD ? RANK_THREAD : RANK_NAMED;
}

static struct place *order_tracks(const struct ittg_timeline *timeline)
{
    struct place *places = g_new(struct place, timeline->track_count);
    for (uint32_t i = 0; i < timeline->track_count; i++) {
        const struct ittg_track *track = &timeline->tracks[i];
        places[i] = (struct place){track, track, rank_of(track)};
    }
    for (uint32_t i = 0; i < timeline->submit_count; i++)
        places[timeline->submits[i].thread].rank = RANK_SUBMITTER;
    for (uint32_t i = 0; i < timeline->track_count; i++) {
        const struct ittg_track *track = &timeline->tracks[i];
        if (track->tid)
            places[i] =
                (struct place){track, places[track->thread].track, places[track->thread].rank};
    }
    if (timeline->track_count > 0)
        qsort(places, timeline->track_count, sizeof(*places), compare_places);
    return places;
}

void ittg_layout_init(struct ittg_layout *layout, const struct ittg_timeline *timeline)
{
    *layout = (struct ittg_layout){
        .rows = g_new(struct ittg_row, (size_t)timeline->process_count + timeline->track_count),
        .row_of_track = g_new(size_t, timeline->track_count),
        .panel_share = USUAL_PANEL_SHARE,
    };
    g_autofree struct place *places = order_tracks(timeline);

    for (uint32_t i = 0; i < timeline->track_count; i++) {
        const struct ittg_track *track = places[i].track;
        if (i == 0 || track->process != places[i - 1].track->process)
            add_row(layout, track->process, ITTG_NO_INDEX, HEADING_HEIGHT);
        uint32_t index = (uint32_t)(track - timeline->tracks);
        layout->row_of_track[index] = layout->row_count;
        add_row(layout, track->process, index, track_height(track));
    }
}

void ittg_layout_finish(struct ittg_layout *layout)
{
    g_free(layout->rows);
    g_free(layout->row_of_track);
}

static struct ittg_box below(struct ittg_box box, double height)
{
    return (struct ittg_box){box.x, ittg_bottom(box), box.width, height};
}

static double panel_height(const struct ittg_layout *layout)
{
    if (layout->panel_state != ITTG_PANEL_OPEN)
        return layout->panel_state == ITTG_PANEL_CLOSED ? ITTG_PANEL_BAR_HEIGHT : 0;
    double room = layout->window.height - ittg_bottom(layout->frames) - MIN_TRACKS_HEIGHT;
    return round(fmax(fmin(layout->panel_share * layout->window.height, room), MIN_PANEL_HEIGHT));
}

void ittg_layout_resize(struct ittg_layout *layout, double width, double height,
                        size_t notice_count, bool has_frames)
{
    double names_width = round(CLAMP(width * 0.15, 130, 220));

    layout->window = (struct ittg_box){0, 0, width, height};
    layout->title = (struct ittg_box){0, 0, width, TITLE_HEIGHT};
    layout->notices = below(layout->title, notice_count ? notice_count * ITTG_LINE_HEIGHT + 8 : 0);
    layout->strip = (struct ittg_box){names_width, ittg_bottom(layout->notices),
                                      MAX(width - names_width - ITTG_MARGIN, 1),
                                      has_frames ? STRIP_HEIGHT : EMPTY_STRIP_HEIGHT};
    layout->ruler = below(layout->strip, RULER_HEIGHT);
    layout->frames = below(layout->ruler, has_frames ? RULER_HEIGHT : 0);
    layout->panel =
        (struct ittg_box){0, height - panel_height(layout), width, panel_height(layout)};
    layout->tracks = below(layout->frames, MAX(layout->panel.y - ittg_bottom(layout->frames), 1));
    layout->scrollbar = (struct ittg_box){ittg_right(layout->tracks), layout->tracks.y, ITTG_MARGIN,
                                          layout->tracks.height};
}

size_t ittg_layout_row_at(const struct ittg_layout *layout, double top)
{
    size_t low = 0;
    size_t high = layout->row_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (layout->rows[middle].top + layout->rows[middle].height <= top)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
