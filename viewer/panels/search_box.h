/* The search box in the panel's bar. Matches are found and counted by jobs. */
#ifndef ITTG_VIEWER_PANELS_SEARCH_BOX_H
#define ITTG_VIEWER_PANELS_SEARCH_BOX_H

#include "analysis/inspect/search.h"
#include "viewer/panels/ui.h"

/* A zeroed one is closed. */
struct ittg_search_box {
    GString *text; /* NULL while it is closed. */
    bool typing;
    bool *names; /* By name, whether it matches. The view borrows this. */
    struct ittg_box box;

    struct ittg_job *job;
    struct ittg_search_result matches; /* From the last job. */
    bool counted;
    int steps; /* Steps that were asked for and have not begun; negative for backwards. */
};

void ittg_search_box_close(struct ittg_ui *ui, struct ittg_search_box *search);

/* Gives the keys back, and keeps the search if there is one. */
void ittg_search_box_leave(struct ittg_ui *ui, struct ittg_search_box *search);

/* Call it after the text or the timeline has changed. */
void ittg_search_box_restart(struct ittg_ui *ui, struct ittg_search_box *search);

/* Takes what has been found by now. Returns whether that moved the view. */
bool ittg_search_box_advance(struct ittg_ui *ui, struct ittg_search_box *search);

/* Both return whether they used it. */
bool ittg_search_box_key(struct ittg_ui *ui, struct ittg_search_box *search, int key,
                         int modifiers);
bool ittg_search_box_character(struct ittg_ui *ui, struct ittg_search_box *search,
                               gunichar character);

void ittg_search_box_draw(struct ittg_ui *ui, struct ittg_search_box *search, struct ittg_box box);

#endif
