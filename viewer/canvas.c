#include "viewer/canvas.h"

#include "analysis/text.h"

#include <math.h>

#define MAX_CHARACTERS 400
#define MIN_TEXT_WIDTH 12

static const char *const font_names[ITTG_FONT_COUNT] = {
    [ITTG_FONT_SMALL] = "Sans 11px",
    [ITTG_FONT_NORMAL] = "Sans 12px",
    [ITTG_FONT_BOLD] = "Sans Bold 12px",
};

void ittg_canvas_init(struct ittg_canvas *canvas, cairo_surface_t *surface, double scale)
{
    canvas->cr = cairo_create(surface);
    canvas->scale = scale;
    cairo_scale(canvas->cr, scale, scale);

    /* Set here, so that every kind of surface lays text out alike. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_ON);
    PangoContext *context = pango_cairo_create_context(canvas->cr);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);

    for (int i = 0; i < ITTG_FONT_COUNT; i++) {
        PangoFontDescription *font = pango_font_description_from_string(font_names[i]);
        PangoLayout *layout = pango_layout_new(context);
        pango_layout_set_font_description(layout, font);
        pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
        pango_layout_set_auto_dir(layout, false);
        canvas->fonts[i].layout = layout;
        canvas->fonts[i].baseline = 0.36 * pango_font_description_get_size(font) / PANGO_SCALE;
        pango_font_description_free(font);
    }
    g_object_unref(context);
}

void ittg_canvas_finish(struct ittg_canvas *canvas)
{
    for (int i = 0; i < ITTG_FONT_COUNT; i++)
        g_object_unref(canvas->fonts[i].layout);
    cairo_destroy(canvas->cr);
}

double ittg_canvas_snap(const struct ittg_canvas *canvas, double points)
{
    return round(points * canvas->scale) / canvas->scale;
}

void ittg_canvas_set_colour(struct ittg_canvas *canvas, uint32_t colour)
{
    cairo_set_source_rgba(canvas->cr, (colour >> 24) / 255.0, (colour >> 16 & 0xff) / 255.0,
                          (colour >> 8 & 0xff) / 255.0, (colour & 0xff) / 255.0);
}

static void add_box(struct ittg_canvas *canvas, struct ittg_box box)
{
    if (box.width <= 0 || box.height <= 0)
        return;
    double x = ittg_canvas_snap(canvas, box.x);
    double y = ittg_canvas_snap(canvas, box.y);
    cairo_rectangle(canvas->cr, x, y,
                    fmax(ittg_canvas_snap(canvas, ittg_right(box)) - x, 1 / canvas->scale),
                    fmax(ittg_canvas_snap(canvas, ittg_bottom(box)) - y, 1 / canvas->scale));
}

void ittg_canvas_fill(struct ittg_canvas *canvas, struct ittg_box box, uint32_t colour)
{
    ittg_canvas_set_colour(canvas, colour);
    add_box(canvas, box);
    cairo_fill(canvas->cr);
}

void ittg_canvas_outline(struct ittg_canvas *canvas, struct ittg_box box, uint32_t colour)
{
    ittg_canvas_set_colour(canvas, colour);
    add_box(canvas, box);
    add_box(canvas, ittg_box_inset(box, 1, 1));
    cairo_set_fill_rule(canvas->cr, CAIRO_FILL_RULE_EVEN_ODD);
    cairo_fill(canvas->cr);
    cairo_set_fill_rule(canvas->cr, CAIRO_FILL_RULE_WINDING);
}

void ittg_canvas_fill_rounded(struct ittg_canvas *canvas, struct ittg_box box, double radius,
                              uint32_t colour)
{
    struct ittg_box centres = ittg_box_inset(box, radius, radius);
    cairo_t *cr = canvas->cr;
    cairo_arc(cr, ittg_right(centres), centres.y, radius, -G_PI_2, 0);
    cairo_arc(cr, ittg_right(centres), ittg_bottom(centres), radius, 0, G_PI_2);
    cairo_arc(cr, centres.x, ittg_bottom(centres), radius, G_PI_2, G_PI);
    cairo_arc(cr, centres.x, centres.y, radius, G_PI, 3 * G_PI_2);
    ittg_canvas_set_colour(canvas, colour);
    cairo_fill(cr);
}

void ittg_canvas_push_clip(struct ittg_canvas *canvas, struct ittg_box box)
{
    cairo_save(canvas->cr);
    add_box(canvas, box);
    cairo_clip(canvas->cr);
}

void ittg_canvas_pop_clip(struct ittg_canvas *canvas)
{
    cairo_restore(canvas->cr);
}

char *ittg_one_line(const char *text)
{
    const char *end = text;
    for (int i = 0; *end && i < MAX_CHARACTERS; i++)
        end = g_utf8_next_char(end);
    g_autofree char *start = g_strdup_printf("%.*s%s", (int)(end - text), text, *end ? "…" : "");
    return ittg_safe_text(start);
}

/* Returns the text's width. `limit` is in Pango's units, or -1 for none. */
static double lay_out(PangoLayout *layout, const char *text, int limit)
{
    g_autofree char *line = ittg_one_line(text);
    pango_layout_set_text(layout, line, -1);
    pango_layout_set_width(layout, limit);
    int width = 0;
    pango_layout_get_pixel_size(layout, &width, NULL);
    return width;
}

double ittg_canvas_text_width(struct ittg_canvas *canvas, enum ittg_font font, const char *text)
{
    return lay_out(canvas->fonts[font].layout, text, -1);
}

double ittg_canvas_text(struct ittg_canvas *canvas, struct ittg_box box, struct ittg_style style,
                        const char *text)
{
    if (box.width < MIN_TEXT_WIDTH)
        return 0;
    PangoLayout *layout = canvas->fonts[style.font].layout;
    double width = lay_out(layout, text, pango_units_from_double(box.width));
    double x = style.align_right ? ittg_right(box) - width : box.x;
    double y = box.y + box.height / 2 + canvas->fonts[style.font].baseline;

    /* Stacked accents can reach any height. */
    ittg_canvas_push_clip(canvas, ittg_box_inset(box, -1, 0));
    ittg_canvas_set_colour(canvas, style.colour);
    cairo_move_to(canvas->cr, ittg_canvas_snap(canvas, x), ittg_canvas_snap(canvas, y));
    pango_cairo_show_layout_line(canvas->cr, pango_layout_get_line_readonly(layout, 0));
    cairo_new_path(canvas->cr);
    ittg_canvas_pop_clip(canvas);
    return width;
}
