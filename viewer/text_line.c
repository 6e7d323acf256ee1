#include "viewer/text_line.h"

#include "analysis/text.h"
#include "util/order.h"

#include <math.h>
#include <string.h>

#define MAX_CHARACTERS 400
#define MAX_BYTES (4 * MAX_CHARACTERS + 1)
#define MAX_KEPT 4096
#define MAX_MASK_WIDTH 16384
#define RIGHT_TO_LEFT "[\\p{Arabic}\\p{Hebrew}\\p{Nko}\\p{Syriac}\\p{Thaana}]"

static const char *const font_names[ITTG_FONT_COUNT] = {
    [ITTG_FONT_SMALL] = "Sans 11px",
    [ITTG_FONT_NORMAL] = "Sans 12px",
    [ITTG_FONT_BOLD] = "Sans Bold 12px",
    [ITTG_FONT_LARGE] = "Sans Bold 14px",
};

static struct {
    double scale;
    PangoContext *context;
    GTree *kept[ITTG_FONT_COUNT]; /* From a text to its struct ittg_text_line. */
} cache;

char *ittg_text_line_safe(const char *text)
{
    const char *end = text;
    for (int i = 0; *end && i < MAX_CHARACTERS; i++)
        end = g_utf8_next_char(end);
    g_autofree char *start = g_strdup_printf("%.*s%s", (int)(end - text), text, *end ? "…" : "");
    return ittg_text_escape(start);
}

static void free_line(void *data)
{
    struct ittg_text_line *shaped = data;
    g_object_unref(shaped->layout);
    g_array_unref(shaped->breaks);
    cairo_surface_destroy(shaped->mask);
    g_free(shaped);
}

static int compare_texts(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    return strncmp(left, right, MAX_BYTES);
}

/* The options are set here, so that every kind of surface lays text out alike. */
static PangoContext *new_context(double scale)
{
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_ON);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    pango_context_set_matrix(context, &(PangoMatrix){.xx = scale, .yy = scale});
    return context;
}

void ittg_text_line_prepare(double scale)
{
    for (int font = 0; font < ITTG_FONT_COUNT; font++) {
        if (!cache.kept[font])
            cache.kept[font] = g_tree_new_full(compare_texts, NULL, g_free, free_line);
        if (scale != cache.scale || g_tree_nnodes(cache.kept[font]) > MAX_KEPT)
            g_tree_remove_all(cache.kept[font]);
    }
    if (scale != cache.scale) {
        g_clear_object(&cache.context);
        cache.context = new_context(scale);
        cache.scale = scale;
    }
}

static GArray *find_breaks(const PangoLayoutLine *line, bool from_right)
{
    GArray *breaks = g_array_new(false, false, sizeof(double));
    double x = 0;

    for (const GSList *run = line->runs; run; run = run->next) {
        const PangoGlyphString *glyphs = ((const PangoGlyphItem *)run->data)->glyphs;
        for (int i = 0; i < glyphs->num_glyphs; i++) {
            if (i == 0 || glyphs->log_clusters[i] != glyphs->log_clusters[i - 1])
                g_array_append_val(breaks, x);
            x += pango_units_to_double(glyphs->glyphs[i].geometry.width);
        }
    }
    g_array_append_val(breaks, x);
    if (from_right) {
        for (guint i = 0; i < breaks->len; i++)
            g_array_index(breaks, double, i) = x - g_array_index(breaks, double, i);
        g_array_sort(breaks, ittg_compare_doubles);
    }
    return breaks;
}

/* In one of our sentences, a right-to-left name would take the figure after it to its own left. A
 * left-to-right mark ends its reach. */
static char *end_right_to_left_runs(const char *text)
{
    static GRegex *last_letter;
    if (!last_letter)
        last_letter = g_regex_new(RIGHT_TO_LEFT "\\p{M}*+(?!\\P{L}*" RIGHT_TO_LEFT ")", 0, 0, NULL);
    return g_regex_replace(last_letter, text, -1, 0, "\\0\u200e", 0, NULL);
}

/* Stacked accents can reach any height, so the mask has a fixed one. */
static void render_mask(struct ittg_text_line *shaped, PangoLayoutLine *line, double size)
{
    double scale = cache.scale;
    shaped->mask_x = (int)ceil(scale);
    shaped->mask_y = (int)ceil(1.25 * size * scale);
    shaped->mask = cairo_image_surface_create(
        CAIRO_FORMAT_A8, (int)fmin(ceil((shaped->width + 3) * scale), MAX_MASK_WIDTH),
        (int)ceil(1.75 * size * scale));

    cairo_t *cr = cairo_create(shaped->mask);
    cairo_move_to(cr, shaped->mask_x, shaped->mask_y);
    cairo_scale(cr, scale, scale);
    pango_cairo_show_layout_line(cr, line);
    cairo_destroy(cr);
    cairo_surface_flush(shaped->mask);
}

static struct ittg_text_line *shape_line(enum ittg_font font, const char *text)
{
    g_autofree char *safe = ittg_text_line_safe(text);
    PangoFontDescription *description = pango_font_description_from_string(font_names[font]);
    double size = pango_units_to_double(pango_font_description_get_size(description));
    PangoLayout *layout = pango_layout_new(cache.context);
    int width = 0;

    pango_layout_set_font_description(layout, description);
    pango_font_description_free(description);
    pango_layout_set_text(layout, safe, -1);
    bool from_right =
        pango_layout_get_line_readonly(layout, 0)->resolved_dir == PANGO_DIRECTION_RTL;
    if (!from_right && !g_str_is_ascii(safe)) {
        g_autofree char *marked = end_right_to_left_runs(safe);
        pango_layout_set_text(layout, marked, -1);
    }
    pango_layout_get_pixel_size(layout, &width, NULL);

    PangoLayoutLine *line = pango_layout_get_line_readonly(layout, 0);
    struct ittg_text_line *shaped = g_new(struct ittg_text_line, 1);
    *shaped = (struct ittg_text_line){.layout = layout,
                                      .width = width,
                                      .baseline = 0.36 * size,
                                      .from_right = from_right,
                                      .breaks = find_breaks(line, from_right)};
    render_mask(shaped, line, size);
    return shaped;
}

const struct ittg_text_line *ittg_text_line_shape(enum ittg_font font, const char *text)
{
    struct ittg_text_line *shaped = g_tree_lookup(cache.kept[font], text);
    if (!shaped) {
        shaped = shape_line(font, text);
        g_tree_insert(cache.kept[font], g_strndup(text, MAX_BYTES), shaped);
    }
    return shaped;
}
