/* Metadata and relations: what each id meant at the moment when it was used. */
#include "analysis/load/steps.h"
#include "analysis/query.h"
#include "util/order.h"

/* From this moment on, a key means this subject; or nothing, if that has no name. */
struct meaning {
    enum ittg_subject_kind kind;
    struct ittg_key key;
    struct ittg_record_time since;
    struct ittg_subject subject;
};

static int compare_keys(const struct meaning *a, const struct meaning *b)
{
    return ITTG_COMPARE(a->kind, b->kind) ?: ittg_key_compare(&a->key, &b->key);
}

ITTG_DEFINE_ORDER(compare_meanings, struct meaning,
                  compare_keys(a, b) ?: ittg_record_time_compare(&a->since, &b->since))

static bool defines(const GArray *meanings, size_t index, const struct meaning *wanted)
{
    const struct meaning *meaning =
        index < meanings->len ? &g_array_index(meanings, struct meaning, index) : NULL;
    return meaning && compare_keys(meaning, wanted) == 0 && meaning->subject.name != ITTG_NO_INDEX;
}

/* An id may be used before its task begins, and even before it is created. */
static struct ittg_subject look_up(const GArray *meanings, struct meaning wanted)
{
    size_t next =
        ittg_lower_bound(meanings->data, meanings->len, sizeof(wanted), &wanted, compare_meanings);
    const size_t candidates[] = {next - 1, next, next + 1};

    for (size_t i = 0; i < (wanted.kind == ITTG_SUBJECT_ID ? G_N_ELEMENTS(candidates) : 1); i++) {
        if (defines(meanings, candidates[i], &wanted))
            return g_array_index(meanings, struct meaning, candidates[i]).subject;
    }
    return (struct ittg_subject){ITTG_NOWHERE, ITTG_NO_INDEX, false};
}

static struct ittg_subject subject_of(const GArray *meanings, const struct ittg_metadata *metadata)
{
    if (!ittg_subject_has_key(metadata->subject_kind))
        return metadata->subject;
    return look_up(meanings, (struct meaning){
                                 .kind = metadata->subject_kind, metadata->key, metadata->written});
}

static GArray *list_meanings(const struct ittg_writer *writer, const GArray *async_spans)
{
    static const enum ittg_subject_kind kinds[ITTG_PAIRING_WAIT + 1] = {
        [ITTG_PAIRING_NESTED] = ITTG_SUBJECT_NESTED,
        [ITTG_PAIRING_OVERLAPPED] = ITTG_SUBJECT_ID,
        [ITTG_PAIRING_REGION] = ITTG_SUBJECT_ID,
        [ITTG_PAIRING_EVENT] = ITTG_SUBJECT_EVENT,
    };
    GArray *meanings = g_array_new(false, false, sizeof(struct meaning));
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(struct meaning));

    for (guint i = 0; i < async_spans->len; i++) {
        const struct ittg_async_span *async =
            &g_array_index(async_spans, struct ittg_async_span, i);
        struct meaning meaning = {kinds[async->begin->pairing],
                                  async->begin->key,
                                  async->begin->written,
                                  {async->place, async->span.name, false}};
        if (meaning.kind != ITTG_SUBJECT_NOTHING)
            g_array_append_val(meanings, meaning);
    }
    g_array_sort(meanings, compare_meanings);

    /* The subjects that are given ids may themselves be known by the keys above. */
    for (guint i = 0; i < writer->metadata->len; i++) {
        const struct ittg_metadata *metadata =
            &g_array_index(writer->metadata, struct ittg_metadata, i);
        if (metadata->kind != ITTG_RECORD_IDENTITY)
            continue;
        struct meaning meaning = {ITTG_SUBJECT_ID, metadata->id, metadata->written,
                                  subject_of(meanings, metadata)};
        g_array_append_val(ids, meaning);
    }
    g_array_append_vals(meanings, ids->data, ids->len);
    g_array_sort(meanings, compare_meanings);
    return meanings;
}

static int64_t begin_of(const struct ittg_loader *loader, struct ittg_place place)
{
    const struct ittg_track *track = &g_array_index(loader->tracks, struct ittg_track, place.track);
    return place.lane == ITTG_INSTANTS_LANE ? track->instants[place.index].time_ns
                                            : track->lanes[place.lane].spans[place.index].begin_ns;
}

static void add_link(struct ittg_loader *loader, struct ittg_place head, struct ittg_place tail)
{
    if (head.lane == ITTG_NO_INDEX || tail.lane == ITTG_NO_INDEX ||
        ittg_place_compare(&head, &tail) == 0)
        return;
    int64_t head_ns = begin_of(loader, head), tail_ns = begin_of(loader, tail);
    struct ittg_link link = tail_ns <= head_ns ? (struct ittg_link){tail, head, tail_ns, head_ns}
                                               : (struct ittg_link){head, tail, head_ns, tail_ns};
    g_array_append_val(loader->links, link);
}

static void add_argument(struct ittg_loader *loader, const struct ittg_writer *writer,
                         const GArray *meanings, const struct ittg_metadata *metadata)
{
    struct ittg_argument argument = {subject_of(meanings, metadata), metadata->written.ns,
                                     metadata->written.thread, metadata->name, metadata->value};
    bool unknown =
        metadata->subject_kind == ITTG_SUBJECT_ID && argument.subject.name == ITTG_NO_INDEX;

    if (metadata->kind == ITTG_RECORD_LINK) {
        struct ittg_subject tail = look_up(
            meanings, (struct meaning){.kind = ITTG_SUBJECT_ID, metadata->id, metadata->written});
        unknown |= tail.name == ITTG_NO_INDEX;
        argument.value = tail.name == ITTG_NO_INDEX ? ITTG_UNKNOWN_TEXT
                                                    : ittg_loader_name(loader, tail.name)->text;
        add_link(loader, argument.subject.place, tail.place);
    }
    loader->misuses[ITTG_MISUSE_UNKNOWN_ID] += unknown && !writer->has_skipped_names;
    g_array_append_val(loader->arguments, argument);
}

void ittg_load_metadata(struct ittg_loader *loader, const struct ittg_writer *writer,
                        const GArray *async_spans)
{
    if (!writer->metadata->len)
        return;
    g_autoptr(GArray) meanings = list_meanings(writer, async_spans);

    for (guint i = 0; i < writer->metadata->len; i++) {
        const struct ittg_metadata *metadata =
            &g_array_index(writer->metadata, struct ittg_metadata, i);
        if (metadata->kind != ITTG_RECORD_IDENTITY)
            add_argument(loader, writer, meanings, metadata);
    }
}
