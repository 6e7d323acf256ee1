#include "causal/host/advice.h"

#include "causal/host/point_reader.h"
#include "causal/host/target_name.h"
#include "runtime/runtime.h"
#include "util/order.h"

#include <string.h>

#define MOST_NAMED 3u

/* A point's threads that are idle for this part of the time may be held to a rate. */
#define NOTABLE_IDLE_DIVISOR 10

/* It takes about this much to learn the pace and the targets, and then run three experiments. */
#define VISITS_FOR_A_RESULT 100u
#define NS_FOR_A_RESULT 2000000000u

G_GNUC_PRINTF(1, 2) static void advise(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    ittg_define_record(&(struct ittg_record){ITTG_RECORD_ADVICE, {{text, strlen(text) + 1}}});
}

/* ---- Targets ---- */

static int compare_distances(const void *left, const void *right, void *typed)
{
    const struct ittg_causal_target *a = *(void *const *)left, *b = *(void *const *)right;
    return ITTG_COMPARE(ittg_target_name_distance(a->kind, a->name, typed),
                        ittg_target_name_distance(b->kind, b->name, typed));
}

static char *list_names(const GPtrArray *targets)
{
    GString *list = g_string_new(NULL);

    for (guint i = 0; i < MIN(targets->len, MOST_NAMED); i++)
        g_string_append_printf(list, "%s\"%s\"", i ? ", " : "",
                               ((const struct ittg_causal_target *)targets->pdata[i])->name);
    if (targets->len > MOST_NAMED)
        g_string_append_printf(list, " and %u more", targets->len - MOST_NAMED);
    return g_string_free(list, false);
}

char *ittg_advice_on_unknown_name(const char *typed, const GPtrArray *seen)
{
    static const char *const kinds[] = {"task", "function", "line"};
    g_autoptr(GPtrArray) near = g_ptr_array_new();

    for (guint i = 0; i < seen->len; i++) {
        const struct ittg_causal_target *target = seen->pdata[i];
        if (ittg_target_name_match(target->kind, target->name, typed))
            return g_strdup_printf("The target \"%s\" is a %s, which --select rules out. Leave "
                                   "that out, or give --select %s.",
                                   typed, kinds[target->kind], kinds[target->kind]);
        if (ittg_target_name_distance(target->kind, target->name, typed) != ITTG_TOO_DISTANT)
            g_ptr_array_add(near, seen->pdata[i]);
    }
    if (!near->len)
        return g_strdup_printf(
            "The target \"%s\" was not seen to run. It may be misspelt, inlined, or built without "
            "-g: leave out --target to see what does run.",
            typed);
    g_ptr_array_sort_with_data(near, compare_distances, (void *)typed);
    g_autofree char *list = list_names(near);
    return g_strdup_printf(
        "The target \"%s\" was not seen to run. Nearest to it among those that were: %s.", typed,
        list);
}

static const char *why_no_candidate(const struct ittg_target_choice *choice)
{
    if (choice->kind == ITTG_RECORDED_TASK)
        return "The program ran no ITT task while it made progress. Try --select function.";
    if (choice->targets->sample_count < ITTG_LEAST_TARGET_SAMPLES)
        return "The program used too little CPU time to tell where it goes. Run it for longer, or "
               "with --repeat. If it mostly waits, no code of its own is worth making faster.";
    if (choice->kind == ITTG_RECORDED_LINE)
        return "The code that ran has no debug information. Build it with -g, or try --select "
               "function.";
    return "The code that ran has no symbols, or is in the system's libraries. Do not strip the "
           "program, add ITT tasks to it, or name a library's function with --target.";
}

/* Returns sentences on why there is no target, or why a wanted one was not found. */
static GPtrArray *explain_missing_targets(struct ittg_target_choice choice)
{
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) seen = g_ptr_array_new();

    if (!choice.wanted && !ittg_target_choice_draw(&choice))
        g_ptr_array_add(sentences, g_strdup(why_no_candidate(&choice)));
    for (guint kind = 0; kind < ITTG_RECORDED_TARGET_KINDS; kind++)
        g_ptr_array_extend_and_steal(seen, ittg_targets_list(choice.targets, kind));
    for (char *const *typed = choice.wanted; typed && *typed; typed++) {
        g_autoptr(GPtrArray) found = g_ptr_array_new();
        ittg_target_choice_match(&choice, *typed, found);
        if (!found->len)
            g_ptr_array_add(sentences, ittg_advice_on_unknown_name(*typed, seen));
    }
    return sentences;
}

static void advise_on_ambiguous_names(const struct ittg_target_choice *choice)
{
    for (char *const *typed = choice->wanted; typed && *typed; typed++) {
        g_autoptr(GPtrArray) found = g_ptr_array_new();
        ittg_target_choice_match(choice, *typed, found);
        g_autofree char *list = list_names(found);
        if (found->len > 1)
            advise("The target \"%s\" fits %s, and each is tried by itself. Give more of the name "
                   "to choose one.",
                   *typed, list);
    }
}

