/* What the program did amiss and what the recorder left out, as warnings. */
#include "analysis/load/loader.h"

#include <inttypes.h>
#include <string.h>

/* They bound the work for a file that is nothing but notes. */
#define MAX_LISTS 16
#define MAX_LIST_LENGTH 2000

/* Deeper nesting is kept, since versions with no limit have written it. */
#define MAX_DEPTH 1000000u

static GString *list_with(struct ittg_loader *loader, const char *heading)
{
    GPtrArray *lists = loader->listed_notes;

    for (guint i = 0; i < lists->len; i++) {
        if (g_str_has_prefix(((GString *)lists->pdata[i])->str, heading))
            return lists->pdata[i];
    }
    if (lists->len == MAX_LISTS)
        return NULL;
    g_ptr_array_add(lists, g_string_new(heading));
    return lists->pdata[lists->len - 1];
}

void ittg_take_note(struct ittg_loader *loader, const char *text)
{
    const char *tab = strchr(text, '\t');
    g_autofree char *heading = tab ? g_strdup_printf("%.*s:", (int)(tab - text), text) : NULL;
    GString *list = tab ? list_with(loader, heading) : NULL;

    if (!list) {
        ittg_warn(loader, "%s", text);
        return;
    }
    g_autofree char *item = g_strdup_printf(" %s,", tab + 1);
    g_autofree char *first = g_strconcat(":", item, NULL);
    g_autofree char *later = g_strconcat(",", item, NULL);
    if (list->len < MAX_LIST_LENGTH && !strstr(list->str, first) && !strstr(list->str, later))
        g_string_append(list, item);
}

static void warn_of_limits(struct ittg_loader *loader)
{
    const struct ittg_timeline *timeline = loader->timeline;

    for (uint32_t i = 0; i < timeline->name_count; i++) {
        if (g_str_has_prefix(timeline->names[i].text, ITTG_OVERFLOW_PREFIX))
            ittg_warn(loader,
                      "The program went past the limit on names, so the later ones all "
                      "show as %s. Put what varies into metadata.",
                      timeline->names[i].text);
    }
    for (uint32_t i = 0; i < timeline->track_count; i++) {
        if (timeline->tracks[i].lane_count > MAX_DEPTH)
            ittg_warn(loader,
                      "%u spans are open at once on %s, past the limit of %u. Most likely "
                      "the program begins tasks that it never ends.",
                      timeline->tracks[i].lane_count, timeline->tracks[i].name, MAX_DEPTH);
    }
}

void ittg_warn_of_untidiness(struct ittg_loader *loader)
{
    static const char *const sentences[ITTG_UNTIDY_KINDS] = {
        [ITTG_UNTIDY_NULL_ID] = "Overlapped tasks and regions left out because their id was null",
        [ITTG_UNTIDY_REUSED_ID] =
            "Overlapped tasks and regions begun with an id that was still open",
        [ITTG_UNTIDY_UNKNOWN_ID] =
            "Metadata and relations with an id that nothing in the capture has",
        [ITTG_UNTIDY_BAD_TIME] =
            "Times not used because they were hours off, or ended a span before its begin",
        [ITTG_UNTIDY_BAD_TEXT] = "Names that are not valid UTF-8",
    };

    for (guint i = 0; i < loader->listed_notes->len; i++) {
        GString *list = loader->listed_notes->pdata[i];
        ittg_warn(loader, "%.*s.", (int)list->len - 1, list->str);
        g_string_free(list, true);
    }
    for (size_t i = 0; i < ITTG_UNTIDY_KINDS; i++) {
        if (loader->untidy[i])
            ittg_warn(loader, "%s: %" PRIu64 ".", sentences[i], loader->untidy[i]);
    }
    warn_of_limits(loader);
}
