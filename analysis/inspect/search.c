#include "analysis/inspect/search.h"

#include "analysis/function_name.h"
#include "analysis/query.h"
#include "util/order.h"

#include <stdio.h>
#include <string.h>

#define LABEL_WIDTH 40

const char *ittg_name_label(const struct ittg_name *name, GStringChunk *texts)
{
    if (name->category == ITTG_CATEGORY_FUNCTION && strlen(name->text) > LABEL_WIDTH) {
        g_autofree char *fitted = ittg_function_name_fit(name->text, LABEL_WIDTH);
        return g_string_chunk_insert(texts, fitted);
    }
    if (!name->lacks_symbol || !*name->domain)
        return name->text;

    g_autofree char *label = name->number ? g_strconcat(name->domain, "+", name->text, NULL)
                                          : g_strconcat(name->text, " in ", name->domain, NULL);
    return g_string_chunk_insert(texts, label);
}

static char *fold_case(const char *text)
{
    if (g_str_is_ascii(text))
        return g_ascii_strdown(text, -1);

    g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKD);
    g_autofree char *folded = g_utf8_casefold(plain, -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_NFKC);
}

bool *ittg_search_names(const struct ittg_timeline *timeline, const char *typed)
{
    /* Folding has made plain spaces of the wide and the unbreakable ones. */
    g_autofree char *wanted = g_strstrip(fold_case(typed));
    if (!*wanted)
        return NULL;

    bool *names = g_new0(bool, (size_t)timeline->name_count + 1);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(BUFSIZ);
    for (uint32_t i = 0; i < timeline->name_count; i++) {
        const struct ittg_name *each = &timeline->names[i];
        g_autofree char *name =
            fold_case(each->lacks_symbol ? ittg_name_label(each, texts) : each->text);
        names[i] = strstr(name, wanted) != NULL;
    }
    return names;
}

/* The matches on one side of where the search starts. */
struct matches_on_side {
    uint64_t count;
    struct ittg_name_instance first, last;
};

struct match_scan {
    struct ittg_name_instance from;
    bool backwards;
    struct matches_on_side before, after;
};

static int compare_instances(const struct ittg_name_instance *a, const struct ittg_name_instance *b)
{
    int order = ITTG_COMPARE(a->begin_ns, b->begin_ns) ?: ITTG_COMPARE(a->sampled, b->sampled);
    return order ?: ittg_place_compare(&a->place, &b->place);
}

static void add_match(void *data, const struct ittg_name_instance *match)
{
    struct match_scan *scan = data;
    int order = scan->from.place.track == ITTG_NO_INDEX
                    ? ITTG_COMPARE(match->begin_ns, scan->from.begin_ns) ?: 1
                    : compare_instances(match, &scan->from);
    /* The start itself is met last, after going all the way round. */
    struct matches_on_side *side =
        order > 0 || (order == 0 && scan->backwards) ? &scan->after : &scan->before;

    if (!side->count || compare_instances(match, &side->first) < 0)
        side->first = *match;
    if (!side->count || compare_instances(match, &side->last) > 0)
        side->last = *match;
    side->count++;
}

struct ittg_search_result ittg_search_next(const struct ittg_timeline *timeline, const bool *names,
                                           struct ittg_name_instance from, bool backwards)
{
    struct match_scan scan = {.from = from, .backwards = backwards};

    ittg_instances_visit(timeline, NULL, names, add_match, &scan);
    ittg_instances_visit_sampled(timeline, NULL, names, add_match, &scan);
    uint64_t count = scan.before.count + scan.after.count;
    if (!count)
        return (struct ittg_search_result){.found = ITTG_NO_INSTANCE};
    if (backwards)
        return scan.before.count
                   ? (struct ittg_search_result){count, scan.before.count, scan.before.last}
                   : (struct ittg_search_result){count, count, scan.after.last};
    return scan.after.count
               ? (struct ittg_search_result){count, scan.before.count + 1, scan.after.first}
               : (struct ittg_search_result){count, 1, scan.before.first};
}