/* ---- Progress points ---- */

static void advise_on_withheld(const struct ittg_experiment_writer *writer)
{
    for (uint32_t point = 0; point < ITTG_SHM_POINTS; point++) {
        g_autoptr(GString) targets = g_string_new(NULL);
        for (const GSList *each = writer->coz_series; each; each = each->next) {
            const struct ittg_coz_series *series = each->data;
            if (series->point == point && series->is_withheld)
                g_string_append_printf(targets, "%s%s", targets->len ? ", " : "",
                                       series->target->name);
        }
        g_autofree char *name = ittg_shm_name_copy(&writer->targets->shm->point_names[point]);
        if (targets->len && name)
            advise("For the latency of \"%s\", experiments on %s are left out. Several threads ran "
                   "at once, and COZ_BEGIN and COZ_END do not tell which of them was within a "
                   "request. Use OMNITRACE_CAUSAL_BEGIN and OMNITRACE_CAUSAL_END, or make the "
                   "targets ITT tasks.",
                   name, targets->str);
    }
}

static void advise_on_idling(const struct ittg_experiment_shm *shm, uint64_t elapsed_ns)
{
    for (size_t i = 0; i < ITTG_SHM_POINTS; i++) {
        g_autofree char *point = ittg_shm_name_copy(&shm->point_names[i]);
        if (point && shm->point_names[i].kind != ITTG_RECORDED_LATENCY &&
            ITTG_SHM_GET(shm->points[i].idle_ns) >= elapsed_ns / NOTABLE_IDLE_DIVISOR)
            advise("The threads that reach \"%s\" often wait for a clock, for I/O or for a core. "
                   "If a limiter or a fixed load sets their rate, its gains are false: run the "
                   "program flat out.",
                   point);
    }
}

static void advise_on_no_experiment(const struct ittg_advice_facts *facts)
{
    if (facts->most_visits <= VISITS_FOR_A_RESULT)
        advise("Too few visits for an experiment: the busiest progress point had %" G_GUINT64_FORMAT
               ", and a result takes over %u. Run the program for longer or with --repeat, or put "
               "a progress point in an inner loop.",
               facts->most_visits, VISITS_FOR_A_RESULT);
    else if (facts->elapsed_ns < NS_FOR_A_RESULT)
        advise("Too little time for an experiment: the program ran for %.2f s, and a result takes "
               "a few seconds. Run it for longer, or with --repeat.",
               (double)facts->elapsed_ns / 1e9);
    else
        advise("No experiment was finished: the visits came in short bursts, or while recording "
               "was paused. Keep the program at work for a few seconds on end.");
}

void ittg_advice_write(const struct ittg_advice_facts *facts, struct ittg_target_choice choice,
                       const struct ittg_experiment_writer *writer)
{
    const struct ittg_experiment_shm *shm = choice.targets->shm;
    g_autoptr(GPtrArray) missing = explain_missing_targets(choice);
    bool was_often_late = facts->late_stretches > facts->stretches / 4;

    if (!ITTG_SHM_GET(shm->is_joined))
        advise(
            "No process took part in the experiments. The program must be linked dynamically, "
            "not set-user-id, and not in a sandbox or behind a script that replaces LD_PRELOAD.");
    else if (!facts->most_visits)
        advise(
            "The program reached no progress point. Presents, swaps and ITT frames are such; or "
            "put OMNITRACE_CAUSAL_PROGRESS, from <omnitrace/causal.h>, where a unit of work ends.");
    else if (!facts->experiments && !was_often_late && (!missing->len || !facts->knows_pace))
        advise_on_no_experiment(facts);
    else
        for (guint i = 0; i < missing->len; i++)
            advise("%s", (const char *)missing->pdata[i]);
    advise_on_ambiguous_names(&choice);
    if (was_often_late)
        advise("Many experiments on latency are left out: this command had to wait for a core, and "
               "could not read the counters of COZ_BEGIN and COZ_END on time. Leave it a core, or "
               "use OMNITRACE_CAUSAL_BEGIN and OMNITRACE_CAUSAL_END.");
    advise_on_withheld(writer);
    if (ITTG_SHM_GET(shm->has_dropped_names))
        advise("Experiments have room for 64 progress points and about 1,000 names of tasks. The "
               "later ones are left out.");
    /* Only the plain stretches are looked at, so this is half of those. */
    if (facts->experiments && facts->crowded_stretches > facts->stretches / 4)
        advise("More threads were ready to run than there are cores, which distorts experiments. "
               "Stop other work, or give the program fewer threads.");
    if (facts->experiments)
        advise_on_idling(shm, facts->elapsed_ns);
}
