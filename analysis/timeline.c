#include "analysis/timeline.h"

#include "analysis/code_map.h"
#include "analysis/experiments.h"
#include "analysis/profile.h"

void ittg_timeline_free(struct ittg_timeline *timeline)
{
    if (!timeline)
        return;
    for (uint32_t t = 0; t < timeline->track_count; t++) {
        struct ittg_track *track = &timeline->tracks[t];
        for (uint32_t i = 0; i < track->lane_count; i++) {
            g_free(track->lanes[i].spans);
            g_free(track->lanes[i].shares);
        }
        g_free(track->lanes);
        g_free(track->instants);
        g_free(track->times);
        if (track->counter) {
            ittg_packed_samples_clear(&track->counter->samples);
            g_free(track->counter->peaks);
            g_free(track->counter);
        }
    }
    for (uint32_t s = 0; s < timeline->series_count; s++)
        g_free(timeline->series[s].frames);
    g_free(timeline->names);
    g_free(timeline->processes);
    g_free(timeline->tracks);
    g_free(timeline->series);
    g_free(timeline->submits);
    g_free(timeline->arguments);
    g_free(timeline->links);
    g_free(timeline->sync_objects);
    g_free(timeline->waits);
    g_free(timeline->gaps);
    ittg_profile_free(timeline->profile);
    ittg_experiments_free(timeline->experiments);
    ittg_code_map_free(timeline->code);
    g_strfreev(timeline->warnings);
    g_string_chunk_free(timeline->texts);
    g_free(timeline);
}
