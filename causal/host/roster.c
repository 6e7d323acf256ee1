#include "causal/host/roster.h"

#include "causal/host/points.h"
#include "runtime/runtime.h"
#include "util/time.h"

#include <math.h>
#include <string.h>

/* Experiments are few, so they go to this many targets, of at least this weight to the heaviest. */
#define MOST_CANDIDATES 10u
#define LEAST_WEIGHT 0.02

/* Tasks are the default if one of them has this share of all running time. */
#define LEAST_TASK_SHARE 0.01

/* A target is favoured until it has enough experiments for a result. */
#define FIRST_EXPERIMENTS 3u
#define NEWCOMER_ODDS 8

#define LEAST_SAMPLES 50u
#define AMPLE_SAMPLES 500u

struct target {
    struct ittg_target shown;
    uint32_t task;    /* As on the board. */
    GHashTable *hits; /* A context to the samples in it that had this target on the stack. */
    GArray *tag_hits; /* Likewise, indexes into the roster's tags. */
    uint64_t last_sample;
    double weight; /* A task's running time; or the samples in which it was innermost in scope. */
};

struct place {
    struct target *function, *line; /* Either may be NULL. */
    bool is_known, in_scope, is_ours;
};

struct running_times {
    uint64_t tasks[ITTG_BOARD_TASKS];
    uint64_t contexts[ITTG_BOARD_CONTEXTS];
};

struct ittg_roster {
    struct ittg_board *board;
    enum ittg_recorded_target kind;
    char *const *wanted;

    struct running_times before, plain;
    uint64_t before_ns, plain_ns;

    GMutex lock;
    GHashTable *by_name[ITTG_RECORDED_TARGET_KINDS];
    GArray *places;
    uint32_t samples[ITTG_BOARD_CONTEXTS];
    uint64_t sample_count;
    GArray *tags; /* Of the samples that tell of Coz's latency points. */
};

static void free_target(void *data)
{
    struct target *target = data;

    g_hash_table_unref(target->hits);
    g_array_unref(target->tag_hits);
    g_free(target->shown.name);
    g_free(target);
}

struct ittg_roster *ittg_roster_new(struct ittg_board *board, enum ittg_recorded_target kind,
                                    char *const *wanted)
{
    struct ittg_roster *roster = g_new0(struct ittg_roster, 1);

    roster->board = board;
    roster->kind = kind;
    roster->wanted = wanted;
    roster->places = g_array_new(false, true, sizeof(struct place));
    roster->tags = g_array_new(false, false, sizeof(union ittg_sample_tag));
    for (size_t i = 0; i < G_N_ELEMENTS(roster->by_name); i++)
        roster->by_name[i] = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_target);
    g_mutex_init(&roster->lock);
    return roster;
}

void ittg_roster_free(struct ittg_roster *roster)
{
    for (size_t i = 0; i < G_N_ELEMENTS(roster->by_name); i++)
        g_hash_table_unref(roster->by_name[i]);
    g_array_unref(roster->places);
    g_array_unref(roster->tags);
    g_mutex_clear(&roster->lock);
    g_free(roster);
}

static struct target *target_named(struct ittg_roster *roster, enum ittg_recorded_target kind,
                                   const char *name)
{
    struct target *target = g_hash_table_lookup(roster->by_name[kind], name);

    if (!target) {
        target = g_new0(struct target, 1);
        target->shown = (struct ittg_target){.kind = kind, .name = g_strdup(name)};
        target->hits = g_hash_table_new(NULL, NULL);
        target->tag_hits = g_array_new(false, false, sizeof(guint));
        g_hash_table_insert(roster->by_name[kind], target->shown.name, target);
    }
    return target;
}

/* ---- Samples ---- */

/* The user cannot change the system's libraries and headers, so time in them counts for their
 * callers. Clang names some headers by way of /usr/bin/../lib. */
static bool is_the_systems(const char *path)
{
    g_autofree char *plain = g_canonicalize_filename(path, "/");
    return *path == '/' &&
           g_regex_match_simple("^(/usr)?/(lib(32|64|x32|exec)?|include)/", plain, G_REGEX_RAW, 0);
}

