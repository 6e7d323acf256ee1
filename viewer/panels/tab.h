/* One of the panel's tabs. Each has a file, and is listed in panels.c. */
#ifndef ITTG_VIEWER_PANELS_TAB_H
#define ITTG_VIEWER_PANELS_TAB_H

#include "viewer/panels/ui.h"

struct ittg_tab {
    const char *name;
    size_t state_size; /* Its state starts as zeros. */

    /* Starts whatever work the picture needs. */
    void (*draw)(struct ittg_ui *ui, void *state, struct ittg_box box);

    /* Drops what was worked out, as the range or the timeline has changed or the window closes. */
    void (*forget)(void *state);

    /* Each may be NULL. Tab steps through its choices; Backspace goes back; `finish` comes last. */
    void (*step)(struct ittg_ui *ui, void *state, int direction);
    void (*back)(struct ittg_ui *ui, void *state);
    void (*finish)(void *state);
};

extern const struct ittg_tab ittg_selection_tab, ittg_tables_tab, ittg_bottom_up_tab,
    ittg_flame_tab, ittg_causal_tab;

/* The choice after or before `index`, going round. */
static inline size_t ittg_tab_next_choice(size_t index, int direction, size_t count)
{
    return (index + (direction > 0 ? 1 : count - 1)) % count;
}

#endif
