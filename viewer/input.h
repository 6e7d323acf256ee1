/* What the pointer and the keys do to the view. Positions are in points; keys are GLFW's. The list
 * of keys that the user sees is in draw_overlays.c. */
#ifndef ITTG_VIEWER_INPUT_H
#define ITTG_VIEWER_INPUT_H

#include "viewer/view.h"

enum ittg_input_drag {
    ITTG_DRAG_NONE,
    ITTG_DRAG_TRACKS,
    ITTG_DRAG_RANGE,
    ITTG_DRAG_STRIP,
    ITTG_DRAG_SCROLLBAR,
    ITTG_DRAG_DIVIDER,
};

/* It starts zeroed but for `view`, which it borrows and which must have panels. */
struct ittg_input {
    struct ittg_view *view;
    bool pointer_inside;
    enum ittg_input_drag drag;
    bool moved; /* The pointer has moved too far since the press for a click. */
    double press_x, press_y;
    int64_t press_ns;
    double drag_grip; /* How far down the scrollbar's handle it is held. */
    bool quit;
};

/* Returns whether the panels look different for it. */
bool ittg_input_move(struct ittg_input *input, double x, double y);

/* With `measures`, a drag in the tracks marks a range, and does not move them. */
void ittg_input_press(struct ittg_input *input, bool measures);
void ittg_input_release(struct ittg_input *input);
void ittg_input_wheel(struct ittg_input *input, double right, double up, bool shift);
void ittg_input_character(struct ittg_input *input, gunichar character);
void ittg_input_key(struct ittg_input *input, int key, int modifiers);

/* The drag that a press would begin where the pointer is, or the one that is under way. */
enum ittg_input_drag ittg_input_drag_at_pointer(const struct ittg_input *input);

/* Finds what is under the pointer, after the pointer or the view has moved. */
void ittg_input_update_hover(struct ittg_input *input);

#endif
