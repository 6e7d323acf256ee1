#include "analysis/thread_filter.h"

#include "analysis/profile.h"
#include "analysis/text.h"

#include <string.h>

#define KERNEL_NAME_BYTES 15
#define LONGEST_UNCUT_NAME 64 /* Of those that are compared with a cut one. */
#define LISTED_NAMES 30

/* A thread or a process. */
struct choosable {
    const char *name;
    uint32_t id;
    uint32_t process;
    bool *chosen;
};

/* Only those that match best are chosen. An id comes before a name of digits, because the thread
 * with that name has an id of its own to be asked for by. */
enum name_match {
    MATCH_NONE,
    MATCH_PATTERN,
    MATCH_CUT,
    MATCH_LOOSE,
    MATCH_EXACT,
    MATCH_ID,
};

/* The kernel may have cut the name within a character, whose bytes were then replaced. */
static bool is_cut_from(const char *cut, const char *whole)
{
    g_autofree char *kept = g_strdup(cut);
    char *replaced = strstr(kept, "\uFFFD");

    if (replaced ? strlen(cut) < KERNEL_NAME_BYTES : strlen(cut) != KERNEL_NAME_BYTES)
        return false;
    if (replaced)
        *replaced = '\0';
    for (const char *end = whole; *end && end - whole < LONGEST_UNCUT_NAME;) {
        end = g_utf8_next_char(end);
        g_autofree char *start = g_strndup(whole, (size_t)(end - whole));
        if (ittg_text_same_word(start, kept))
            return true;
    }
    return false;
}

static bool fits_pattern(const char *pattern, const char *name)
{
    g_autofree char *folded_pattern = g_utf8_casefold(pattern, -1);
    g_autofree char *folded_name = g_utf8_casefold(name, -1);
    return g_pattern_match_simple(folded_pattern, folded_name);
}

static enum name_match match_of(const struct choosable *candidate, const char *typed)
{
    g_autofree char *id = g_strdup_printf("%u", candidate->id);
    g_autofree char *bare = g_strstrip(g_strdup(typed));
    const char *name = candidate->name;

    if (g_str_equal(bare, id))
        return MATCH_ID;
    if (g_str_equal(typed, name))
        return MATCH_EXACT;
    if (ittg_text_same_word(typed, name))
        return MATCH_LOOSE;
    if (is_cut_from(name, typed) || is_cut_from(typed, name))
        return MATCH_CUT;
    return fits_pattern(typed, name) ? MATCH_PATTERN : MATCH_NONE;
}

/* Each name once, with the id of the first that has it. */
static char *list_names(const GArray *candidates)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    GString *list = g_string_new(NULL);

    for (guint i = 0; i < candidates->len; i++) {
        const struct choosable *candidate = &g_array_index(candidates, struct choosable, i);
        if (g_hash_table_add(names, (char *)candidate->name) &&
            g_hash_table_size(names) <= LISTED_NAMES)
            g_string_append_printf(list, "%s'%s' (%u)", i ? ", " : "", candidate->name,
                                   candidate->id);
    }
    if (g_hash_table_size(names) > LISTED_NAMES)
        g_string_append_printf(list, " and %u more", g_hash_table_size(names) - LISTED_NAMES);
    return g_string_free(list, false);
}

static bool choose_matches(const GArray *candidates, const char *typed)
{
    const struct choosable *all = (const struct choosable *)candidates->data;
    enum name_match *matches = g_new(enum name_match, candidates->len);
    enum name_match best = MATCH_NONE;

    for (guint i = 0; i < candidates->len; i++) {
        matches[i] = match_of(&all[i], typed);
        best = MAX(best, matches[i]);
    }
    for (guint i = 0; best != MATCH_NONE && i < candidates->len; i++)
        *all[i].chosen |= matches[i] == best;
    g_free(matches);
    return best != MATCH_NONE;
}

