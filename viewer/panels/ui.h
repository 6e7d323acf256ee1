/*
 * What the panels are made of. Drawing a thing also notes where it is, so that a later click or a
 * turn of the wheel finds it, and no layout is kept twice.
 */
#ifndef ITTG_VIEWER_PANELS_UI_H
#define ITTG_VIEWER_PANELS_UI_H

#include "analysis/inspect/row_subject.h"
#include "viewer/draw.h"
#include "viewer/panels/job.h"

#define ITTG_ROW_HEIGHT 20.0
#define ITTG_CELL_PADDING 8.0

#define ITTG_COLOUR_ACCENT ITTG_COLOUR_THREAD_LINK
#define ITTG_COLOUR_HOVERED 0xffffff14u
#define ITTG_COLOUR_CHOSEN 0x8fd0ff2cu
#define ITTG_COLOUR_STRIPE 0xffffff05u

/* Zeroed, it is at the top left. */
struct ittg_scroll {
    double x, y;
    struct ittg_box box;  /* These are from when it was last drawn. */
    double width, height; /* Of its contents. */
};

struct ittg_ui {
    struct ittg_view *view;
    struct ittg_selection selection; /* The dragged range, or everything. */
    struct ittg_workers *workers;
    struct ittg_job *journey; /* Its data starts with the struct ittg_row_subject to go to. */
    bool nowhere;             /* The last one found nothing, and no input has come since. */

    struct ittg_canvas *canvas; /* While drawing. */
    struct ittg_box clip;
    GString *title; /* What was drawn, in words. */
    GArray *zones;
    double pointer_x, pointer_y;

    struct ittg_scroll *dragged; /* By a handle. */
    bool dragged_across;
};

/* The picture may have been a little out of date, so `argument` must be checked. */
typedef void ittg_action(struct ittg_ui *ui, void *state, size_t argument);

struct ittg_click {
    ittg_action *action;
    void *state;
    size_t argument;
};

void ittg_ui_init(struct ittg_ui *ui, struct ittg_view *view);
void ittg_ui_finish(struct ittg_ui *ui);

/* Forgets the last picture. `canvas` may be NULL if none follows. */
void ittg_ui_begin(struct ittg_ui *ui, struct ittg_canvas *canvas);

/* ---- Input ---- */

/* Returns whether the picture changes. */
bool ittg_ui_move(struct ittg_ui *ui, double x, double y);
void ittg_ui_press(struct ittg_ui *ui);

/* What scrolls under the pointer, or NULL. */
struct ittg_scroll *ittg_ui_scroll_at_pointer(const struct ittg_ui *ui);
void ittg_scroll_by(struct ittg_scroll *scroll, double right, double down);
void ittg_scroll_to_row(struct ittg_scroll *scroll, size_t row);

/* What to select for it. */
struct ittg_target ittg_instance_target(const struct ittg_instance *instance);

static inline bool ittg_same_target(struct ittg_target a, struct ittg_target b)
{
    return a.kind == b.kind && a.track == b.track && a.lane == b.lane && a.index == b.index;
}

/* Starts a journey, in place of any other. */
void ittg_ui_travel(struct ittg_ui *ui, const struct ittg_job_kind *kind, const void *data);

/* Ends the journey if its end is known by now. Returns whether it did. */
bool ittg_ui_arrive(struct ittg_ui *ui);

/* ---- Drawing ---- */

/* Returns whether the pointer is on it. Later ones lie on top. */
bool ittg_ui_clickable(struct ittg_ui *ui, struct ittg_box box, struct ittg_click click);

/* The same, with the background of a row in a list. */
bool ittg_ui_row(struct ittg_ui *ui, struct ittg_box box, bool chosen, struct ittg_click click);

/* What is drawn between these two is clipped to the box. They do not nest. The first returns where
 * the contents begin, and the width that is in sight. */
struct ittg_box ittg_ui_begin_scroll(struct ittg_ui *ui, struct ittg_scroll *scroll,
                                     struct ittg_box box);
void ittg_ui_end_scroll(struct ittg_ui *ui, struct ittg_scroll *scroll, double width,
                        double height);

/* As those, for a list of which only the rows from `first` up to `end` are in sight. */
struct ittg_list {
    struct ittg_scroll *scroll;
    size_t count, first, end;
    struct ittg_box origin;
};

struct ittg_list ittg_ui_begin_list(struct ittg_ui *ui, struct ittg_scroll *scroll,
                                    struct ittg_box box, size_t count);
struct ittg_box ittg_list_row(const struct ittg_list *list, size_t row);
void ittg_ui_end_list(struct ittg_ui *ui, const struct ittg_list *list, double width);

/* A list of choices at the left of `box`, below the tracks' names. Returns the rest of the box. */
struct ittg_box ittg_ui_sidebar(struct ittg_ui *ui, struct ittg_scroll *scroll, struct ittg_box box,
                                const char *const *choices, struct ittg_click chosen);

/* The band of a list's headings, at the top of `box`, from which it is taken. */
struct ittg_box ittg_ui_headings(struct ittg_ui *ui, struct ittg_box *box);

/* Breaks valid UTF-8 into lines from the top of the box. Returns their height. */
double ittg_ui_paragraph(struct ittg_ui *ui, struct ittg_box box, struct ittg_style style,
                         const char *text);

/* In place of contents. `detail` may be NULL. Both go into the title too. */
void ittg_ui_message(struct ittg_ui *ui, struct ittg_box box, const char *heading,
                     const char *detail);

/* The job's result; or NULL, and then the box says that it is being worked on. */
void *ittg_ui_await(struct ittg_ui *ui, struct ittg_box box, struct ittg_job *job);

enum ittg_direction {
    ITTG_TO_RIGHT,
    ITTG_TO_DOWN,
    ITTG_TO_LEFT,
    ITTG_TO_UP,
};

/* In the middle of the box. */
void ittg_ui_triangle(struct ittg_ui *ui, struct ittg_box box, enum ittg_direction direction,
                      uint32_t colour);

/* A name's colour at the left of a line. Returns the rest of the line. */
struct ittg_box ittg_ui_swatch(struct ittg_ui *ui, struct ittg_box line, uint32_t colour);

/* Adds " | label: value" to the title. */
void ittg_ui_tell(struct ittg_ui *ui, const char *label, const char *value);

/* Takes `width` from the left of a box, and returns that part. */
static inline struct ittg_box ittg_box_take(struct ittg_box *box, double width)
{
    struct ittg_box part = {box->x, box->y, width, box->height};
    *box = ittg_box_after(*box, width);
    return part;
}

static inline struct ittg_box ittg_box_take_right(struct ittg_box *box, double width)
{
    box->width -= width;
    return (struct ittg_box){ittg_right(*box), box->y, width, box->height};
}

static inline struct ittg_box ittg_box_take_top(struct ittg_box *box, double height)
{
    struct ittg_box part = {box->x, box->y, box->width, height};
    box->y += height;
    box->height -= height;
    return part;
}

#endif