/* Our static library and its headers are built into the program, and may have no lines there. */
static bool is_our_source(const char *path)
{
    return g_regex_match_simple("(^|/)(itt/api|include/itt-trace)/", path, G_REGEX_RAW, 0);
}

static bool is_our_function(const char *name)
{
    return name && g_regex_match_simple("^(__itt|itt_trace|ittg|iJIT|omnitrace_user)_", name,
                                        G_REGEX_RAW, 0);
}

static bool is_not_the_users(const char *path)
{
    return is_the_systems(path) || is_our_source(path);
}

static bool is_in_scope(const char *path)
{
    return *path == '/' && !is_the_systems(path) && !strstr(strrchr(path, '/'), "itt_trace");
}

static void learn_place(struct ittg_roster *roster, struct place *place,
                        const struct ittg_code_address *code)
{
    place->is_known = true;
    if (!code->module)
        return;

    g_autofree char *function = ittg_module_function_text(code->module, code->address);
    if (function)
        function[strnlen(function, ITTG_MAX_TEXT)] = '\0';
    struct ittg_source_line source;
    ittg_module_find_line(code->module, code->address, &source);
    if (is_not_the_users(source.file))
        ittg_module_find_inlining_line(code->module, code->address, is_not_the_users, &source);
    place->is_ours = is_our_source(source.file) || is_our_function(function);
    if (place->is_ours)
        return;

    g_autofree char *line = source.line ? g_strdup_printf("%s:%u", source.file, source.line) : NULL;
    place->in_scope = is_in_scope(ittg_module_path(code->module)) && !is_the_systems(source.file);
    place->function = function ? target_named(roster, ITTG_RECORDED_FUNCTION, function) : NULL;
    place->line = line ? target_named(roster, ITTG_RECORDED_LINE, line) : NULL;
}

static uint32_t hits_in(const struct target *target, uint32_t context)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(target->hits, GUINT_TO_POINTER(context)));
}

static void hit(const struct ittg_roster *roster, struct target *target, union ittg_sample_tag tag,
                bool is_innermost)
{
    if (!target)
        return;
    target->weight += is_innermost;
    if (target->last_sample == roster->sample_count) /* Recursion counts once. */
        return;
    target->last_sample = roster->sample_count;
    g_hash_table_insert(target->hits, GUINT_TO_POINTER(tag.context),
                        GUINT_TO_POINTER(hits_in(target, tag.context) + 1));
    if (tag.has_point)
        g_array_append_vals(target->tag_hits, &(guint){roster->tags->len - 1}, 1);
}

static void hear(void *data, uint32_t bits, const struct ittg_code_address *frames,
                 const uint32_t *places, size_t depth)
{
    struct ittg_roster *roster = data;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&roster->lock);
    const union ittg_sample_tag tag = {.bits = bits};
    bool has_met_scope = false;
    size_t first_outside = 0;

    roster->samples[tag.context]++;
    roster->sample_count++;
    if (tag.has_point)
        g_array_append_vals(roster->tags, &tag, 1);
    for (size_t i = 0; i < depth; i++) {
        g_array_set_size(roster->places, MAX(roster->places->len, places[i] + 1));
        struct place *place = &g_array_index(roster->places, struct place, places[i]);
        if (!place->is_known)
            learn_place(roster, place, &frames[i]);
        if (place->is_ours) /* So are the helpers that it calls, whatever their names. */
            first_outside = i + 1;
    }
    for (size_t i = 0; i < depth; i++) {
        const struct place *place = &g_array_index(roster->places, struct place, places[i]);
        bool is_innermost = place->in_scope && i >= first_outside && !has_met_scope;
        hit(roster, place->function, tag, is_innermost);
        hit(roster, place->line, tag, is_innermost);
        has_met_scope |= is_innermost;
    }
}

struct ittg_stack_listener ittg_roster_listener(struct ittg_roster *roster)
{
    return (struct ittg_stack_listener){hear, roster};
}

double ittg_roster_sample_need(struct ittg_roster *roster)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&roster->lock);

    if (roster->kind == ITTG_RECORDED_TASK)
        return 0;
    return roster->sample_count < AMPLE_SAMPLES ? 2 : 0.5;
}

