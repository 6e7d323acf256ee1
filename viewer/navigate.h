/* Selects elements of a view and brings them into sight, moving the view no more than it must. */
#ifndef ITTG_VIEWER_NAVIGATE_H
#define ITTG_VIEWER_NAVIGATE_H

#include "analysis/inspect/destination.h"
#include "viewer/view.h"

/* Changes the selection and its links, and moves nothing. */
void ittg_navigate_select(struct ittg_view *view, struct ittg_element element);

/* These select an element and bring it into sight. A whole track is only scrolled to. */
void ittg_navigate_to(struct ittg_view *view, struct ittg_element element);
void ittg_navigate_to_place(struct ittg_view *view, struct ittg_place place);
void ittg_navigate_to_destination(struct ittg_view *view, const struct ittg_destination *to);
void ittg_navigate_to_neighbour(struct ittg_view *view, bool forward);

/* These go to the far end of one of `links`, or to the selection's first cause or effect. */
void ittg_navigate_link(struct ittg_view *view, size_t link);
void ittg_navigate_first_link(struct ittg_view *view, bool forward);

/* A frame that is a hitch is explained, and its cause is selected. */
void ittg_navigate_to_frame(struct ittg_view *view, size_t frame);

/* These go to a hitch, or to the longest frame if there is none. The last is followed by the first.
 */
void ittg_navigate_to_worst_hitch(struct ittg_view *view);
void ittg_navigate_step_hitch(struct ittg_view *view, bool forward);

/* Shows the newest moment of a live capture with nothing selected, so that --follow keeps up. */
void ittg_navigate_to_newest(struct ittg_view *view);

/* Fills the view with the range, or else with the selection. */
void ittg_navigate_fit_selection(struct ittg_view *view);

/* Opens or closes the panel, and scrolls so that it does not cover the selection. */
void ittg_navigate_open_panel(struct ittg_view *view, bool open);

/* Makes the header explain a frame, or none for ITTG_NO_FRAME, and moves nothing. */
void ittg_navigate_explain(struct ittg_view *view, size_t frame);

/* Explains the worst hitch among some frames, if there is one, and scrolls to its cause. */
void ittg_navigate_explain_worst(struct ittg_view *view, struct ittg_frame_range frames);

#endif
