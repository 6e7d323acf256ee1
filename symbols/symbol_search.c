#include "symbols/symbol_search.h"

#include "symbols/build_id.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <fts.h>
#include <string.h>
#include <unistd.h>

struct offered_file {
    char *path;
    char *build_id; /* Empty for a file that is not code. */
};

struct ittg_symbol_search {
    GArray *candidates;
    GHashTable *by_id; /* Their paths. */
    char *servers;
};

static struct ittg_module *open_as(const struct ittg_symbol_search *search, const char *module_path,
                                   const char *path)
{
    return ittg_module_new(
        ittg_held_file_of(ittg_regular_file_open(path)),
        (struct ittg_module_options){module_path, .reached_at = path, .offered = search->by_id});
}

static void clear_candidate(void *data)
{
    g_free(((struct offered_file *)data)->path);
    g_free(((struct offered_file *)data)->build_id);
}

struct ittg_symbol_search *ittg_symbol_search_new(char *const *paths)
{
    struct ittg_symbol_search *search = g_new(struct ittg_symbol_search, 1);
    FTS *walk = paths ? fts_open(paths, FTS_LOGICAL | FTS_NOCHDIR, NULL) : NULL;

    /* libdw would otherwise ask the servers before we have tried all that is at hand. */
    search->servers = g_strdup(g_getenv(DEBUGINFOD_URLS_ENV_VAR));
    g_unsetenv(DEBUGINFOD_URLS_ENV_VAR);
    search->candidates = g_array_new(false, false, sizeof(struct offered_file));
    search->by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_array_set_clear_func(search->candidates, clear_candidate);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_F)
            continue;
        struct ittg_module *module = open_as(search, entry->fts_path, entry->fts_path);
        struct offered_file candidate = {g_strdup(entry->fts_path),
                                         g_strdup(ittg_module_build_id(module))};
        g_array_append_val(search->candidates, candidate);
        g_hash_table_insert(search->by_id, g_strdup(candidate.build_id), g_strdup(candidate.path));
        ittg_module_free(module);
    }
    if (walk)
        fts_close(walk);
    return search;
}

void ittg_symbol_search_free(struct ittg_symbol_search *search)
{
    g_array_unref(search->candidates);
    g_hash_table_unref(search->by_id);
    g_free(search->servers);
    g_free(search);
}

struct choice {
    const struct ittg_symbol_search *search;
    const char *path, *build_id;
    struct ittg_module *best;
    int rank; /* One for the right build, one more with symbols, and one more with lines. */
};

enum {
    HAS_SYMBOLS = 2,
    HAS_LINES
};

static void consider(struct choice *choice, const char *path)
{
    if (choice->rank == HAS_LINES)
        return;

    const GArray *candidates = choice->search->candidates;
    struct ittg_module *module = open_as(choice->search, choice->path, path);
    int rank = ittg_build_id_matches(choice->build_id, ittg_module_build_id(module));
    for (guint i = 0; rank && i < candidates->len; i++) {
        const struct offered_file *candidate = &g_array_index(candidates, struct offered_file, i);
        if (!*candidate->build_id)
            ittg_module_try_pdb(module, candidate->path);
    }
    rank += rank ? ittg_module_has_symbols(module) + ittg_module_has_lines(module) : 0;
    struct ittg_module *loser = rank > choice->rank ? choice->best : module;
    if (rank > choice->rank) {
        choice->best = module;
        choice->rank = rank;
    }
    if (loser)
        ittg_module_free(loser);
}

/* The library brings curl with it, which every other command would pay for as it starts. Returns
 * the path of the file in the library's cache, or sets the obstacle. */
static char *download(const char *servers, const char *build_id, char **obstacle)
{
    void *library = dlopen(DEBUGINFOD_SONAME, RTLD_LAZY);
    if (!library) {
        *obstacle = g_strdup("DEBUGINFOD_URLS is set, but " DEBUGINFOD_SONAME " is not installed");
        return NULL;
    }

#define IMPORT(name) ((__typeof__(&(name)))dlsym(library, #name))
    char *path = NULL;
    g_setenv(DEBUGINFOD_URLS_ENV_VAR, servers, true);
    debuginfod_client *client = IMPORT(debuginfod_begin)();
    int file = client ? IMPORT(debuginfod_find_debuginfo)(client, (const unsigned char *)build_id,
                                                          0, &path)
                      : -ENOMEM;
    IMPORT(debuginfod_end)(client);
    g_unsetenv(DEBUGINFOD_URLS_ENV_VAR);

    if (file >= 0)
        close(file);
    if (file < 0 && file != -ENOENT)
        *obstacle = g_strdup_printf("the debuginfod server failed: %s", g_strerror(-file));
    return file < 0 ? NULL : path;
}

static bool has_same_name(const char *path, const char *module_path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *module_name = g_path_get_basename(module_path);

    return g_str_has_prefix(name, module_name) &&
           (!name[strlen(module_name)] || name[strlen(module_name)] == '.');
}

struct ittg_module *ittg_symbol_search_find(struct ittg_symbol_search *search, const char *path,
                                            const char *build_id, char **obstacle)
{
    struct choice choice = {search, path, .build_id = build_id};
    const char *namesake = NULL;

    for (guint i = 0; i < search->candidates->len; i++) {
        const struct offered_file *candidate =
            &g_array_index(search->candidates, struct offered_file, i);
        if (ittg_build_id_matches(build_id, candidate->build_id))
            consider(&choice, candidate->path);
        else if (has_same_name(candidate->path, path))
            namesake = candidate->path;
    }
    consider(&choice, path);
    g_autofree char *installed = ittg_build_id_installed_path(build_id);
    if (installed) {
        consider(&choice, installed);
        bool asks = choice.rank != HAS_LINES && search->servers && *search->servers;
        g_autofree char *fetched = asks ? download(search->servers, build_id, obstacle) : NULL;
        if (fetched)
            consider(&choice, fetched);
    }
    if (choice.rank < HAS_SYMBOLS && namesake && !*obstacle)
        *obstacle = g_strdup_printf("%s is damaged or of another build", namesake);
    return choice.best;
}
