#include "viewer/panels/search_box.h"

#include "analysis/text.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <math.h>

#define MAX_CHARACTERS 200
#define BUTTON_WIDTH 20.0
#define MIN_WIDTH_FOR_HINT 100

struct search_job {
    const struct ittg_timeline *timeline;
    bool *names;
    struct ittg_name_instance from;
    int direction; /* Zero only to count. */
    struct ittg_search_result matches;
};

static void find_match(void *data)
{
    struct search_job *job = data;
    job->matches = ittg_search_next(job->timeline, job->names, job->from, job->direction < 0);
}

static void clear_job(void *data)
{
    g_free(((struct search_job *)data)->names);
}

/* A search starts from the selection while that is in sight, and else from the view's edge. */
static struct ittg_name_instance starting_point(const struct ittg_view *view, int direction)
{
    struct ittg_element element = view->selected;
    bool sampled = element.kind == ITTG_ELEMENT_STACK;
    struct ittg_place place = sampled
                                  ? (struct ittg_place){element.track, element.lane, element.index}
                                  : ittg_element_place(element);
    struct ittg_interval seen = ittg_view_visible(view);

    if (place.lane != ITTG_NO_INDEX) {
        struct ittg_interval time = ittg_view_time_of(view, element);
        if (time.end_ns >= seen.begin_ns && time.begin_ns <= seen.end_ns)
            return (struct ittg_name_instance){place, time.begin_ns, time.end_ns,
                                               .sampled = sampled};
    }
    return (struct ittg_name_instance){ITTG_NOWHERE,
                                       .begin_ns = direction < 0 ? seen.end_ns : seen.begin_ns};
}

static void start_job(struct ittg_ui *ui, struct ittg_search_box *search, int direction)
{
    static const struct ittg_job_kind kind = {sizeof(struct search_job), find_match, clear_job};
    const struct ittg_timeline *timeline = ui->view->timeline;

    search->job = ittg_job_start(
        ui->pool, &kind,
        &(struct search_job){timeline, g_memdup2(search->names, timeline->name_count),
                             starting_point(ui->view, direction), .direction = direction});
}

void ittg_search_box_restart(struct ittg_ui *ui, struct ittg_search_box *search)
{
    ittg_job_drop(&search->job);
    g_free(search->names);
    search->names = search->text ? ittg_search_names(ui->view->timeline, search->text->str) : NULL;
    search->counted = false;
    search->steps = 0;
    ui->view->matches = search->names;
    if (search->names)
        start_job(ui, search, 0);
}

void ittg_search_box_close(struct ittg_ui *ui, struct ittg_search_box *search)
{
    if (search->text)
        g_string_free(g_steal_pointer(&search->text), true);
    search->typing = false;
    ittg_search_box_restart(ui, search);
}

bool ittg_search_box_advance(struct ittg_ui *ui, struct ittg_search_box *search)
{
    bool moved = false;

    while (search->job || search->steps) {
        if (!search->job) {
            int direction = search->steps > 0 ? 1 : -1;
            search->steps -= direction;
            start_job(ui, search, direction);
        }
        const struct search_job *done = ittg_job_result(search->job);
        if (!done)
            break;
        search->matches = done->matches;
        search->counted = true;
        if (done->direction && done->matches.count) {
            ittg_navigate_to(ui->view, ittg_element_of_instance(&done->matches.found));
            moved = true;
        }
        ittg_job_drop(&search->job);
    }
    return moved;
}

/* ---- Input ---- */

static void step(struct ittg_ui *ui, void *state, size_t backwards)
{
    struct ittg_search_box *search = state;
    if (search->names)
        search->steps += backwards ? -1 : 1;
    ittg_search_box_advance(ui, search);
}

static void start_typing(struct ittg_ui *ui G_GNUC_UNUSED, void *state, size_t unused G_GNUC_UNUSED)
{
    struct ittg_search_box *search = state;
    search->text = search->text ?: g_string_new(NULL);
    search->typing = true;
}

static void close_box(struct ittg_ui *ui, void *state, size_t unused G_GNUC_UNUSED)
{
    ittg_search_box_close(ui, state);
}

static void type(GString *text, gunichar character)
{
    if (!g_unichar_iscntrl(character) && g_utf8_strlen(text->str, -1) < MAX_CHARACTERS)
        g_string_append_unichar(text, character);
}

static void paste(GString *text)
{
    g_autofree char *pasted = g_utf8_make_valid(glfwGetClipboardString(NULL) ?: "", -1);
    const char *at = g_strstrip(pasted);

    for (int i = 0; *at && i < MAX_CHARACTERS; i++, at = g_utf8_next_char(at))
        type(text, g_utf8_get_char(at));
}

/* Returns whether the key is one that edits. */
static bool edit(GString *text, int key, bool control)
{
    if (control && (key == GLFW_KEY_BACKSPACE || key == GLFW_KEY_U))
        g_string_truncate(text, 0);
    else if (key == GLFW_KEY_BACKSPACE && text->len)
        g_string_truncate(text, (size_t)(g_utf8_prev_char(text->str + text->len) - text->str));
    else if (control && key == GLFW_KEY_V)
        paste(text);
    else
        return key == GLFW_KEY_BACKSPACE;
    return true;
}