guint ittg_roster_tag_count(struct ittg_roster *roster)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&roster->lock);
    return roster->tags->len;
}

struct ittg_lean ittg_lean_of(struct ittg_roster *roster, const struct ittg_target *shown,
                              uint32_t point, guint first)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&roster->lock);
    return ittg_measure_lean(roster->tags, ((const struct target *)shown)->tag_hits, first, point);
}

/* Contexts that have no sample are taken to be like those that have just one. */
static double unsampled_share(const struct ittg_roster *roster, const struct target *target)
{
    double hits = 0, samples = 0;

    for (uint32_t i = 0; i < ITTG_BOARD_CONTEXTS; i++) {
        if (roster->samples[i] == 1) {
            hits += hits_in(target, i);
            samples++;
        }
    }
    return hits / (samples + 1);
}

static double share_in(const struct ittg_roster *roster, const struct target *target,
                       uint32_t context, double unsampled)
{
    uint32_t samples = roster->samples[context];
    return samples ? (double)hits_in(target, context) / samples : unsampled;
}

/* ---- Choosing ---- */

static int compare_weights(const void *left, const void *right)
{
    const struct target *const *a = left, *const *b = right;
    return ((*a)->weight < (*b)->weight) - ((*a)->weight > (*b)->weight);
}

static GPtrArray *list_targets(const struct ittg_roster *roster, enum ittg_recorded_target kind)
{
    GPtrArray *all = g_ptr_array_new();
    GHashTableIter each;

    g_hash_table_iter_init(&each, roster->by_name[kind]);
    for (void *target; g_hash_table_iter_next(&each, NULL, &target);)
        g_ptr_array_add(all, target);
    g_ptr_array_sort(all, compare_weights);
    return all;
}

/* Only those that match best, so that `step` is not `World::step` where there is a plain one. */
static void add_answering(const struct ittg_roster *roster, enum ittg_recorded_target kind,
                          const char *typed, GPtrArray *found)
{
    g_autoptr(GPtrArray) all = list_targets(roster, kind);
    enum ittg_name_match best = ITTG_MATCH_END;

    for (guint i = 0, before = found->len; i < all->len; i++) {
        struct target *target = all->pdata[i];
        enum ittg_name_match match = ittg_match_name(kind, target->shown.name, typed);
        if (match > best)
            g_ptr_array_set_size(found, (int)before);
        best = MAX(best, match);
        if (match == best)
            g_ptr_array_add(found, target);
    }
}

static void add_wanted(const struct ittg_roster *roster, const char *typed, GPtrArray *found)
{
    for (guint kind = 0, before = found->len; kind < ITTG_RECORDED_TARGET_KINDS; kind++) {
        if (roster->kind == kind || (roster->kind == ITTG_ANY_TARGET_KIND && found->len == before))
            add_answering(roster, kind, typed, found);
    }
}

static void add_busiest(const struct ittg_roster *roster, enum ittg_recorded_target kind,
                        GPtrArray *found)
{
    g_autoptr(GPtrArray) all = list_targets(roster, kind);
    struct target **targets = (struct target **)all->pdata;

    for (guint i = 0; i < MIN(all->len, MOST_CANDIDATES); i++) {
        if (targets[i]->weight > 0 && targets[i]->weight >= LEAST_WEIGHT * targets[0]->weight)
            g_ptr_array_add(found, targets[i]);
    }
}

/* Returns whether they take much of the program's time. */
static bool weigh_tasks(struct ittg_roster *roster)
{
    uint64_t all_ns = 0, heaviest_ns = 0;

    for (uint32_t i = 0; i < ITTG_BOARD_CONTEXTS; i++)
        all_ns += roster->plain.contexts[i];
    for (uint32_t i = 0; i < ITTG_BOARD_TASKS; i++) {
        uint64_t ns = roster->plain.tasks[i];
        g_autofree char *name = ns ? ittg_board_text(&roster->board->task_names[i]) : NULL;
        if (name) {
            struct target *target = target_named(roster, ITTG_RECORDED_TASK, name);
            target->task = i + 1;
            target->weight = (double)ns;
            heaviest_ns = MAX(heaviest_ns, ns);
        }
    }
    return (double)heaviest_ns > LEAST_TASK_SHARE * (double)all_ns;
}

