#include "viewer/layout.h"

#include <glib.h>
#include <math.h>

#define TITLE_HEIGHT 32
#define ANSWER_HEIGHT 26
#define STRIP_HEIGHT 72
#define LEGEND_HEIGHT 20
#define RULER_HEIGHT 24
#define MIN_TRACKS_HEIGHT 60
#define MIN_PANEL_HEIGHT 90
#define STEP_BUTTON_WIDTH 26
#define WORST_BUTTON_WIDTH 108

static struct ittg_box below(struct ittg_box box, double height)
{
    return (struct ittg_box){box.x, ittg_box_bottom(box), box.width, height};
}

static double panel_height(const struct ittg_layout *layout, bool takes_all)
{
    if (layout->panel_state != ITTG_PANEL_OPEN)
        return layout->panel_state == ITTG_PANEL_CLOSED ? ITTG_PANEL_BAR_HEIGHT : 0;
    double room = layout->window.height - ittg_box_bottom(layout->frames);
    double wanted = fmin(layout->panel_share * layout->window.height, room - MIN_TRACKS_HEIGHT);
    return round(fmax(takes_all ? room : wanted, MIN_PANEL_HEIGHT));
}

static void place_buttons(struct ittg_layout *layout, bool shown)
{
    double right = layout->window.width - ITTG_MARGIN;
    for (int i = ITTG_BUTTON_COUNT; i-- > 0;) {
        double width = shown * (i == ITTG_BUTTON_WORST ? WORST_BUTTON_WIDTH : STEP_BUTTON_WIDTH);
        layout->buttons[i] =
            (struct ittg_box){right - width, layout->answer.y, width, layout->answer.height - 5};
        right -= width + 3 * shown;
    }
}

void ittg_layout_arrange(struct ittg_layout *layout, size_t notice_count, bool has_frames,
                         bool only_panel)
{
    double width = layout->window.width, height = layout->window.height;
    double names_width = round(CLAMP(width * 0.15, 130, 240));

    layout->title = (struct ittg_box){0, 0, width, TITLE_HEIGHT};
    layout->answer = below(layout->title, ANSWER_HEIGHT);
    place_buttons(layout, has_frames && layout->panel_state != ITTG_PANEL_ABSENT);
    layout->notices = below(layout->answer, notice_count ? notice_count * ITTG_LINE_HEIGHT + 8 : 0);
    layout->strip =
        (struct ittg_box){names_width, ittg_box_bottom(layout->notices),
                          MAX(width - names_width - ITTG_MARGIN, 1), has_frames * STRIP_HEIGHT};
    layout->legend = below(layout->strip, has_frames * LEGEND_HEIGHT);
    layout->ruler = below(layout->legend, only_panel ? 0 : RULER_HEIGHT);
    layout->frames = below(layout->ruler, has_frames * RULER_HEIGHT);
    double panel = panel_height(layout, only_panel);
    layout->panel = (struct ittg_box){0, height - panel, width, panel};
    layout->tracks =
        below(layout->frames, MAX(layout->panel.y - ittg_box_bottom(layout->frames), 1));
    layout->scrollbar = (struct ittg_box){ittg_box_right(layout->tracks), layout->tracks.y,
                                          ITTG_MARGIN, layout->tracks.height};
}