/* A program may be given by the path that started it. */
static bool choose(const GArray *candidates, char *const *words, const char *noun, GError **error)
{
    for (; *words; words++) {
        g_autofree char *typed = g_utf8_make_valid(*words, -1);
        const char *slash = strrchr(typed, '/');
        if (choose_matches(candidates, typed) || (slash && choose_matches(candidates, slash + 1)))
            continue;

        g_autofree char *list = list_names(candidates);
        g_set_error(error, ITTG_ERROR, 0, "unknown %s '%s'; %s%s", noun, typed,
                    *list ? "choose from: " : "there is none", list);
        return false;
    }
    return true;
}

static bool choose_processes(struct ittg_thread_filter *filter,
                             const struct ittg_timeline *timeline, char *const *words,
                             GError **error)
{
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(struct choosable));

    for (uint32_t i = 0; i < timeline->process_count; i++) {
        const struct ittg_process *process = &timeline->processes[i];
        struct choosable candidate = {process->name, process->pid, i, &filter->processes[i]};
        filter->processes[i] = !words;
        g_array_append_val(candidates, candidate);
    }
    return !words || choose(candidates, words, "process", error);
}

static GArray *list_threads(struct ittg_thread_filter *filter, const struct ittg_timeline *timeline)
{
    GArray *candidates = g_array_new(false, false, sizeof(struct choosable));

    for (uint32_t i = 0; i < timeline->track_count; i++) {
        const struct ittg_track *track = &timeline->tracks[i];
        struct choosable candidate = {track->name, track->tid, track->process, &filter->tracks[i]};
        if (track->tid && track->thread == i && filter->processes[track->process])
            g_array_append_val(candidates, candidate);
    }
    for (uint32_t i = 0; i < timeline->profile->thread_count; i++) {
        const struct ittg_sampled_thread *thread = &timeline->profile->threads[i];
        struct choosable candidate = {thread->name, thread->tid, thread->process,
                                      &filter->sampled_threads[i]};
        if (filter->processes[thread->process])
            g_array_append_val(candidates, candidate);
    }
    return candidates;
}

static bool choose_threads(struct ittg_thread_filter *filter, const struct ittg_timeline *timeline,
                           char *const *words, GError **error)
{
    g_autoptr(GArray) candidates = list_threads(filter, timeline);

    if (!choose(candidates, words, "thread", error))
        return false;
    memset(filter->processes, 0, timeline->process_count * sizeof(bool));
    for (guint i = 0; i < candidates->len; i++) {
        const struct choosable *candidate = &g_array_index(candidates, struct choosable, i);
        filter->processes[candidate->process] |= *candidate->chosen;
    }
    for (uint32_t i = 0; i < timeline->track_count; i++) {
        if (timeline->tracks[i].tid)
            filter->tracks[i] = filter->tracks[timeline->tracks[i].thread];
    }
    return true;
}

static void keep_whole_processes(struct ittg_thread_filter *filter,
                                 const struct ittg_timeline *timeline)
{
    for (uint32_t i = 0; i < timeline->track_count; i++)
        filter->tracks[i] = filter->processes[timeline->tracks[i].process];
    for (uint32_t i = 0; i < timeline->profile->thread_count; i++)
        filter->sampled_threads[i] = filter->processes[timeline->profile->threads[i].process];
}

struct ittg_thread_filter *ittg_thread_filter_new(const struct ittg_timeline *timeline,
                                                  char *const *threads, char *const *processes,
                                                  GError **error)
{
    struct ittg_thread_filter *filter = g_new(struct ittg_thread_filter, 1);

    *filter = (struct ittg_thread_filter){
        .grain = threads ? ITTG_GRAIN_THREAD : ITTG_GRAIN_PROCESS,
        .processes = g_new0(bool, timeline->process_count),
        .tracks = g_new0(bool, timeline->track_count),
        .sampled_threads = g_new0(bool, timeline->profile->thread_count),
    };
    if (!choose_processes(filter, timeline, processes, error) ||
        (threads && !choose_threads(filter, timeline, threads, error))) {
        ittg_thread_filter_free(filter);
        return NULL;
    }
    if (!threads)
        keep_whole_processes(filter, timeline);
    return filter;
}

void ittg_thread_filter_free(struct ittg_thread_filter *filter)
{
    if (!filter)
        return;
    g_free(filter->processes);
    g_free(filter->tracks);
    g_free(filter->sampled_threads);
    g_free(filter);
}
