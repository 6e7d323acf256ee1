/*
 * What the panels are made of. Drawing a thing also notes where it is, so that a later click or a
 * turn of the wheel finds it, and no layout is kept twice.
 */
#ifndef ITTG_VIEWER_PANELS_UI_H
#define ITTG_VIEWER_PANELS_UI_H

#include "viewer/canvas.h"
#include "viewer/navigate.h"
#include "viewer/panels/job.h"

#define ITTG_ROW_HEIGHT 20.0
#define ITTG_CELL_PADDING 8.0

#define ITTG_COLOUR_ACCENT ITTG_COLOUR_THREAD_LINK
#define ITTG_COLOUR_HOVERED 0xffffff14u
#define ITTG_COLOUR_CHOSEN 0x8fd0ff2cu
#define ITTG_COLOUR_STRIPE 0xffffff05u

/* A scrolling area. A zeroed one is at its top left. */
struct ittg_ui_scroll {
    double x, y;
    struct ittg_box box;  /* This and the size are from when it was last drawn. */
    double width, height; /* The size of its contents. */
};

struct ittg_ui {
    struct ittg_view *view;
    struct ittg_selection selection; /* The dragged range, or everything. */
    struct ittg_job_pool *pool;
    struct ittg_job *pending_jump; /* Its data starts with a struct ittg_destination. */
    bool jump_failed;              /* The last jump found nothing, and no input has come since. */

    struct ittg_canvas *canvas; /* NULL except while drawing. */
    struct ittg_box clip;
    GString *title; /* What was drawn, in words, for the window's title. */
    GArray *zones;
    double pointer_x, pointer_y;

    struct ittg_ui_scroll *dragged; /* The area whose scrollbar is being dragged, or NULL. */
    bool dragged_across;
};

/* The picture may have been a little out of date, so `argument` must be checked. */
typedef void ittg_ui_action(struct ittg_ui *ui, void *state, size_t argument);

struct ittg_ui_click {
    ittg_ui_action *action;
    void *state;
    size_t argument;
};

void ittg_ui_init(struct ittg_ui *ui, struct ittg_view *view, void (*wake)(void));
void ittg_ui_finish(struct ittg_ui *ui);

/* Forgets the last picture. `canvas` may be NULL if none follows. */
void ittg_ui_begin(struct ittg_ui *ui, struct ittg_canvas *canvas);

/* ---- Input ---- */

/* Returns whether the picture changes. */
bool ittg_ui_move(struct ittg_ui *ui, double x, double y);
void ittg_ui_press(struct ittg_ui *ui);

/* What scrolls under the pointer, or NULL. */
struct ittg_ui_scroll *ittg_ui_scroll_at_pointer(const struct ittg_ui *ui);
void ittg_ui_scroll_by(struct ittg_ui_scroll *scroll, double right, double down);
void ittg_ui_scroll_to_row(struct ittg_ui_scroll *scroll, size_t row);

/* Starts a job that finds a place in the tracks to go to, in place of any pending one. */
void ittg_ui_start_jump(struct ittg_ui *ui, const struct ittg_job_kind *kind, const void *data);

/* Makes the pending jump if its job is done by now. Returns whether it did. */
bool ittg_ui_finish_jump(struct ittg_ui *ui);

/* ---- Drawing ---- */

/* Makes a box clickable, above earlier ones. Returns whether the pointer is on it. */
bool ittg_ui_clickable(struct ittg_ui *ui, struct ittg_box box, struct ittg_ui_click click);

/* As ittg_ui_clickable, and draws the background of a row in a list. */
bool ittg_ui_row(struct ittg_ui *ui, struct ittg_box box, bool chosen, struct ittg_ui_click click);

/* What is drawn between these two is clipped to the box. They do not nest. The first returns where
 * the contents begin, and the width that is in sight. */
struct ittg_box ittg_ui_begin_scroll(struct ittg_ui *ui, struct ittg_ui_scroll *scroll,
                                     struct ittg_box box);
void ittg_ui_end_scroll(struct ittg_ui *ui, struct ittg_ui_scroll *scroll, double width,
                        double height);

/* A scrolling list, of which only the rows from `first` up to `end` are in sight. */
struct ittg_ui_list {
    struct ittg_ui_scroll *scroll;
    size_t count, first, end;
    struct ittg_box origin;
};

struct ittg_ui_list ittg_ui_begin_list(struct ittg_ui *ui, struct ittg_ui_scroll *scroll,
                                       struct ittg_box box, size_t count);
struct ittg_box ittg_ui_list_row(const struct ittg_ui_list *list, size_t row);
void ittg_ui_end_list(struct ittg_ui *ui, const struct ittg_ui_list *list, double width);

/* A list of choices at the left of `box`, below the tracks' names. Returns the rest of the box. */
struct ittg_box ittg_ui_sidebar(struct ittg_ui *ui, struct ittg_ui_scroll *scroll,
                                struct ittg_box box, const char *const *choices,
                                struct ittg_ui_click chosen);

/* The band of a list's headings, at the top of `box`, from which it is taken. */
struct ittg_box ittg_ui_headings(struct ittg_ui *ui, struct ittg_box *box);

/* Breaks valid UTF-8 into lines from the top of the box. Returns their height. */
double ittg_ui_paragraph(struct ittg_ui *ui, struct ittg_box box, struct ittg_style style,
                         const char *text);

/* Fills a box that has no contents. `detail` may be NULL. Both texts go into the title too. */
void ittg_ui_message(struct ittg_ui *ui, struct ittg_box box, const char *heading,
                     const char *detail);

/* The job's result; or NULL, and then the box says that it is being worked on. */
void *ittg_ui_await(struct ittg_ui *ui, struct ittg_box box, struct ittg_job *job);

enum ittg_ui_direction {
    ITTG_TO_RIGHT,
    ITTG_TO_DOWN,
    ITTG_TO_LEFT,
    ITTG_TO_UP,
};

/* Draws a small triangle in the middle of the box. */
void ittg_ui_triangle(struct ittg_ui *ui, struct ittg_box box, enum ittg_ui_direction direction,
                      uint32_t colour);

/* A name's colour at the left of a line. Returns the rest of the line. */
struct ittg_box ittg_ui_swatch(struct ittg_ui *ui, struct ittg_box line, uint32_t colour);

/* Adds " | label: value" to the title. */
void ittg_ui_title_append(struct ittg_ui *ui, const char *label, const char *value);

#endif
