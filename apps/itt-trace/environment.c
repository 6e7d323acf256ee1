#include "apps/itt-trace/environment.h"

#include "apps/itt-trace/capabilities.h"
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/installation.h"
#include "itt/collector/collector.h"

#include <dlfcn.h>
#include <elf.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The loader splits its lists at these, and has no way to quote them. */
#define PRELOAD_SEPARATORS " :"
#define LIBRARY_PATH_SEPARATORS ":;"

enum collector_kind {
    COLLECTOR_OURS,
    COLLECTOR_FOREIGN,
    COLLECTOR_UNLOADABLE,
};

static char *path_or_warning(const char *from_executable)
{
    char *path = ittg_installation_path(from_executable);

    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        ittg_command_say("warning: %s is missing from this installation", path);
    return path;
}

enum list_end {
    FIRST,
    LAST,
};

static void add_to_list(char ***environment, const char *variable, const char *item,
                        enum list_end end)
{
    const char *list = g_environ_getenv(*environment, variable) ?: "";
    const char *colon = *list ? ":" : "";
    g_auto(GStrv) items = g_strsplit(list, ":", -1);
    g_autofree char *longer =
        end == FIRST ? g_strconcat(item, colon, list, NULL) : g_strconcat(list, colon, item, NULL);

    /* Where the user has already placed it, their order stands. */
    if (!g_strv_contains((const char *const *)items, item))
        *environment = g_environ_setenv(*environment, variable, longer, true);
}

/* The first layer in the list is nearest the program. Ours goes there, so that the user's layers
 * also see our calls. */
static void add_layer(char ***environment)
{
    g_autofree char *manifests = path_or_warning(MANIFESTS_FROM_EXECUTABLE);
    /* The loader ignores the second variable when the first is set. */
    add_to_list(environment, g_getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH",
                manifests, FIRST);
    add_to_list(environment, "VK_INSTANCE_LAYERS", ITTG_VULKAN_LAYER, FIRST);
}

/* Sanitizers must come first. The GL preload comes next, since an overlay may pass calls straight
 * to the driver. The others come last. A copy that the user has listed gives up its place to ours,
 * since with both every call would count twice. */
static void list_preload(char ***environment, const char *our_name, const char *ours)
{
    const char *list = g_environ_getenv(*environment, "LD_PRELOAD") ?: "";
    g_auto(GStrv) entries = g_strsplit_set(list, PRELOAD_SEPARATORS, -1);
    bool leads = strcmp(our_name, ITTG_GL_PRELOAD) == 0 && !strstr(list, our_name);

    *environment = g_environ_unsetenv(*environment, "LD_PRELOAD");
    for (char **entry = entries; *entry; entry++) {
        g_autofree char *name = g_path_get_basename(*entry);
        if (!**entry)
            continue;
        if (leads && !g_regex_match_simple("^lib([a-z]+san|clang_rt)\\.", name, 0, 0))
            add_to_list(environment, "LD_PRELOAD", ours, LAST);
        add_to_list(environment, "LD_PRELOAD", strcmp(name, our_name) ? *entry : ours, LAST);
    }
    add_to_list(environment, "LD_PRELOAD", ours, LAST);
}

/* The dynamic loader expands ${PLATFORM}. cmake/32bit.cmake makes the folders, and says why $LIB
 * would not do. */
static char *preload_folder(void)
{
#ifdef PLATFORMS_FROM_EXECUTABLE
    g_autofree char *platforms = path_or_warning(PLATFORMS_FROM_EXECUTABLE);
    return g_build_filename(platforms, ittg_installation_lacks_32bit() ? "only64" : "both",
                            "for-${PLATFORM}", NULL);
#else
    return path_or_warning(LIBRARIES_FROM_EXECUTABLE);
#endif
}

static void warn_of_path(const char *folder)
{
    static bool has_warned;

    if (!has_warned)
        ittg_command_say("warning: the loaders cannot be given the path %s, so %sGL, waits and "
                         "functions are not traced. Move itt-trace to a path with no colon or "
                         "semicolon.",
                         folder, strchr(folder, ':') ? "Vulkan, " : "");
    has_warned = true;
}

