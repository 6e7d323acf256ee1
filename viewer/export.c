#include "viewer/export.h"

#include "viewer/draw.h"

#include <cairo-svg.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

static bool has_extension(const char *path, const char *extension)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    return g_str_has_suffix(lower, extension);
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool fail(GError **error, const char *path, const char *cause)
{
    g_set_error(error, ITTG_ERROR, 0, "cannot export to '%s': %s", path, cause);
    return false;
}

bool ittg_export_check(const char *path, const char *capture_path, GError **error)
{
    if (is_same_file(path, capture_path))
        return fail(error, path, "it is the capture itself");
    if (!has_extension(path, ".png") && !has_extension(path, ".svg"))
        return fail(error, path, "the name must end in .png or .svg");
    return true;
}

static cairo_status_t append(void *bytes, const unsigned char *data, unsigned length)
{
    g_byte_array_append(bytes, data, length);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_status_t render_png(const struct ittg_view *view, GByteArray *bytes)
{
    struct ittg_box size = view->layout.window;
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)size.width, (int)size.height);
    ittg_draw(view, surface);
    cairo_status_t status = cairo_surface_write_to_png_stream(surface, append, bytes);
    cairo_surface_destroy(surface);
    return status;
}

static cairo_status_t render_svg(const struct ittg_view *view, GByteArray *bytes)
{
    struct ittg_box size = view->layout.window;
    cairo_surface_t *surface =
        cairo_svg_surface_create_for_stream(append, bytes, size.width, size.height);
    cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
    ittg_draw(view, surface);
    cairo_surface_finish(surface);
    cairo_status_t status = cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    return status;
}

bool ittg_export(const struct ittg_view *view, const char *path, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    cairo_status_t status =
        has_extension(path, ".svg") ? render_svg(view, bytes) : render_png(view, bytes);
    if (status != CAIRO_STATUS_SUCCESS)
        return fail(error, path, cairo_status_to_string(status));

    FILE *file = fopen(path, "wb");
    if (!file)
        return fail(error, path, g_strerror(errno));
    bool written = fwrite(bytes->data, 1, bytes->len, file) == bytes->len;
    if (fclose(file) != 0 || !written)
        return fail(error, path, g_strerror(errno));
    return true;
}
