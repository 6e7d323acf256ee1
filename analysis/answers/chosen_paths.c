#include "analysis/answers/chosen_paths.h"

#include "analysis/stats.h"

struct ittg_chosen_paths ittg_chosen_paths_new(const struct ittg_selection *selection)
{
    bool is_one = selection->frames.first == selection->frames.last;

    return (struct ittg_chosen_paths){
        .frame.end_ns = INT64_MIN,
        .start = is_one ? ITTG_WALK_FROM_OWN_END : ITTG_WALK_FROM_LATER,
        .selection = selection,
        .next = ittg_stats_first_frame(selection),
    };
}

bool ittg_chosen_paths_next(struct ittg_chosen_paths *paths)
{
    int64_t covered_ns = paths->frame.end_ns;

    while (paths->next <= ittg_stats_last_frame(paths->selection)) {
        struct ittg_frame frame = paths->selection->series->frames[paths->next++];
        frame.begin_ns = MAX(frame.begin_ns, covered_ns);
        if (frame.begin_ns < frame.end_ns) {
            paths->frame = frame;
            return true;
        }
    }
    return false;
}
