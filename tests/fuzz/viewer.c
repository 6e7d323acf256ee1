/* A capture in the viewer, with no window, under a user who clicks and types at random. */
#include "analysis/load/load.h"
#include "analysis/text.h"
#include "tests/fuzz/captures.h"
#include "tests/fuzz/fuzzer.h"
#include "viewer/draw.h"
#include "viewer/first_view.h"
#include "viewer/input.h"
#include "viewer/panels/panels.h"
#include "viewer/picture_size.h"
#include "viewer/reload.h"
#include "viewer/title.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <math.h>

#define STEPS 25
#define TRIES_TO_AIM 30

struct user {
    GRand *random;
    struct ittg_input input;
    cairo_surface_t *screen;
};

static int below(const struct user *user, size_t limit)
{
    return g_rand_int_range(user->random, 0, (int)limit);
}

static void resize(struct user *user)
{
    double scale = below(user, 4) ? 1 : 1.5;
    int width = (int)((ITTG_MIN_WIDTH + below(user, 500)) * scale);
    int height = (int)((ITTG_MIN_HEIGHT + below(user, 400)) * scale);

    cairo_surface_destroy(user->screen);
    user->screen = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    ittg_view_resize(user->input.view, width, height, scale);
}

static void point_into(struct user *user, struct ittg_box box)
{
    ittg_input_move(&user->input, box.x + g_rand_double(user->random) * box.width,
                    box.y + g_rand_double(user->random) * box.height);
    ittg_input_update_hover(&user->input);
}

/* Most of the tracks' area is empty. */
static void aim(struct user *user)
{
    const struct ittg_view *view = user->input.view;
    int area = below(user, 4);

    point_into(user, area ? view->layout.panel : view->layout.window);
    for (int i = 0; area == 1 && i < TRIES_TO_AIM && !view->hover.kind; i++)
        point_into(user, view->layout.tracks);
}

static void drag(struct user *user)
{
    struct ittg_box window = user->input.view->layout.window;

    point_into(user, window);
    ittg_input_press(&user->input, below(user, 2));
    point_into(user, ittg_box_inset(window, -100, -100));
    ittg_input_release(&user->input);
}

static void type(struct user *user)
{
    static const char characters[] = "hnNp[],.zctwsadf?/e1122334455";
    static const int keys[] = {GLFW_KEY_LEFT,  GLFW_KEY_DOWN,      GLFW_KEY_UP,  GLFW_KEY_PAGE_DOWN,
                               GLFW_KEY_HOME,  GLFW_KEY_END,       GLFW_KEY_TAB, GLFW_KEY_ESCAPE,
                               GLFW_KEY_ENTER, GLFW_KEY_BACKSPACE, GLFW_KEY_TAB, GLFW_KEY_F3};

    if (below(user, 2))
        ittg_input_character(&user->input, characters[below(user, sizeof(characters) - 1)]);
    else
        ittg_input_key(&user->input, keys[below(user, G_N_ELEMENTS(keys))],
                       below(user, 3) ? 0 : GLFW_MOD_SHIFT);
}

static void act(struct user *user)
{
    int action = below(user, 20);

    if (action == 0) {
        resize(user);
    } else if (action < 3) {
        drag(user);
    } else if (action < 5) {
        point_into(user, user->input.view->layout.window);
        ittg_input_wheel(&user->input, below(user, 3) - 1, below(user, 61) - 30, !below(user, 4));
    } else if (action < 12) {
        aim(user);
        ittg_input_press(&user->input, false);
        ittg_input_release(&user->input);
    } else {
        type(user);
    }
}

static void look(struct user *user)
{
    const struct ittg_view *view = user->input.view;

    ittg_input_update_hover(&user->input);
    ittg_draw(view, user->screen);
    g_assert_true(isfinite(view->left_ns) && isfinite(view->scroll) && view->width_ns > 0);

    g_autofree char *title = ittg_title_of_view(view);
    g_assert_true(g_utf8_validate(title, -1, NULL));
    for (const char *at = title; *at; at = g_utf8_next_char(at))
        g_assert_false(ittg_text_char_is_unsafe(g_utf8_get_char(at)));
}

static void play(struct user *user)
{
    for (int step = 0; step < STEPS; step++) {
        look(user);
        act(user);
    }
}

static void do_nothing(void)
{
}

static const struct ittg_series *primary_series(const struct ittg_timeline *timeline)
{
    return timeline->series_count ? timeline->series : NULL;
}

/* Half-way, the start of the file takes the place of the whole or the other way round, as under
 * --follow. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ittg_timeline *timelines[2] = {load_bytes(data, size)};
    struct ittg_view view;
    guint32 seed[2] = {0};

    if (!timelines[0])
        return 0;
    memcpy(seed, data + CHOICES_OFFSET, sizeof(struct choices));
    struct user user = {.random = g_rand_new_with_seed_array(seed, G_N_ELEMENTS(seed)),
                        .input = {.view = &view, .pointer_inside = true}};
    timelines[1] = load_bytes(data, size - (size_t)below(&user, size)) ?: load_bytes(data, size);
    g_assert(timelines[1]);
    bool grows = below(&user, 2);
    struct ittg_timeline *earlier = timelines[grows], *later = timelines[!grows];

    ittg_view_init(&view, "capture.bin", earlier, primary_series(earlier));
    view.layout.panel_state = ITTG_PANEL_OPEN;
    resize(&user);
    ittg_first_view_zoom(&view);
    ittg_first_view_scroll(&view);
    view.panels = ittg_panels_new(&view, do_nothing);
    play(&user);

    while (ittg_panels_busy(view.panels))
        look(&user);
    ittg_reload_view(&view, later, primary_series(later));
    ittg_timeline_free(earlier);
    play(&user);

    g_clear_pointer(&view.panels, ittg_panels_free);
    ittg_view_finish(&view);
    cairo_surface_destroy(user.screen);
    g_rand_free(user.random);
    ittg_timeline_free(later);
    return 0;
}