bool ittg_search_box_key(struct ittg_ui *ui, struct ittg_search_box *search, int key, int modifiers)
{
    if (key == GLFW_KEY_F && modifiers & GLFW_MOD_CONTROL)
        start_typing(ui, search, 0);
    else if (search->text && key == GLFW_KEY_ESCAPE)
        ittg_search_box_close(ui, search);
    else if (search->text &&
             (key == GLFW_KEY_ENTER || key == GLFW_KEY_KP_ENTER || key == GLFW_KEY_F3))
        step(ui, search, modifiers & GLFW_MOD_SHIFT);
    else if (search->typing && key == GLFW_KEY_TAB)
        ittg_search_box_leave(ui, search);
    else if (search->text && search->typing &&
             edit(search->text, key, modifiers & GLFW_MOD_CONTROL))
        ittg_search_box_restart(ui, search);
    else
        return false;
    return true;
}

void ittg_search_box_leave(struct ittg_ui *ui, struct ittg_search_box *search)
{
    search->typing = false;
    if (!search->names)
        ittg_search_box_close(ui, search);
}

bool ittg_search_box_character(struct ittg_ui *ui, struct ittg_search_box *search,
                               gunichar character)
{
    if (search->typing) {
        type(search->text, character);
        ittg_search_box_restart(ui, search);
    } else if (character == '/') {
        start_typing(ui, search, 0);
    } else if (search->names && (character == 'n' || character == 'N')) {
        step(ui, search, character == 'N');
    } else {
        return false;
    }
    return true;
}

/* ---- Drawing ---- */

static char *count_text(const struct ittg_view *view, const struct ittg_search_box *search)
{
    const struct ittg_search_result *matches = &search->matches;
    struct ittg_short_text count = ittg_format_count(matches->count);

    if (!search->names)
        return g_strdup("");
    if (!search->counted)
        return g_strdup("counting…");
    if (!matches->count)
        return g_strdup("no match");
    if (ittg_element_equal(view->selected, ittg_element_of_instance(&matches->found)))
        return g_strdup_printf("%s of %s", ittg_format_count(matches->number).text, count.text);
    return g_strdup_printf("%s %s", count.text, matches->count == 1 ? "match" : "matches");
}

static void draw_lens(struct ittg_canvas *canvas, struct ittg_box box, uint32_t colour)
{
    double x = box.x + box.width / 2 - 1, y = box.y + box.height / 2 - 1;

    cairo_arc(canvas->cr, x, y, 3.75, G_PI_4, G_PI_4 + 2 * G_PI);
    cairo_rel_line_to(canvas->cr, 3.5, 3.5);
    ittg_canvas_stroke(canvas, 1.4, colour);
}

/* A long text shows its end, where the typing is. */
static void draw_text(struct ittg_canvas *canvas, const struct ittg_search_box *search,
                      struct ittg_box box)
{
    double width = ittg_text_line_width(ITTG_FONT_NORMAL, search->text->str);
    struct ittg_box text = {fmin(box.x, ittg_box_right(box) - width - 4), box.y, width + 20,
                            box.height};

    ittg_canvas_push_clip(canvas, box);
    ittg_canvas_text(canvas, text, ITTG_STYLE(NORMAL, TEXT), search->text->str);
    if (search->typing)
        ittg_canvas_fill(canvas,
                         (struct ittg_box){text.x + width + 1, box.y + 4, 1, box.height - 8},
                         ITTG_COLOUR_TEXT);
    ittg_canvas_pop_clip(canvas);
}

void ittg_search_box_draw(struct ittg_ui *ui, struct ittg_search_box *search, struct ittg_box box)
{
    struct ittg_canvas *canvas = ui->canvas;
    bool hovered = ittg_ui_clickable(ui, box, (struct ittg_ui_click){start_typing, search, 0});

    search->box = box;
    ittg_canvas_fill_rounded(canvas, box, 4,
                             search->typing ? ITTG_COLOUR_ACCENT
                             : hovered      ? ITTG_COLOUR_OUTLINE
                                            : ITTG_COLOUR_RULE);
    ittg_canvas_fill_rounded(canvas, ittg_box_inset(box, 1, 1), 3, ITTG_COLOUR_BACKGROUND);
    draw_lens(canvas, ittg_box_take(&box, 24), ITTG_COLOUR_DIM_TEXT);
    if (!search->text) {
        if (box.width >= MIN_WIDTH_FOR_HINT)
            ittg_canvas_text(canvas, box, ITTG_STYLE(NORMAL, DIM_TEXT), "Press / to search");
        return;
    }

    struct ittg_box button = ittg_box_take_right(&box, BUTTON_WIDTH);
    ittg_ui_row(ui, button, false, (struct ittg_ui_click){close_box, search, 0});
    ittg_canvas_text(canvas, ittg_box_after(button, 4), ITTG_STYLE(NORMAL, DIM_TEXT), "×");
    for (size_t backwards = 0; backwards < 2; backwards++) {
        button = ittg_box_take_right(&box, BUTTON_WIDTH);
        ittg_ui_row(ui, button, false, (struct ittg_ui_click){step, search, backwards});
        ittg_ui_triangle(ui, button, backwards ? ITTG_TO_LEFT : ITTG_TO_RIGHT,
                         ITTG_COLOUR_DIM_TEXT);
    }

    g_autofree char *count = count_text(ui->view, search);
    bool none = search->counted && !search->matches.count;
    box.width -= 4;
    box.width -= 6 + ittg_canvas_text(canvas, box,
                                      none ? ITTG_RIGHT_STYLE(SMALL, WARNING)
                                           : ITTG_RIGHT_STYLE(SMALL, DIM_TEXT),
                                      count);
    draw_text(canvas, search, box);
    ittg_ui_title_append(ui, search->typing ? "Typing" : "Search", search->text->str);
    ittg_ui_title_append(ui, "Matches", count);
}
