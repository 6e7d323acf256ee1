#include "viewer/canvas.h"

#include <math.h>

#define MIN_TEXT_WIDTH 12
#define FAR_PIXELS 1000000

void ittg_canvas_init(struct ittg_canvas *canvas, cairo_surface_t *surface, double scale)
{
    *canvas = (struct ittg_canvas){
        .cr = cairo_create(surface),
        .scale = scale,
        .clips[0] = {0, 0, FAR_PIXELS, FAR_PIXELS},
    };
    cairo_scale(canvas->cr, scale, scale);
    ittg_text_line_prepare(scale);
    if (cairo_surface_get_type(surface) != CAIRO_SURFACE_TYPE_IMAGE)
        return;

    cairo_surface_flush(surface);
    cairo_surface_mark_dirty(surface); /* Or cairo would take a new image for an empty one. */
    canvas->pixels = (uint32_t *)cairo_image_surface_get_data(surface);
    canvas->stride = (size_t)cairo_image_surface_get_stride(surface) / sizeof(uint32_t);
    canvas->clips[0].right = cairo_image_surface_get_width(surface);
    canvas->clips[0].bottom = cairo_image_surface_get_height(surface);
}

void ittg_canvas_finish(struct ittg_canvas *canvas)
{
    cairo_destroy(canvas->cr);
}

static int to_pixel(const struct ittg_canvas *canvas, double points)
{
    double pixels = points * canvas->scale;
    pixels = pixels > -FAR_PIXELS ? MIN(pixels, FAR_PIXELS) : -FAR_PIXELS;
    return (int)(pixels + FAR_PIXELS + 0.5) - FAR_PIXELS;
}

double ittg_canvas_snap(const struct ittg_canvas *canvas, double points)
{
    return to_pixel(canvas, points) / canvas->scale;
}

void ittg_canvas_set_colour(struct ittg_canvas *canvas, uint32_t colour)
{
    cairo_set_source_rgba(canvas->cr, (colour >> 24) / 255.0, (colour >> 16 & 0xff) / 255.0,
                          (colour >> 8 & 0xff) / 255.0, (colour & 0xff) / 255.0);
}

void ittg_canvas_stroke(struct ittg_canvas *canvas, double width, uint32_t colour)
{
    ittg_canvas_set_colour(canvas, colour);
    cairo_set_line_width(canvas->cr, width);
    cairo_stroke(canvas->cr);
}

/* The part of a box that the clip leaves. */
static struct ittg_pixel_box visible_pixels(const struct ittg_canvas *canvas, struct ittg_box box)
{
    if (box.width <= 0 || box.height <= 0)
        return (struct ittg_pixel_box){0};

    struct ittg_pixel_box clip = canvas->clips[canvas->clip];
    int left = to_pixel(canvas, box.x), right = to_pixel(canvas, ittg_box_right(box));
    int top = to_pixel(canvas, box.y), bottom = to_pixel(canvas, ittg_box_bottom(box));
    return (struct ittg_pixel_box){MAX(left, clip.left), MAX(top, clip.top),
                                   MIN(MAX(right, left + 1), clip.right),
                                   MIN(MAX(bottom, top + 1), clip.bottom)};
}

static bool is_empty(struct ittg_pixel_box area)
{
    return area.left >= area.right || area.top >= area.bottom;
}

static void add_rectangle(struct ittg_canvas *canvas, struct ittg_pixel_box area)
{
    double scale = canvas->scale;
    if (!is_empty(area))
        cairo_rectangle(canvas->cr, area.left / scale, area.top / scale,
                        (area.right - area.left) / scale, (area.bottom - area.top) / scale);
}

/* Pixels are 0xAARRGGBB. */
static inline uint32_t blend(uint32_t under, uint32_t over, uint32_t share)
{
    return ittg_colour_mix(under << 8, over << 8, share) >> 8 | 0xff000000;
}

static uint32_t opacity_of(uint32_t colour)
{
    return (colour & 0xff) + (colour >> 7 & 1);
}

