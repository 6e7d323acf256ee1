#include "apps/itt-trace/output.h"

#include "apps/itt-trace/commands.h"
#include "cli/out_of_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BUFFER_SIZE (1 << 16)

static const char *volatile unfinished_path;

static bool fail(const struct ittg_output *output, const char *cause, GError **error)
{
    if (strcmp(output->path, "-") == 0)
        return ITTG_COMMAND_FAIL(error, "cannot write to standard output: %s", cause);
    return ITTG_COMMAND_FAIL(error, "cannot write '%s': %s", output->path, cause);
}

static void remove_and_die(int signal_number)
{
    if (unfinished_path)
        unlink(unfinished_path);
    if (signal_number == SIGABRT)
        ittg_out_of_memory_check();
    raise(signal_number);
}

static void remove_on_signals(const char *path)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGABRT, SIGTRAP};
    const struct sigaction action = {.sa_handler = remove_and_die, .sa_flags = SA_RESETHAND};

    unfinished_path = path;
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction before;
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

/* Returns why the file at the path must not be replaced, or NULL if it may be. */
static const char *reason_to_keep(const char *path)
{
    char magic[sizeof(ITTG_FILE_MAGIC) - 1];
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return g_strerror(errno);
    bool is_capture = read(fd, magic, sizeof(magic)) == sizeof(magic) &&
                      memcmp(magic, ITTG_FILE_MAGIC, sizeof(magic)) == 0;
    close(fd);
    return is_capture ? "it is a capture, and captures are never overwritten" : NULL;
}

static bool is_standard_output(const struct stat *status)
{
    struct stat out;
    return fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == status->st_dev &&
           out.st_ino == status->st_ino;
}

/* It goes beside the file that the path leads to, so that a rename works and a link stays. */
static int open_temporary(struct ittg_output *output, const struct stat *replaced)
{
    char *resolved = realpath(output->path, NULL);
    output->target = g_strdup(resolved ?: output->path);
    free(resolved);

    g_autofree char *folder = g_path_get_dirname(output->target);
    char *path = g_build_filename(folder, ".itt-trace-XXXXXX", NULL);
    int fd = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0) {
        g_free(path);
        return -1;
    }
    output->temporary = path;
    remove_on_signals(path);
    if (replaced)
        fchmod(fd, replaced->st_mode & ACCESSPERMS);
    return fd;
}

static int open_descriptor(struct ittg_output *output)
{
    struct stat status;
    bool exists = stat(output->path, &status) == 0;

    if (strcmp(output->path, "-") == 0 || (exists && is_standard_output(&status)))
        return dup(STDOUT_FILENO);
    if (exists && !S_ISREG(status.st_mode))
        return open(output->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (!exists && (errno != ENOENT || !*output->path))
        return -1;
    return open_temporary(output, exists ? &status : NULL);
}

bool ittg_output_open(struct ittg_output *output, const char *path, GError **error)
{
    static char buffer[BUFFER_SIZE];
    bool to_stdout = strcmp(path, "-") == 0;
    const char *named = to_stdout ? "/dev/stdout" : path;

    *output = (struct ittg_output){.path = path};
    /* Standard output may be a file that only the parent was allowed to open. */
    const char *reason = to_stdout && access(named, R_OK | W_OK) ? NULL : reason_to_keep(named);
    if (reason)
        return fail(output, reason, error);

    signal(SIGXFSZ, SIG_IGN); /* The write fails instead. */
    int fd = open_descriptor(output);
    output->file = fd < 0 ? NULL : fdopen(fd, "w");
    if (!output->file) {
        fail(output, g_strerror(errno), error);
        ittg_output_close(output, false, NULL);
        return false;
    }
    setvbuf(output->file, buffer, _IOFBF, sizeof(buffer));
    return true;
}

/* Returns the cause of a failure, or NULL. */
static const char *put_in_place(const struct ittg_output *output)
{
    /* A recording may have begun there in the meantime. */
    const char *reason = reason_to_keep(output->target);
    return reason ?: rename(output->temporary, output->target) != 0 ? g_strerror(errno) : NULL;
}

bool ittg_output_close(struct ittg_output *output, bool keep, GError **error)
{
    const char *cause = NULL;

    if (output->file) {
        bool failed = ferror(output->file);
        if (fclose(output->file) != 0 || failed)
            cause = g_strerror(errno);
    }
    if (output->temporary && keep && !cause)
        cause = put_in_place(output);
    if (output->temporary && (!keep || cause))
        unlink(output->temporary);

    unfinished_path = NULL;
    g_clear_pointer(&output->temporary, g_free);
    g_clear_pointer(&output->target, g_free);
    output->file = NULL;
    return !keep || !cause || fail(output, cause, error);
}
