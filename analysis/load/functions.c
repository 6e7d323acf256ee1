/* Functions: their names, and the tracks of their calls. */
#include "analysis/load/steps.h"
#include "util/order.h"

#include <inttypes.h>
#include <string.h>

static const char *file_name_in(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static void shorten_names(struct ittg_loader *loader)
{
    for (guint i = 0; i < loader->names->len; i++) {
        struct ittg_name *name = ittg_loader_name(loader, i);
        if (name->category != ITTG_CATEGORY_FUNCTION)
            continue;
        name->domain = file_name_in(name->domain);
        name->lacks_symbol = name->number || !*name->text || name->flags & ITTG_NAME_REST_OF_MODULE;
        if (name->number) {
            g_autofree char *address = g_strdup_printf("0x%" PRIx64, name->number);
            name->text = ittg_loader_keep_text(loader, address);
        } else if (name->lacks_symbol) {
            name->text = ITTG_NO_SYMBOL_TEXT;
        }
    }
}

static bool holds_functions(const struct ittg_loader *loader, const struct ittg_track *track)
{
    return track->lane_count &&
           ittg_loader_name(loader, track->lanes->spans->name)->category == ITTG_CATEGORY_FUNCTION;
}

ITTG_DEFINE_ORDER(compare_threads, struct ittg_track, ITTG_BY(process) ?: ITTG_BY(tid))

static void place_tracks(struct ittg_loader *loader)
{
    struct ittg_track *tracks = (struct ittg_track *)loader->tracks->data;
    g_autoptr(GTree) threads = g_tree_new(compare_threads);

    for (guint i = 0; i < loader->tracks->len; i++) {
        if (tracks[i].kind == ITTG_TRACK_THREAD && !holds_functions(loader, &tracks[i]))
            g_tree_insert(threads, &tracks[i], &tracks[i]);
    }
    for (guint i = 0; i < loader->tracks->len; i++) {
        struct ittg_track *calls = &tracks[i];
        bool of_calls = calls->kind == ITTG_TRACK_THREAD && holds_functions(loader, calls);
        const struct ittg_track *thread = of_calls ? g_tree_lookup(threads, calls) : NULL;
        if (!thread)
            continue;
        calls->kind = ITTG_TRACK_FUNCTIONS;
        calls->thread = (uint32_t)(thread - tracks);
        calls->name = thread->name;
        loader->timeline->thread_count--;
    }
}

void ittg_load_functions(struct ittg_loader *loader)
{
    shorten_names(loader);
    place_tracks(loader);
}