static void fill_pixels(struct ittg_canvas *canvas, struct ittg_pixel_box area, uint32_t colour)
{
    size_t stride = canvas->stride;
    uint32_t *row = canvas->pixels + area.top * stride + area.left;
    uint32_t share = opacity_of(colour), solid = colour >> 8 | 0xff000000;
    int width = area.right - area.left;

    if (share == 256 && width == 1) {
        for (int y = area.top; y < area.bottom; y++, row += stride)
            *row = solid;
        return;
    }
    for (int y = area.top; y < area.bottom; y++, row += stride) {
        if (share == 256) {
            for (int x = 0; x < width; x++)
                row[x] = solid;
        } else {
            for (int x = 0; x < width; x++)
                row[x] = blend(row[x], solid, share);
        }
    }
}

void ittg_canvas_fill(struct ittg_canvas *canvas, struct ittg_box box, uint32_t colour)
{
    struct ittg_pixel_box area = visible_pixels(canvas, box);
    if (is_empty(area))
        return;
    if (canvas->pixels) {
        fill_pixels(canvas, area, colour);
        return;
    }
    ittg_canvas_set_colour(canvas, colour);
    add_rectangle(canvas, area);
    cairo_fill(canvas->cr);
}

void ittg_canvas_outline(struct ittg_canvas *canvas, struct ittg_box box, uint32_t colour)
{
    if (box.width <= 2 || box.height <= 2) {
        ittg_canvas_fill(canvas, box, colour);
        return;
    }
    struct ittg_box side = {box.x, box.y + 1, 1, box.height - 2};
    ittg_canvas_fill(canvas, side, colour);
    side.x = ittg_box_right(box) - 1;
    ittg_canvas_fill(canvas, side, colour);
    ittg_canvas_fill(canvas, (struct ittg_box){box.x, box.y, box.width, 1}, colour);
    ittg_canvas_fill(canvas, (struct ittg_box){box.x, ittg_box_bottom(box) - 1, box.width, 1},
                     colour);
}

static void stroke_hatching(struct ittg_canvas *canvas, struct ittg_box box, double spacing,
                            uint32_t colour)
{
    ittg_canvas_push_clip(canvas, box);
    for (int i = 0; i * spacing < box.width + box.height; i++) {
        cairo_move_to(canvas->cr, box.x + i * spacing, box.y);
        cairo_rel_line_to(canvas->cr, -box.height, box.height);
    }
    ittg_canvas_stroke(canvas, 1, colour);
    ittg_canvas_pop_clip(canvas);
}

void ittg_canvas_hatch(struct ittg_canvas *canvas, struct ittg_box box, double spacing,
                       uint32_t colour)
{
    if (!canvas->pixels) {
        stroke_hatching(canvas, box, spacing, colour);
        return;
    }
    struct ittg_pixel_box area = visible_pixels(canvas, box);
    int step = MAX(to_pixel(canvas, spacing), 2), thickness = MAX(to_pixel(canvas, 1), 1);
    for (int y = area.top; y < area.bottom; y++) {
        uint32_t *row = canvas->pixels + y * canvas->stride;
        for (int x = area.left - (area.left + y) % step; x < area.right; x += step) {
            for (int i = MAX(x, area.left); i < MIN(x + thickness, area.right); i++)
                row[i] = blend(row[i], colour >> 8, opacity_of(colour));
        }
    }
}

void ittg_canvas_triangle(struct ittg_canvas *canvas, double x, double y, double half_width,
                          double height, uint32_t colour)
{
    cairo_move_to(canvas->cr, x, y);
    cairo_rel_line_to(canvas->cr, -half_width, -height);
    cairo_rel_line_to(canvas->cr, 2 * half_width, 0);
    ittg_canvas_set_colour(canvas, colour);
    cairo_fill(canvas->cr);
}

void ittg_canvas_fill_rounded(struct ittg_canvas *canvas, struct ittg_box box, double radius,
                              uint32_t colour)
{
    struct ittg_box centres = ittg_box_inset(box, radius, radius);
    cairo_t *cr = canvas->cr;
    cairo_arc(cr, ittg_box_right(centres), centres.y, radius, -G_PI_2, 0);
    cairo_arc(cr, ittg_box_right(centres), ittg_box_bottom(centres), radius, 0, G_PI_2);
    cairo_arc(cr, centres.x, ittg_box_bottom(centres), radius, G_PI_2, G_PI);
    cairo_arc(cr, centres.x, centres.y, radius, G_PI, 3 * G_PI_2);
    ittg_canvas_set_colour(canvas, colour);
    cairo_fill(cr);
}