void ittg_environment_add_preload(char ***environment, const char *name)
{
    g_autofree char *from_executable = g_build_filename(LIBRARIES_FROM_EXECUTABLE, name, NULL);
    g_autofree char *library = path_or_warning(from_executable);
    if (!g_file_test(library, G_FILE_TEST_EXISTS))
        return; /* One warning is enough: the loader would add one for every process. */

    g_autofree char *folder = preload_folder();
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!strpbrk(folder, PRELOAD_SEPARATORS)) {
        list_preload(environment, name, path);
    } else if (!strpbrk(folder, LIBRARY_PATH_SEPARATORS)) {
        /* This is second best, since the scripts that start games often replace this variable. */
        add_to_list(environment, "LD_LIBRARY_PATH", folder, LAST);
        list_preload(environment, name, name);
    } else {
        g_autofree char *libraries = g_path_get_dirname(library);
        warn_of_path(libraries);
        return;
    }
    /* gcc's shared AddressSanitizer refuses to start behind any preload, lest that replace malloc.
     * The preload turns that check off, but not in a program with default options of its own. Of
     * two settings the later wins, which is the user's. */
    add_to_list(environment, "ASAN_OPTIONS", "verify_asan_link_order=0", FIRST);
}

/* It forks, because loading someone else's library runs its code. */
static enum collector_kind identify_collector(const char *path)
{
    struct sigaction on_child;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);

    pid_t child = fork();
    if (child == 0) {
        ittg_capabilities_drop_perfmon();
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

static void add_collector(char ***environment, const char *variable, const char *folder,
                          enum collector_kind (*identify)(const char *path))
{
    const char *theirs = g_getenv(variable);
    enum collector_kind kind = theirs && *theirs ? identify(theirs) : COLLECTOR_OURS;

    if (kind == COLLECTOR_UNLOADABLE) {
        ittg_command_say(
            "warning: %s names %s, which cannot be loaded. Using itt-trace's collector.", variable,
            theirs);
    } else if (kind != COLLECTOR_OURS) {
        ittg_command_say(
            "warning: %s names %s, so the program's own ITT tasks go there and not into "
            "the capture.",
            variable, theirs);
        return;
    }
    g_autofree char *from_executable = g_build_filename(folder, ITTG_COLLECTOR_SONAME, NULL);
    g_autofree char *runtime = path_or_warning(from_executable);
    *environment = g_environ_setenv(*environment, variable, runtime, true);
}

#ifdef PLATFORMS_FROM_EXECUTABLE
/* This process cannot load a 32-bit library, so it searches the file instead. */
static enum collector_kind identify_32bit_collector(const char *path)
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

char **ittg_environment_for_tracing(const struct ittg_run_file *file,
                                    const struct ittg_settings *settings, char *const *flags)
{
    char **environment = g_get_environ();
    g_autofree char *run_id = g_strdup_printf("%" PRIx64, file->header->run_id);

    for (size_t i = 0; i < ITTG_OPTION_COUNT; i++) {
        const char *value = i == ITTG_OPTION_OUTPUT ? file->path : flags[i];
        if (value)
            environment = g_environ_setenv(environment, ittg_options[i].variable, value, true);
    }
    environment = g_environ_setenv(environment, ITTG_RUN_ID_VARIABLE, run_id, true);
    /* The layer and the collector come by dlopen, and their thread-local variables must not use up
     * the room that libraries of the program need. glibc's default is 512, and the later wins. */
    add_to_list(&environment, "GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=1024", FIRST);
    if (ittg_settings_keep_api(settings, "vulkan"))
        add_layer(&environment);
    if (ittg_settings_keep_api(settings, "gl"))
        ittg_environment_add_preload(&environment, ITTG_GL_PRELOAD);
    add_collector(&environment, ITTG_COLLECTOR_VARIABLE, LIBRARIES_FROM_EXECUTABLE,
                  identify_collector);
    add_collector(&environment, ITTG_JIT_VARIABLE, LIBRARIES_FROM_EXECUTABLE, identify_collector);
#ifdef PLATFORMS_FROM_EXECUTABLE
    if (!ittg_installation_lacks_32bit()) {
        add_collector(&environment, "INTEL_LIBITTNOTIFY32", LIBRARIES_32_FROM_EXECUTABLE,
                      identify_32bit_collector);
        add_collector(&environment, "INTEL_JIT_PROFILER32", LIBRARIES_32_FROM_EXECUTABLE,
                      identify_32bit_collector);
    }
#endif
    return environment;
}
