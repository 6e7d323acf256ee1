/* Finds the submits that a writer's GPU_WAIT and QUEUE_WAIT records refer to. */
#include "analysis/bulk.h"
#include "analysis/load/steps.h"
#include "util/order.h"

ITTG_DEFINE_ORDER(compare_links, struct ittg_submit_link, ITTG_BY(number))

/* ITTG_NO_INDEX if a pause or a ring has taken it. */
static uint32_t find_submit(const struct ittg_writer *writer, uint32_t track, uint32_t number)
{
    const struct ittg_loaded_queue *queue = g_tree_lookup(writer->queues, GUINT_TO_POINTER(track));
    if (!queue)
        return ITTG_NO_INDEX;

    const struct ittg_submit_link *links = (const struct ittg_submit_link *)queue->links->data;
    size_t at = ITTG_FIRST_AT_LEAST(links, queue->links->len, number, number);
    return at < queue->links->len && links[at].number == number ? links[at].submit : ITTG_NO_INDEX;
}

void ittg_load_gpu_waits(struct ittg_loader *loader, struct ittg_writer *writer)
{
    for (GTreeNode *node = g_tree_node_first(writer->queues); node; node = g_tree_node_next(node))
        ittg_bulk_sort(((struct ittg_loaded_queue *)g_tree_node_value(node))->links, compare_links);

    for (guint i = 0; i < writer->gpu_waits->len; i++) {
        struct ittg_loaded_gpu_wait loaded =
            g_array_index(writer->gpu_waits, struct ittg_loaded_gpu_wait, i);
        loaded.wait.submit = find_submit(writer, loaded.track, loaded.number);
        loaded.wait.for_display = !loaded.track && loaded.number == ITTG_GPU_WAIT_FOR_DISPLAY;
        g_array_append_val(loader->gpu_waits, loaded.wait);
    }
    for (guint i = 0; i < writer->queue_waits->len; i++) {
        const struct ittg_queue_wait_record *record =
            &g_array_index(writer->queue_waits, struct ittg_queue_wait_record, i);
        struct ittg_queue_wait wait = {
            find_submit(writer, record->track, record->number),
            find_submit(writer, record->awaited_track, record->awaited_number)};
        if (wait.submit != ITTG_NO_INDEX && wait.awaited != ITTG_NO_INDEX)
            g_array_append_val(loader->queue_waits, wait);
    }
    g_free(g_array_steal(writer->gpu_waits, NULL));
}