static GPtrArray *find_candidates(struct ittg_roster *roster)
{
    GPtrArray *found = g_ptr_array_new();
    bool has_busy_tasks = weigh_tasks(roster);

    for (char *const *typed = roster->wanted; typed && *typed; typed++)
        add_wanted(roster, *typed, found);
    if (roster->wanted)
        return found;

    bool is_open = roster->kind == ITTG_ANY_TARGET_KIND;
    add_busiest(roster, is_open ? ITTG_RECORDED_FUNCTION : roster->kind, found);
    if (is_open && (has_busy_tasks || (!found->len && roster->sample_count >= LEAST_SAMPLES))) {
        g_ptr_array_set_size(found, 0);
        add_busiest(roster, ITTG_RECORDED_TASK, found);
    }
    return found;
}

/* The root evens the odds: a light target needs as many experiments as a heavy one. */
static double odds_of(const struct ittg_roster *roster, const struct target *target)
{
    if (!target->task && roster->sample_count < LEAST_SAMPLES)
        return 0;
    return (roster->wanted ? 1 : sqrt(target->weight)) *
           (target->shown.experiments < FIRST_EXPERIMENTS ? NEWCOMER_ODDS : 1);
}

struct ittg_target *ittg_choose_target(struct ittg_roster *roster)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&roster->lock);
    g_autoptr(GPtrArray) candidates = find_candidates(roster);
    struct target *chosen = NULL;
    double total = 0;

    for (guint i = 0; i < candidates->len; i++) {
        double odds = odds_of(roster, candidates->pdata[i]);
        total += odds;
        if (g_random_double() * total < odds)
            chosen = candidates->pdata[i];
    }
    if (chosen && !(roster->wanted && roster->wanted[1]))
        roster->kind = chosen->shown.kind;
    return chosen ? &chosen->shown : NULL;
}

bool ittg_roster_may_find_target(struct ittg_roster *roster)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&roster->lock);
    g_autoptr(GPtrArray) candidates = find_candidates(roster);

    return candidates->len ||
           (roster->kind != ITTG_RECORDED_TASK && roster->sample_count < AMPLE_SAMPLES);
}

/* ---- Running times ---- */

void ittg_aim_at(struct ittg_roster *roster, const struct ittg_target *shown)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&roster->lock);
    const struct target *target = (const struct target *)shown;
    double unsampled = unsampled_share(roster, target);

    ITTG_SET(roster->board->task, target->task);
    for (uint32_t i = 0; i < ITTG_BOARD_CONTEXTS; i++)
        ITTG_SET(roster->board->shares[i],
                 (uint32_t)(share_in(roster, target, i, unsampled) * ITTG_WHOLE));
}

void ittg_begin_plain_stretch(struct ittg_roster *roster)
{
    roster->before_ns = ittg_monotonic_ns();
    for (uint32_t i = 0; i < ITTG_BOARD_TASKS; i++)
        roster->before.tasks[i] = ITTG_GET(roster->board->task_ns[i]);
    for (uint32_t i = 0; i < ITTG_BOARD_CONTEXTS; i++)
        roster->before.contexts[i] = ITTG_GET(roster->board->context_ns[i]);
}

struct ittg_presence ittg_end_plain_stretch(struct ittg_roster *roster)
{
    const struct ittg_board *board = roster->board;
    struct ittg_presence presence = {.elapsed_ns = ittg_monotonic_ns() - roster->before_ns};
    uint32_t task = ITTG_GET(board->task);

    roster->plain_ns += presence.elapsed_ns;
    for (uint32_t i = 0; i < ITTG_BOARD_TASKS; i++) {
        uint64_t ns = ITTG_GET(board->task_ns[i]) - roster->before.tasks[i];
        roster->plain.tasks[i] += ns;
        presence.running_ns += task == i + 1 ? ns : 0;
    }
    for (uint32_t i = 0; i < ITTG_BOARD_CONTEXTS; i++) {
        uint64_t ns = ITTG_GET(board->context_ns[i]) - roster->before.contexts[i];
        roster->plain.contexts[i] += ns;
        presence.running_ns += ns * ITTG_GET(board->shares[i]) / ITTG_WHOLE;
    }
    return presence;
}

