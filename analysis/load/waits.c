/* Synchronisation objects: their waits, and the release that let each wait end. */
#include "analysis/load/steps.h"
#include "util/order.h"

ITTG_DEFINE_ORDER(compare_objects, struct ittg_sync_object, ITTG_BY(address) ?: ITTG_BY(name))

static int compare_releases(const void *left, const void *right)
{
    const struct ittg_async_edge *a = *(void *const *)left, *b = *(void *const *)right;
    return ittg_key_compare(&a->key, &b->key) ?: ITTG_COMPARE(a->ns, b->ns);
}

ITTG_DEFINE_ORDER(compare_waits, struct ittg_wait, ITTG_BY(object))

static struct ittg_sync_object object_of(const struct ittg_writer *writer,
                                         const struct ittg_async_edge *edge)
{
    return (struct ittg_sync_object){edge->key.parts[0], writer->process, edge->name};
}

/* Those that were used at all, in order and each once. */
static GArray *list_objects(const struct ittg_writer *writer)
{
    GArray *objects = g_array_new(false, false, sizeof(struct ittg_sync_object));
    guint count = 0;

    for (guint i = 0; i < writer->async_edges->len; i++) {
        const struct ittg_async_edge *edge =
            &g_array_index(writer->async_edges, struct ittg_async_edge, i);
        struct ittg_sync_object object = object_of(writer, edge);
        if (edge->pairing == ITTG_PAIRING_WAIT)
            g_array_append_val(objects, object);
    }
    g_array_sort(objects, compare_objects);

    struct ittg_sync_object *all = (struct ittg_sync_object *)objects->data;
    for (guint i = 0; i < objects->len; i++) {
        if (!count || compare_objects(&all[count - 1], &all[i]) != 0)
            all[count++] = all[i];
    }
    return g_array_set_size(objects, count);
}

static GPtrArray *list_releases(const struct ittg_writer *writer)
{
    GPtrArray *releases = g_ptr_array_new();

    for (guint i = 0; i < writer->async_edges->len; i++) {
        struct ittg_async_edge *edge =
            &g_array_index(writer->async_edges, struct ittg_async_edge, i);
        if (edge->kind == ITTG_EDGE_RELEASE)
            g_ptr_array_add(releases, edge);
    }
    g_ptr_array_sort(releases, compare_releases);
    return releases;
}

/* The last release during the wait. An earlier one held nobody up. */
static void link_release(struct ittg_loader *loader, const GPtrArray *releases,
                         const struct ittg_async_span *wait)
{
    const struct ittg_async_edge *after =
        &(struct ittg_async_edge){.key = wait->end->key, .ns = wait->end->ns + 1};
    size_t next =
        ittg_lower_bound(releases->pdata, releases->len, sizeof(after), &after, compare_releases);
    const struct ittg_async_edge *release = next ? releases->pdata[next - 1] : NULL;

    if (!release || ittg_key_compare(&release->key, &after->key) != 0 ||
        release->ns < wait->span.begin_ns || release->written.thread == wait->end->written.thread)
        return;
    struct ittg_link link = {
        {release->written.thread, ITTG_NO_INDEX, 0}, wait->place, release->ns, wait->span.end_ns};
    g_array_append_val(loader->links, link);
}

void ittg_load_waits(struct ittg_loader *loader, const struct ittg_writer *writer,
                     const GArray *async_spans)
{
    g_autoptr(GArray) objects = list_objects(writer);
    g_autoptr(GPtrArray) releases = list_releases(writer);
    g_autoptr(GArray) waits = g_array_new(false, false, sizeof(struct ittg_wait));

    for (guint i = 0; i < async_spans->len; i++) {
        const struct ittg_async_span *async =
            &g_array_index(async_spans, struct ittg_async_span, i);
        if (async->begin->pairing != ITTG_PAIRING_WAIT)
            continue;

        struct ittg_sync_object object = object_of(writer, async->begin);
        size_t index =
            ittg_lower_bound(objects->data, objects->len, sizeof(object), &object, compare_objects);
        struct ittg_wait wait = {async->place, loader->sync_objects->len + (uint32_t)index,
                                 async->end && async->end->kind == ITTG_EDGE_CANCEL};
        g_array_append_val(waits, wait);
        if (async->end && !wait.cancelled)
            link_release(loader, releases, async);
    }
    g_array_sort(waits, compare_waits);
    g_array_append_vals(loader->waits, waits->data, waits->len);
    g_array_append_vals(loader->sync_objects, objects->data, objects->len);
}
