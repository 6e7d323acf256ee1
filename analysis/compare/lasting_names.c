#include "analysis/compare/lasting_names.h"

#include "analysis/answers/culprits.h"
#include "analysis/wait_kind.h"

#include <string.h>

#define KERNEL_NAME_LENGTH 15

/* What compilers add to the name of a copy or a part of a function, and Rust's hash. */
#define COMPILER_SUFFIX                                                                  \
    "( \\[clone "                                                                        \
    "[^]]*\\]|\\.(constprop|isra|part|cold|lto_priv|llvm|__uniq|localalias)(\\.[0-9]+)*" \
    "|::h[0-9a-f]{16})+$"

struct ittg_lasting_names ittg_lasting_names_new(const struct ittg_added_run *run)
{
    const struct ittg_timeline *timeline = run->graph->timeline;

    return (struct ittg_lasting_names){
        run,
        ittg_wait_sites_new(run->graph),
        g_new0(const struct ittg_thread_group *, run->graph->actor_count),
        g_new0(const char *, timeline->name_count),
        g_new0(const char *, timeline->profile->frame_count),
        g_new0(const char *, timeline->profile->frame_count),
        g_string_chunk_new(4096),
    };
}

void ittg_lasting_names_clear(struct ittg_lasting_names *names)
{
    ittg_wait_sites_clear(&names->sites);
    g_free(names->by_actor);
    g_free(names->by_function);
    g_free(names->by_stack);
    g_free(names->by_frame);
    g_string_chunk_free(names->texts);
}

/* Frees the text. Equal texts are kept at one address. */
static const char *keep(GStringChunk *texts, char *text)
{
    const char *kept = g_string_chunk_insert_const(texts, text);

    g_free(text);
    return kept;
}

/* ---- Threads ---- */

/* The jobs of a pool fall to other workers in each run, so "Worker 3" is "Worker *". */
static char *without_numbers(const char *name)
{
    GString *pattern = g_string_new(NULL);

    for (const char *c = name; *c; c++) {
        if (!g_ascii_isdigit(*c))
            g_string_append_c(pattern, *c);
        else if (!g_ascii_isdigit(c[1]))
            g_string_append_c(pattern, '*');
    }
    return g_string_free(pattern, false);
}

/* Returns the group with that key, which is shown as `name` unless it has threads of other names.
 * The keys of threads that have no name of their own start with a digit, as no pattern does. */
static const struct ittg_thread_group *group_of(struct ittg_measures *measures, const char *key,
                                                const char *name)
{
    struct ittg_thread_group *group = g_hash_table_lookup(measures->threads, key);

    if (!group) {
        group = g_new0(struct ittg_thread_group, 1);
        group->key = g_string_chunk_insert(measures->texts, key);
        g_hash_table_insert(measures->threads, (char *)group->key, group);
    }
    if (!group->name || g_ascii_isdigit(*key))
        group->name = g_string_chunk_insert_const(measures->texts, name);
    else if (!g_str_equal(group->name, name))
        group->name = group->key;
    return group;
}

static const struct ittg_thread_group *find_thread(const struct ittg_added_run *run,
                                                   const struct ittg_actor *actor)
{
    const struct ittg_process *process = &run->graph->timeline->processes[actor->process];
    bool is_games = actor->process == run->selection->series->process;

    /* A thread that has no name bears its program's, and the two builds may be named apart. */
    if (is_games && strncmp(actor->name, process->name, KERNEL_NAME_LENGTH) == 0) {
        g_autofree char *others = g_strconcat(actor->name, " (unnamed threads)", NULL);
        return actor->tid == process->pid ? group_of(run->measures, "0", actor->name)
                                          : group_of(run->measures, "1", others);
    }
    g_autofree char *pattern = without_numbers(actor->name);
    return group_of(run->measures, pattern, actor->name);
}

const struct ittg_thread_group *ittg_lasting_thread(struct ittg_lasting_names *names,
                                                    uint32_t actor)
{
    const struct ittg_wait_graph *graph = names->run->graph;
    const struct ittg_actor *thread = &graph->actors[actor];

    if (!names->by_actor[actor] && thread->name && thread->tid &&
        thread->process < graph->timeline->traced_process_count)
        names->by_actor[actor] = find_thread(names->run, thread);
    return names->by_actor[actor];
}

/* ---- Functions ---- */

static char *without_suffix(const char *symbol)
{
    static GRegex *suffix;

    if (g_once_init_enter(&suffix))
        g_once_init_leave(&suffix, g_regex_new(COMPILER_SUFFIX, 0, 0, NULL));
    return g_regex_replace_literal(suffix, symbol, -1, 0, "", 0, NULL) ?: g_strdup(symbol);
}

/* Addresses move with each build, so a module's code without symbols is one function. */
static const char *function_of(struct ittg_lasting_names *names, uint32_t frame)
{
    const struct ittg_timeline *timeline = names->run->graph->timeline;
    uint32_t index = timeline->profile->frames[frame].function;
    const struct ittg_name *function = &timeline->names[index];
    const char *module =
        function->origin == ITTG_FUNCTION_OF_PROGRAM ? "the program" : function->domain;

    if (!names->by_function[index])
        names->by_function[index] = keep(
            names->texts, function->lacks_symbol ? g_strdup_printf("(unnamed code of %s)", module)
                                                 : without_suffix(function->text));
    return names->by_function[index];
}

const char *ittg_lasting_culprit(struct ittg_lasting_names *names, uint32_t stack)
{
    if (!names->by_stack[stack])
        names->by_stack[stack] =
            function_of(names, ittg_culprit_of_stack(names->run->graph->timeline, NULL, stack, 0));
    return names->by_stack[stack];
}

const char *ittg_lasting_caller(struct ittg_lasting_names *names, uint32_t frame)
{
    static const char unfit[] = "";
    const struct ittg_timeline *timeline = names->run->graph->timeline;

    if (!names->by_frame[frame]) {
        bool is_fit = !timeline->names[timeline->profile->frames[frame].function].lacks_symbol &&
                      !ittg_culprit_says_little(timeline, frame);
        names->by_frame[frame] = is_fit ? function_of(names, frame) : unfit;
    }
    return names->by_frame[frame] == unfit ? NULL : names->by_frame[frame];
}

const char *ittg_lasting_wait(struct ittg_lasting_names *names, uint32_t actor,
                              const struct ittg_graph_wait *wait)
{
    bool has_stack =
        wait->source == ITTG_WAIT_FROM_RECORD && wait->recorded->frame != ITTG_NO_INDEX;
    const char *site = has_stack ? ittg_lasting_culprit(names, wait->recorded->frame)
                                 : ittg_wait_site(&names->sites, actor, wait);
    const char *kind = ittg_wait_kinds[wait->kind].table_word;

    return keep(names->texts, g_strconcat(kind, " in ", site ?: "(unknown place)", NULL));
}

const char *ittg_lasting_hitch_cause(struct ittg_lasting_names *names,
                                     const struct ittg_cause *cause)
{
    bool is_of_file = cause->kind == ITTG_CAUSE_IO || cause->kind == ITTG_CAUSE_PAGE_FAULT;
    const char *name = cause->function == ITTG_NO_INDEX || is_of_file
                           ? cause->name
                           : function_of(names, cause->function);

    return keep(names->texts, g_strconcat("hitches from ", name, NULL));
}
