#include "viewer/layout.h"

#include <math.h>

#define TITLE_HEIGHT 38
#define STRIP_HEIGHT 92
#define EMPTY_STRIP_HEIGHT 36
#define RULER_HEIGHT 24
#define HEADING_HEIGHT 28
#define TRACK_PADDING 7
#define QUEUE_HEADROOM 14 /* For the arrows that end on it. */

/* Queues come straight after the threads that feed them: arrows stay short, and the GPU stays on
 * the first screen however many threads there are. */
enum rank {
    RANK_SUBMITTER,
    RANK_QUEUE,
    RANK_OTHER,
    RANK_COUNT,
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
    return ittg_lane_offset(track, MAX(track->lane_count, least)) + TRACK_PADDING;
}

static void add_row(struct ittg_layout *layout, uint32_t process, uint32_t track, double height)
{
    layout->rows[layout->row_count++] =
        (struct ittg_row){layout->rows_height, height, process, track};
    layout->rows_height += height;
}

static uint8_t *rank_tracks(const struct ittg_timeline *timeline)
{
    uint8_t *ranks = g_new(uint8_t, timeline->track_count);
    for (uint32_t i = 0; i < timeline->track_count; i++)
        ranks[i] = timeline->tracks[i].kind == ITTG_TRACK_GPU_QUEUE ? RANK_QUEUE : RANK_OTHER;
    for (uint32_t i = 0; i < timeline->submit_count; i++)
        ranks[timeline->submits[i].thread] = RANK_SUBMITTER;
    return ranks;
}

void ittg_layout_init(struct ittg_layout *layout, const struct ittg_timeline *timeline)
{
    *layout = (struct ittg_layout){
        .rows = g_new(struct ittg_row, (size_t)timeline->process_count + timeline->track_count),
        .row_of_track = g_new(size_t, timeline->track_count),
    };
    g_autofree uint8_t *ranks = rank_tracks(timeline);

    for (uint32_t first = 0, end = 0; first < timeline->track_count; first = end) {
        uint32_t process = timeline->tracks[first].process;
        while (end < timeline->track_count && timeline->tracks[end].process == process)
            end++;

        add_row(layout, process, ITTG_NO_INDEX, HEADING_HEIGHT);
        for (int rank = 0; rank < RANK_COUNT; rank++) {
            for (uint32_t track = first; track < end; track++) {
                if (ranks[track] != rank)
                    continue;
                layout->row_of_track[track] = layout->row_count;
                add_row(layout, process, track, track_height(&timeline->tracks[track]));
            }
        }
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
    layout->tracks = below(layout->frames, MAX(height - ittg_bottom(layout->frames), 1));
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
