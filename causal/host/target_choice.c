#include "causal/host/target_choice.h"

#include "causal/host/target_name.h"

#include <math.h>

/* Experiments are few, so they go to this many targets, of at least this weight to the heaviest. */
#define MOST_CANDIDATES 10u
#define LEAST_WEIGHT 0.02

/* Tasks are the default if one of them has this share of all running time. */
#define LEAST_TASK_SHARE 0.01

/* A target is favoured until it has enough experiments for a result. */
#define FIRST_EXPERIMENTS 3u
#define NEWCOMER_ODDS 8

#define AMPLE_SAMPLES 500u

/* Only those that match best count, so `step` is not `World::step` where there is a plain one. */
void ittg_target_choice_match(const struct ittg_target_choice *choice, const char *typed,
                              GPtrArray *found)
{
    guint before = found->len;

    for (guint kind = 0; kind < ITTG_RECORDED_TARGET_KINDS && found->len == before; kind++) {
        if (choice->kind != kind && choice->kind != ITTG_ANY_TARGET_KIND)
            continue;
        g_autoptr(GPtrArray) all = ittg_targets_list(choice->targets, kind);
        enum ittg_name_match best = ITTG_MATCH_END;
        for (guint i = 0; i < all->len; i++) {
            struct ittg_causal_target *target = all->pdata[i];
            enum ittg_name_match match = ittg_target_name_match(kind, target->name, typed);
            if (match > best)
                g_ptr_array_set_size(found, (int)before);
            best = MAX(best, match);
            if (match == best)
                g_ptr_array_add(found, target);
        }
    }
}

static GPtrArray *list_busiest(struct ittg_targets *targets, enum ittg_recorded_target kind)
{
    GPtrArray *list = ittg_targets_list(targets, kind);
    struct ittg_causal_target **all = (struct ittg_causal_target **)list->pdata;
    guint count = 0;

    while (count < MIN(list->len, MOST_CANDIDATES) && all[count]->weight > 0 &&
           all[count]->weight >= LEAST_WEIGHT * all[0]->weight)
        count++;
    g_ptr_array_set_size(list, (int)count);
    return list;
}

static GPtrArray *list_usual_candidates(struct ittg_targets *targets)
{
    g_autoptr(GPtrArray) tasks = list_busiest(targets, ITTG_RECORDED_TASK);
    g_autoptr(GPtrArray) functions = list_busiest(targets, ITTG_RECORDED_FUNCTION);
    const struct ittg_causal_target *heaviest = tasks->len ? tasks->pdata[0] : NULL;
    uint64_t all_ns = 0;

    for (uint32_t i = 0; i < ITTG_SHM_CONTEXTS; i++)
        all_ns += targets->plain.contexts[i];
    bool has_busy_task = heaviest && heaviest->weight > LEAST_TASK_SHARE * (double)all_ns;
    bool lacks_functions = !functions->len && targets->sample_count >= ITTG_LEAST_TARGET_SAMPLES;
    return g_ptr_array_ref(has_busy_task || lacks_functions ? tasks : functions);
}

static GPtrArray *list_candidates(const struct ittg_target_choice *choice)
{
    if (!choice->wanted)
        return choice->kind == ITTG_ANY_TARGET_KIND ? list_usual_candidates(choice->targets)
                                                    : list_busiest(choice->targets, choice->kind);
    GPtrArray *found = g_ptr_array_new();
    for (char *const *typed = choice->wanted; *typed; typed++)
        ittg_target_choice_match(choice, *typed, found);
    return found;
}

/* The square root evens the odds, since a light target needs as many experiments as a heavy one. */
static double odds_of(const struct ittg_target_choice *choice,
                      const struct ittg_causal_target *target)
{
    if (!target->task && choice->targets->sample_count < ITTG_LEAST_TARGET_SAMPLES)
        return 0;
    return (choice->wanted ? 1 : sqrt(target->weight)) *
           (target->experiments < FIRST_EXPERIMENTS ? NEWCOMER_ODDS : 1);
}

struct ittg_causal_target *ittg_target_choice_draw(struct ittg_target_choice *choice)
{
    ITTG_TARGETS_LOCK(choice->targets);
    g_autoptr(GPtrArray) candidates = list_candidates(choice);
    struct ittg_causal_target *chosen = NULL;
    double total = 0;

    for (guint i = 0; i < candidates->len; i++) {
        double odds = odds_of(choice, candidates->pdata[i]);
        total += odds;
        if (g_random_double() * total < odds)
            chosen = candidates->pdata[i];
    }
    if (chosen && !(choice->wanted && choice->wanted[1]))
        choice->kind = chosen->kind;
    return chosen;
}

bool ittg_target_choice_may_succeed(const struct ittg_target_choice *choice)
{
    ITTG_TARGETS_LOCK(choice->targets);
    g_autoptr(GPtrArray) candidates = list_candidates(choice);

    return candidates->len ||
           (choice->kind != ITTG_RECORDED_TASK && choice->targets->sample_count < AMPLE_SAMPLES);
}

double ittg_target_choice_sample_need(const struct ittg_target_choice *choice)
{
    ITTG_TARGETS_LOCK(choice->targets);

    if (choice->kind == ITTG_RECORDED_TASK)
        return 0;
    return choice->targets->sample_count < AMPLE_SAMPLES ? 2 : 0.5;
}
