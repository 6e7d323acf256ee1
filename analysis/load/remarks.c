/* Metadata and relations: what each id meant at the moment when it was used. */
#include "analysis/load/loader.h"
#include "analysis/query.h"
#include "util/order.h"

/* From this moment on, a key means this subject; or nothing, if that has no name. */
struct meaning {
    enum ittg_subject_kind kind;
    struct ittg_key key;
    struct ittg_moment since;
    struct ittg_subject subject;
};

static int compare_keys(const struct meaning *a, const struct meaning *b)
{
    return ITTG_COMPARE(a->kind, b->kind) ?: ittg_compare_keys(&a->key, &b->key);
}

static int compare_meanings(const void *left, const void *right)
{
    const struct meaning *a = left, *b = right;
    return compare_keys(a, b) ?: ittg_compare_moments(&a->since, &b->since);
}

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

static struct ittg_subject subject_of(const GArray *meanings, const struct ittg_remark *remark)
{
    if (!ittg_subject_has_key(remark->subject_kind))
        return remark->subject;
    return look_up(meanings,
                   (struct meaning){.kind = remark->subject_kind, remark->key, remark->written});
}

static GArray *list_meanings(const struct ittg_writer *writer, const GArray *loose_spans)
{
    static const enum ittg_subject_kind kinds[ITTG_PAIRING_WAIT + 1] = {
        [ITTG_PAIRING_NESTED] = ITTG_SUBJECT_NESTED,
        [ITTG_PAIRING_OVERLAPPED] = ITTG_SUBJECT_ID,
        [ITTG_PAIRING_REGION] = ITTG_SUBJECT_ID,
        [ITTG_PAIRING_EVENT] = ITTG_SUBJECT_EVENT,
    };
    GArray *meanings = g_array_new(false, false, sizeof(struct meaning));
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(struct meaning));

    for (guint i = 0; i < loose_spans->len; i++) {
        const struct ittg_loose_span *loose =
            &g_array_index(loose_spans, struct ittg_loose_span, i);
        struct meaning meaning = {kinds[loose->begin->pairing],
                                  loose->begin->key,
                                  loose->begin->written,
                                  {loose->place, loose->span.name, false}};
        if (meaning.kind != ITTG_SUBJECT_NOTHING)
            g_array_append_val(meanings, meaning);
    }
    g_array_sort(meanings, compare_meanings);

    /* The subjects that are given ids may themselves be known by the keys above. */
    for (guint i = 0; i < writer->remarks->len; i++) {
        const struct ittg_remark *remark = &g_array_index(writer->remarks, struct ittg_remark, i);
        if (remark->kind != ITTG_RECORD_IDENTITY)
            continue;
        struct meaning meaning = {ITTG_SUBJECT_ID, remark->id, remark->written,
                                  subject_of(meanings, remark)};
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
        ittg_compare_places(&head, &tail) == 0)
        return;
    int64_t head_ns = begin_of(loader, head), tail_ns = begin_of(loader, tail);
    struct ittg_link link = tail_ns <= head_ns ? (struct ittg_link){tail, head, tail_ns, head_ns}
                                               : (struct ittg_link){head, tail, head_ns, tail_ns};
    g_array_append_val(loader->links, link);
}

static void add_argument(struct ittg_loader *loader, const GArray *meanings,
                         const struct ittg_remark *remark)
{
    struct ittg_argument argument = {subject_of(meanings, remark), remark->written.ns,
                                     remark->written.thread, remark->name, remark->value};
    bool unknown =
        remark->subject_kind == ITTG_SUBJECT_ID && argument.subject.name == ITTG_NO_INDEX;

    if (remark->kind == ITTG_RECORD_LINK) {
        struct ittg_subject tail = look_up(
            meanings, (struct meaning){.kind = ITTG_SUBJECT_ID, remark->id, remark->written});
        unknown |= tail.name == ITTG_NO_INDEX;
        argument.value = tail.name == ITTG_NO_INDEX
                             ? ITTG_UNKNOWN_TEXT
                             : g_array_index(loader->names, struct ittg_name, tail.name).text;
        add_link(loader, argument.subject.place, tail.place);
    }
    loader->untidy[ITTG_UNTIDY_UNKNOWN_ID] += unknown;
    g_array_append_val(loader->arguments, argument);
}

void ittg_resolve_remarks(struct ittg_loader *loader, const struct ittg_writer *writer,
                          const GArray *loose_spans)
{
    if (!writer->remarks->len)
        return;
    g_autoptr(GArray) meanings = list_meanings(writer, loose_spans);

    for (guint i = 0; i < writer->remarks->len; i++) {
        const struct ittg_remark *remark = &g_array_index(writer->remarks, struct ittg_remark, i);
        if (remark->kind != ITTG_RECORD_IDENTITY)
            add_argument(loader, meanings, remark);
    }
}
