#include "analysis/compare/tallies.h"

#include "analysis/wait_kind.h"

struct waiting_place {
    uint32_t actor;
    enum ittg_wait_kind kind;
    const char *site;
};

static guint hash_key(const void *data)
{
    const struct ittg_figure_key *key = data;
    return g_direct_hash(key->name) * 31 + g_direct_hash(key->thread) + key->kind;
}

static gboolean keys_are_equal(const void *left, const void *right)
{
    const struct ittg_figure_key *a = left, *b = right;
    return a->name == b->name && a->thread == b->thread && a->kind == b->kind;
}

static guint hash_place(const void *data)
{
    const struct waiting_place *place = data;
    return (g_direct_hash(place->site) * 31 + place->actor) * 31 + place->kind;
}

static gboolean places_are_equal(const void *left, const void *right)
{
    const struct waiting_place *a = left, *b = right;
    return a->site == b->site && a->actor == b->actor && a->kind == b->kind;
}

struct ittg_tallies ittg_tallies_new(struct ittg_added_run *run)
{
    return (struct ittg_tallies){run, ittg_lasting_names_new(run),
                                 g_hash_table_new_full(hash_key, keys_are_equal, g_free, NULL),
                                 g_hash_table_new_full(hash_place, places_are_equal, g_free, NULL)};
}

void ittg_tallies_clear(struct ittg_tallies *tallies)
{
    g_hash_table_unref(tallies->by_place);
    g_hash_table_unref(tallies->all);
    ittg_lasting_names_clear(&tallies->names);
}

struct ittg_tally *ittg_tally_of(struct ittg_tallies *tallies, struct ittg_figure_key key)
{
    struct ittg_tally *tally = g_hash_table_lookup(tallies->all, &key);

    if (!tally) {
        tally = g_new0(struct ittg_tally, 1);
        tally->key = key;
        g_hash_table_add(tallies->all, tally);
    }
    return tally;
}

void ittg_tally_add_event(struct ittg_tally *tally, size_t slice, double ns)
{
    tally->slices_ns[slice] += ns;
    tally->squares += ns * ns;
    tally->events++;
}

struct ittg_figure_key ittg_thread_work_key(const struct ittg_thread_group *thread)
{
    static const char no_name[] = "";
    return (struct ittg_figure_key){ITTG_CHANGE_OF_THREAD, .name = no_name, .thread = thread,
                                    .gated = true};
}

static bool fills_frames(const struct ittg_graph_wait *wait)
{
    return wait->kind != ITTG_WAIT_LOCK && !ittg_wait_kinds[wait->kind].on_file;
}

struct ittg_tally *ittg_tally_of_thread(struct ittg_tallies *tallies, uint32_t actor)
{
    return ittg_tally_of(tallies,
                         ittg_thread_work_key(ittg_lasting_thread(&tallies->names, actor)));
}

struct ittg_tally *ittg_tally_of_sample(struct ittg_tallies *tallies, uint32_t actor,
                                        const struct ittg_stack_sample *sample)
{
    return ittg_tally_of(tallies, (struct ittg_figure_key){
                                      ITTG_CHANGE_OF_FUNCTION,
                                      .name = ittg_lasting_culprit(&tallies->names, sample->frame),
                                      .thread = ittg_lasting_thread(&tallies->names, actor)});
}

struct ittg_tally *ittg_tally_of_wait(struct ittg_tallies *tallies, uint32_t actor,
                                      const struct ittg_graph_wait *wait)
{
    struct waiting_place place = {actor, .kind = wait->kind,
                                  .site = ittg_wait_site(&tallies->names.sites, actor, wait)};
    struct ittg_tally *tally = g_hash_table_lookup(tallies->by_place, &place);

    if (!tally) {
        tally = ittg_tally_of(tallies, (struct ittg_figure_key){
                                           ITTG_CHANGE_OF_WAIT,
                                           .name = ittg_lasting_wait(&tallies->names, actor, wait),
                                           .thread = ittg_lasting_thread(&tallies->names, actor),
                                           .fills_frames = fills_frames(wait)});
        g_hash_table_insert(tallies->by_place, g_memdup2(&place, sizeof(place)), tally);
    }
    return tally;
}
