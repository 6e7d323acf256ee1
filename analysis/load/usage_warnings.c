/* What the program did amiss and what the recorder left out, as warnings. */
#include "analysis/load/steps.h"

#include <inttypes.h>
#include <string.h>

/* They bound the work for a file that is nothing but notes. */
#define MAX_LISTS 16
#define MAX_LIST_LENGTH 2000

/* Deeper nesting is kept, but is most likely a mistake in the program. */
#define MAX_DEPTH 1000000u

struct note_list {
    char *heading;
    GPtrArray *items; /* Of char *, with none repeated. */
    size_t length;    /* Of them all, as they will be shown. */
};

static struct note_list *list_with(GPtrArray *lists, const char *heading)
{
    for (guint i = 0; i < lists->len; i++) {
        if (g_str_equal(((struct note_list *)lists->pdata[i])->heading, heading))
            return lists->pdata[i];
    }
    if (lists->len == MAX_LISTS)
        return NULL;
    struct note_list list = {g_strdup(heading), g_ptr_array_new_with_free_func(g_free),
                             strlen(heading) + strlen(":")};
    g_ptr_array_add(lists, g_memdup2(&list, sizeof(list)));
    return lists->pdata[lists->len - 1];
}

void ittg_load_note(struct ittg_loader *loader, const char *text, const char *item)
{
    struct note_list *list = *item ? list_with(loader->listed_notes, text) : NULL;

    if (!list) {
        ittg_loader_warn(loader, "%s%s%s", text, *item ? ": " : "", item);
    } else if (list->length < MAX_LIST_LENGTH &&
               !g_ptr_array_find_with_equal_func(list->items, item, g_str_equal, NULL)) {
        g_ptr_array_add(list->items, g_strdup(item));
        list->length += strlen(item) + strlen(", ");
    }
}

static void warn_of_list(struct ittg_loader *loader, struct note_list *list)
{
    g_ptr_array_add(list->items, NULL);
    g_autofree char *items = g_strjoinv(", ", (char **)list->items->pdata);
    ittg_loader_warn(loader, "%s: %s.", list->heading, items);
    g_ptr_array_unref(list->items);
    g_free(list->heading);
    g_free(list);
}

static void warn_of_limits(struct ittg_loader *loader)
{
    const struct ittg_timeline *timeline = loader->timeline;

    for (uint32_t i = 0; i < timeline->name_count; i++) {
        if (timeline->names[i].flags & ITTG_NAME_OVERFLOW)
            ittg_loader_warn(loader,
                             "The program went past the limit on names, so the later ones all "
                             "show as %s. Put what varies into metadata.",
                             timeline->names[i].text);
    }
    for (uint32_t i = 0; i < timeline->track_count; i++) {
        if (timeline->tracks[i].lane_count > MAX_DEPTH)
            ittg_loader_warn(loader,
                             "%u spans are open at once on %s, past the limit of %u. Most likely "
                             "the program begins tasks that it never ends.",
                             timeline->tracks[i].lane_count, timeline->tracks[i].name, MAX_DEPTH);
    }
}

void ittg_load_usage_warnings(struct ittg_loader *loader)
{
    static const char *const sentences[ITTG_MISUSE_KINDS] = {
        [ITTG_MISUSE_NULL_ID] = "Overlapped tasks and regions left out because their id was null",
        [ITTG_MISUSE_REUSED_ID] =
            "Overlapped tasks and regions begun with an id that was still open",
        [ITTG_MISUSE_UNKNOWN_ID] =
            "Metadata and relations with an id that nothing in the capture has",
        [ITTG_MISUSE_BAD_TIME] =
            "Times not used because they were hours off, or ended a span before its begin",
        [ITTG_MISUSE_BAD_TEXT] = "Names that are not valid UTF-8",
    };

    for (guint i = 0; i < loader->listed_notes->len; i++)
        warn_of_list(loader, loader->listed_notes->pdata[i]);
    for (size_t i = 0; i < ITTG_MISUSE_KINDS; i++) {
        if (loader->misuses[i])
            ittg_loader_warn(loader, "%s: %" PRIu64 ".", sentences[i], loader->misuses[i]);
    }
    warn_of_limits(loader);
}