static void record_target(const struct ittg_roster *roster, const struct target *target)
{
    double running_ns = target->task ? (double)roster->plain.tasks[target->task - 1] : 0;
    double unsampled = unsampled_share(roster, target), variance = 0;

    for (uint32_t i = 0; i < ITTG_BOARD_CONTEXTS; i++) {
        double ns = (double)roster->plain.contexts[i];
        double share = share_in(roster, target, i, unsampled);
        running_ns += share * ns;
        variance += ns * ns * share * (1 - share) / MAX(roster->samples[i], 1);
    }
    struct ittg_target_record record = {
        {(uint64_t)running_ns, roster->plain_ns},
        target->shown.kind,
        (uint32_t)(1e6 * MIN(sqrt(variance) / (running_ns + 1), 1))};
    const char *name = target->shown.name;
    ittg_define(&(struct ittg_record){ITTG_RECORD_TARGET,
                                      {{&record, sizeof(record)}, {name, strlen(name) + 1}}});
}

void ittg_record_targets(struct ittg_roster *roster)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&roster->lock);
    GHashTableIter each;

    for (size_t kind = 0; kind < ITTG_RECORDED_TARGET_KINDS; kind++) {
        g_hash_table_iter_init(&each, roster->by_name[kind]);
        for (struct target *target; g_hash_table_iter_next(&each, NULL, (void **)&target);) {
            if (target->shown.experiments)
                record_target(roster, target);
        }
    }
}

/* ---- Advice ---- */

static const char *why_no_candidate(const struct ittg_roster *roster)
{
    if (roster->kind == ITTG_RECORDED_TASK)
        return "The program ran no ITT task while it made progress. Try --select function.";
    if (roster->sample_count < LEAST_SAMPLES)
        return "The program used too little CPU time to tell where it goes. Run it for longer, or "
               "with --repeat. If it mostly waits, no code of its own is worth making faster.";
    if (roster->kind == ITTG_RECORDED_LINE)
        return "The code that ran has no debug information. Build it with -g, or try --select "
               "function.";
    return "The code that ran has no symbols, or is in the system's libraries. Do not strip the "
           "program, add ITT tasks to it, or name a library's function with --target.";
}

char **ittg_explain_missing_targets(struct ittg_roster *roster)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&roster->lock);
    g_autoptr(GPtrArray) found = find_candidates(roster);
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    g_autoptr(GStrvBuilder) advice = g_strv_builder_new();

    if (!roster->wanted && !(found->len && odds_of(roster, found->pdata[0]) > 0))
        g_strv_builder_add(advice, why_no_candidate(roster));
    for (guint kind = 0; kind < ITTG_RECORDED_TARGET_KINDS; kind++)
        g_ptr_array_extend_and_steal(seen, list_targets(roster, kind));
    for (char *const *typed = roster->wanted; typed && *typed; typed++) {
        g_ptr_array_set_size(found, 0);
        add_wanted(roster, *typed, found);
        if (!found->len) {
            g_autofree char *sentence = ittg_explain_unknown_name(*typed, seen);
            g_strv_builder_add(advice, sentence);
        }
    }
    return g_strv_builder_end(advice);
}

char **ittg_explain_ambiguous_targets(struct ittg_roster *roster)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&roster->lock);
    g_autoptr(GStrvBuilder) advice = g_strv_builder_new();

    for (char *const *typed = roster->wanted; typed && *typed; typed++) {
        g_autoptr(GPtrArray) found = g_ptr_array_new();
        add_wanted(roster, *typed, found);
        if (found->len > 1) {
            g_autofree char *sentence = ittg_explain_ambiguous_name(*typed, found);
            g_strv_builder_add(advice, sentence);
        }
    }
    return g_strv_builder_end(advice);
}