void ittg_canvas_push_clip(struct ittg_canvas *canvas, struct ittg_box box)
{
    struct ittg_pixel_box area = visible_pixels(canvas, box);

    g_assert(canvas->clip + 1 < ITTG_MAX_CLIPS);
    canvas->clips[++canvas->clip] = area;
    cairo_save(canvas->cr);
    add_rectangle(canvas, area);
    cairo_clip(canvas->cr);
}

void ittg_canvas_pop_clip(struct ittg_canvas *canvas)
{
    canvas->clip--;
    cairo_restore(canvas->cr);
}

static void blend_mask(struct ittg_canvas *canvas, const struct ittg_text_line *shaped,
                       struct ittg_pixel_box area, int left, int top, uint32_t colour)
{
    const uint8_t *mask = cairo_image_surface_get_data(shaped->mask);
    int stride = cairo_image_surface_get_stride(shaped->mask);
    int right = MIN(area.right, left + cairo_image_surface_get_width(shaped->mask));
    int bottom = MIN(area.bottom, top + cairo_image_surface_get_height(shaped->mask));
    uint32_t opacity = opacity_of(colour);

    for (int y = MAX(area.top, top); y < bottom; y++) {
        uint32_t *row = canvas->pixels + y * canvas->stride;
        for (int x = MAX(area.left, left); x < right; x++) {
            uint32_t cover = mask[(y - top) * stride + x - left];
            if (cover)
                row[x] = blend(row[x], colour >> 8, (cover + (cover >> 7)) * opacity >> 8);
        }
    }
}

/* The text starts at `left`, and is cut off outside the box. */
static void draw_clipped_text(struct ittg_canvas *canvas, const struct ittg_text_line *shaped,
                              double left, struct ittg_box box, uint32_t colour)
{
    int x = to_pixel(canvas, left);
    int y = to_pixel(canvas, box.y + box.height / 2 + shaped->baseline);

    if (left == box.x)
        box = ittg_box_after(box, -1); /* A first letter may overhang. */
    if (canvas->pixels) {
        blend_mask(canvas, shaped, visible_pixels(canvas, box), x - shaped->mask_x,
                   y - shaped->mask_y, colour);
        return;
    }
    ittg_canvas_push_clip(canvas, box);
    ittg_canvas_set_colour(canvas, colour);
    cairo_move_to(canvas->cr, x / canvas->scale, y / canvas->scale);
    pango_cairo_show_layout_line(canvas->cr, pango_layout_get_line_readonly(shaped->layout, 0));
    cairo_new_path(canvas->cr);
    ittg_canvas_pop_clip(canvas);
}

static double last_break_within(const struct ittg_text_line *shaped, double width)
{
    const double *breaks = (const double *)shaped->breaks->data;
    guint count = 0;

    while (count < shaped->breaks->len && breaks[count] <= width)
        count++;
    return count ? breaks[count - 1] : 0;
}

double ittg_canvas_text(struct ittg_canvas *canvas, struct ittg_box box, struct ittg_style style,
                        const char *text)
{
    if (box.width < 1)
        return 0;
    const struct ittg_text_line *whole = ittg_text_line_shape(style.font, text);
    bool fits = whole->width <= box.width + 0.01;
    if (!fits && box.width < MIN_TEXT_WIDTH)
        return 0;

    const struct ittg_text_line *dots = fits ? NULL : ittg_text_line_shape(style.font, "…");
    double shown = dots ? last_break_within(whole, box.width - dots->width) : whole->width;
    double width = shown + (dots ? dots->width : 0);

    box.x = style.align_right ? ittg_box_right(box) - width : box.x;
    box.width = shown + fits;
    double left = box.x;
    if (dots) {
        struct ittg_box end = {box.x + (whole->from_right ? 0 : shown), box.y, dots->width,
                               box.height};
        draw_clipped_text(canvas, dots, end.x, end, style.colour);
        if (whole->from_right) {
            box.x += dots->width;
            left = ittg_box_right(box) - whole->width;
        }
    }
    if (shown > 0)
        draw_clipped_text(canvas, whole, left, box, style.colour);
    return width;
}
