#include "apps/itt-trace/environment.h"

#include "apps/itt-trace/commands.h"
#include "itt/collector/collector.h"

#include <dlfcn.h>
#include <elf.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LAYER_NAME "VK_LAYER_itt_trace"

enum collector {
    COLLECTOR_OURS,
    COLLECTOR_FOREIGN,
    COLLECTOR_UNLOADABLE,
};

/* The tree may have been moved since it was installed. */
static char *installed_path(const char *from_executable)
{
    g_autofree char *executable = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(executable ?: "/");
    char *path = g_canonicalize_filename(from_executable, folder);

    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        ittg_complain("warning: %s is missing from this installation", path);
    return path;
}

enum place {
    FIRST,
    LAST,
};

static void add_to_list(char ***environment, const char *variable, const char *item,
                        enum place place)
{
    const char *list = g_environ_getenv(*environment, variable) ?: "";
    const char *colon = *list ? ":" : "";
    g_auto(GStrv) items = g_strsplit(list, ":", -1);
    g_autofree char *longer = place == FIRST ? g_strconcat(item, colon, list, NULL)
                                             : g_strconcat(list, colon, item, NULL);

    /* Where the user has already placed it, their order stands. */
    if (!g_strv_contains((const char *const *)items, item))
        *environment = g_environ_setenv(*environment, variable, longer, true);
}

/* First in the list is nearest the program, so that the user's layers also see our calls. */
static void add_layer(char ***environment)
{
    g_autofree char *manifests = installed_path(MANIFESTS_FROM_EXECUTABLE);
    /* The loader ignores the second variable when the first is set. */
    add_to_list(environment, g_getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH",
                manifests, FIRST);
    add_to_list(environment, "VK_INSTANCE_LAYERS", LAYER_NAME, FIRST);
}

/* In a child, because loading someone else's library runs its code. */
static enum collector identify_collector(const char *path)
{
    struct sigaction on_child;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);

    pid_t child = fork();
    if (child == 0) {
        void *library = dlopen(path, RTLD_LAZY);
        _exit(!library                                ? COLLECTOR_UNLOADABLE
              : dlsym(library, ITTG_COLLECTOR_SYMBOL) ? COLLECTOR_OURS
                                                      : COLLECTOR_FOREIGN);
    }
    int status = 0;
    bool answered = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status);

    sigaction(SIGCHLD, &on_child, NULL);
    return answered ? WEXITSTATUS(status) : COLLECTOR_FOREIGN;
}

static void add_collector(char ***environment, const char *variable, const char *from_executable,
                          enum collector (*identify)(const char *path))
{
    const char *theirs = g_getenv(variable);
    enum collector kind = theirs && *theirs ? identify(theirs) : COLLECTOR_OURS;

    if (kind == COLLECTOR_UNLOADABLE) {
        ittg_complain("warning: %s names %s, which cannot be loaded. Using itt-trace's collector.",
                      variable, theirs);
    } else if (kind != COLLECTOR_OURS) {
        ittg_complain("warning: %s names %s, so the program's own ITT tasks go there and not into "
                      "the capture.",
                      variable, theirs);
        return;
    }
    g_autofree char *runtime = installed_path(from_executable);
    *environment = g_environ_setenv(*environment, variable, runtime, true);
}

#ifdef LIBRARIES_32_FROM_EXECUTABLE
/* This process cannot load it, so the file has to tell. */
static enum collector identify_32bit_collector(const char *path)
{
    static const char start[] = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32};

    if (!strchr(path, '/'))
        return COLLECTOR_FOREIGN; /* Only the program's own search can find it. */

    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    const char *bytes = file ? g_mapped_file_get_contents(file) : NULL;
    if (size < sizeof(start) || memcmp(bytes, start, sizeof(start)) != 0)
        return COLLECTOR_UNLOADABLE;
    return memmem(bytes, size, ITTG_COLLECTOR_SYMBOL, sizeof(ITTG_COLLECTOR_SYMBOL))
               ? COLLECTOR_OURS
               : COLLECTOR_FOREIGN;
}
#endif

char **ittg_traced_environment(const struct ittg_run_file *file, char *const *flags)
{
    char **environment = g_get_environ();
    g_autofree char *run_id = g_strdup_printf("%" PRIx64, file->header->run_id);

    for (size_t i = 0; i < ITTG_OPTION_COUNT; i++) {
        const char *value = i == ITTG_OPTION_OUTPUT ? file->path : flags[i];
        if (value)
            environment = g_environ_setenv(environment, ittg_options[i].variable, value, true);
    }
    environment = g_environ_setenv(environment, ITTG_RUN_ID_VARIABLE, run_id, true);
    add_layer(&environment);
    add_collector(&environment, ITTG_COLLECTOR_VARIABLE,
                  LIBRARIES_FROM_EXECUTABLE "/" ITTG_RUNTIME_SONAME, identify_collector);
#ifdef LIBRARIES_32_FROM_EXECUTABLE
    add_collector(&environment, "INTEL_LIBITTNOTIFY32",
                  LIBRARIES_32_FROM_EXECUTABLE "/" ITTG_RUNTIME_SONAME, identify_32bit_collector);
#endif
    return environment;
}
