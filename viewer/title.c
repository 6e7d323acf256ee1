#include "viewer/title.h"

#include "analysis/text.h"
#include "viewer/details.h"
#include "viewer/panels/panels.h"

static void add_hover(GString *title, const struct ittg_view *view)
{
    struct ittg_details details = ittg_details_of(view, view->hover);
    g_string_append_printf(title, " | %s", details.heading);
    for (size_t i = 0; i < details.fact_count; i++) {
        if (*details.facts[i].label)
            g_string_append_printf(title, " | %s:", details.facts[i].label);
        g_string_append_printf(title, " %s", details.facts[i].value);
    }
    ittg_details_finish(&details);
}

static void add_timed(GString *title, const struct ittg_view *view, const char *part,
                      const char *what, int64_t begin_ns)
{
    g_autofree char *begin =
        ittg_details_format_time(view, (double)(begin_ns - view->timeline->begin_ns));
    g_string_append_printf(title, " | %s: %s at %s", part, what, begin);
}

static void add_part(GString *title, const char *part, const char *text)
{
    if (text)
        g_string_append_printf(title, " | %s: %s", part, text);
}

char *ittg_title_of_view(const struct ittg_view *view)
{
    g_autofree char *file = g_filename_display_basename(view->path);
    g_autofree char *file_line = ittg_text_line_safe(file);
    g_autofree char *left = ittg_details_format_time(view, view->left_ns);
    g_autofree char *right = ittg_details_format_time(view, view->left_ns + view->width_ns);
    g_autofree char *panel = view->panels ? ittg_panels_title(view->panels) : NULL;
    GString *title = g_string_new(NULL);

    g_string_printf(title, "%s | %s to %s", file_line, left, right);
    if (view->hover.kind)
        add_hover(title, view);
    add_part(title, "Verdict", view->digest ? view->digest->headline : "no frames");
    add_part(title, "Finding", view->explained.text);
    if (view->selected.kind) {
        struct ittg_details details = ittg_details_of(view, view->selected);
        add_timed(title, view, "Selected", details.heading,
                  ittg_view_time_of(view, view->selected).begin_ns);
        ittg_details_finish(&details);
    }
    if (ittg_view_has_range(view))
        add_timed(title, view, "Range",
                  ittg_format_duration(view->range.end_ns - view->range.begin_ns).text,
                  view->range.begin_ns);
    add_part(title, "Status", view->status);
    add_part(title, "Panel", panel);
    return g_string_free(title, false);
}
