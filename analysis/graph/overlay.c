/* Keeps an actor's waits in order and apart, as each step adds its own. */
#include "analysis/bulk.h"
#include "analysis/graph/steps.h"
#include "util/order.h"

ITTG_DEFINE_ORDER(compare_waits, struct ittg_graph_wait, ITTG_BY(begin_ns) ?: -ITTG_BY(end_ns))
ITTG_DEFINE_ORDER(compare_begins, struct ittg_graph_wait, ITTG_BY(begin_ns))

/* Appends the part of the wait that lies between the last one and a time. */
static void append_part(GArray *all, struct ittg_graph_wait wait, int64_t until_ns)
{
    const struct ittg_graph_wait *last =
        all->len ? &g_array_index(all, struct ittg_graph_wait, all->len - 1) : NULL;
    bool had_length = wait.begin_ns < wait.end_ns;

    wait.begin_ns = last ? MAX(wait.begin_ns, last->end_ns) : wait.begin_ns;
    wait.end_ns = MIN(wait.end_ns, until_ns);
    if (wait.end_ns - wait.begin_ns < had_length)
        return;
    wait.woken_ns = CLAMP(wait.woken_ns, wait.begin_ns, wait.end_ns);
    wait.waited_before_ns = last ? last->waited_before_ns + last->end_ns - last->begin_ns : 0;
    g_array_append_val(all, wait);
}

void ittg_actor_add_waits(struct ittg_actor *actor, GArray *waits)
{
    if (!waits->len) {
        g_array_unref(waits);
        return;
    }
    GArray *all = g_array_sized_new(false, false, sizeof(*actor->waits),
                                    (guint)actor->wait_count + waits->len);
    size_t kept = 0;

    /* A queue's waits of no length must stay before the later ones that begin with them. */
    ittg_bulk_sort(waits, actor->tid ? compare_waits : compare_begins);
    for (guint i = 0; i < waits->len; i++) {
        struct ittg_graph_wait added = g_array_index(waits, struct ittg_graph_wait, i);
        for (; kept < actor->wait_count && actor->waits[kept].begin_ns < added.end_ns; kept++) {
            append_part(all, added, actor->waits[kept].begin_ns);
            append_part(all, actor->waits[kept], INT64_MAX);
        }
        append_part(all, added, INT64_MAX);
    }
    while (kept < actor->wait_count)
        append_part(all, actor->waits[kept++], INT64_MAX);
    g_array_unref(waits);
    g_free(actor->waits);
    actor->wait_count = all->len;
    actor->waits = (struct ittg_graph_wait *)g_array_free(all, false);
}
