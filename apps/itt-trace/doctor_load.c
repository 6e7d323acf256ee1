#include "apps/itt-trace/doctor_load.h"

#include "apps/itt-trace/doctor_child.h"
#include "apps/itt-trace/installation.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_NOT_STARTED 127
#define STATUS_OF_SIGNAL 128 /* `record` adds the signal's number to this, as a shell does. */

static void read_line(struct ittg_load_result *result, const char *word, char *rest)
{
    if (g_str_equal(word, "frame") && result->frame_count < ITTG_LOAD_FRAMES) {
        struct ittg_load_frame *frame = &result->frames[result->frame_count++];
        frame->begin_ns = g_ascii_strtoll(rest, &rest, 10);
        frame->end_ns = g_ascii_strtoll(rest, &rest, 10);
        frame->empty_ns = g_ascii_strtoll(rest, &rest, 10);
    } else if (g_str_equal(word, "failure") || g_str_equal(word, "unusable")) {
        result->end = g_str_equal(word, "failure") ? ITTG_LOAD_FAILED : ITTG_LOAD_UNUSABLE;
        g_strlcpy(result->problem, rest, sizeof(result->problem));
    } else if (g_str_equal(word, "device")) {
        g_strlcpy(result->device, rest, sizeof(result->device));
    } else if (g_str_equal(word, "driver")) {
        g_strlcpy(result->driver, rest, sizeof(result->driver));
    } else if (g_str_equal(word, "devices")) {
        result->device_count = g_ascii_strtoull(rest, NULL, 10);
    } else if (g_str_equal(word, "timestamps")) {
        result->has_timestamps = g_ascii_strtoull(rest, NULL, 10);
    } else if (g_str_equal(word, "work")) {
        result->work = g_ascii_strtoull(rest, NULL, 10);
    }
}

static void read_output(struct ittg_load_result *result, FILE *output)
{
    char line[1024];

    rewind(output);
    while (fgets(line, sizeof(line), output)) {
        char *space = strchr(g_strchomp(line), ' ');
        if (space) {
            *space = '\0';
            read_line(result, line, space + 1);
        }
    }
}

static G_GNUC_PRINTF(3, 4) void set_end(struct ittg_load_result *result, enum ittg_load_end end,
                                        const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result->problem, sizeof(result->problem), format, arguments);
    va_end(arguments);
    result->end = end;
}

static void read_status(struct ittg_load_result *result, int status)
{
    int code = WIFSIGNALED(status) ? STATUS_OF_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);

    if (status == ITTG_DOCTOR_HUNG)
        set_end(result, ITTG_LOAD_CRASHED, "it hung");
    else if (code > STATUS_OF_SIGNAL)
        set_end(result, ITTG_LOAD_CRASHED, "it crashed (%s)", g_strsignal(code - STATUS_OF_SIGNAL));
    else if (code == STATUS_NOT_STARTED)
        set_end(result, ITTG_LOAD_FAILED, "a library that it needs is missing");
    else if (code && result->end == ITTG_LOAD_FINISHED)
        set_end(result, ITTG_LOAD_FAILED, "it ended with status %d", code);
}

struct ittg_load_result ittg_doctor_run_load(const struct ittg_load_request *request)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *helpers = ittg_installation_path(HELPERS_FROM_EXECUTABLE);
    g_autofree char *program = g_build_filename(helpers, request->program, NULL);
    g_autofree char *device = request->device < 0 ? NULL : g_strdup_printf("%d", request->device);
    g_autofree char *work = request->work ? g_strdup_printf("%u", request->work) : NULL;
    char *traced[] = {self, "record", "--", program, device, work, NULL}, **plain = &traced[3];
    struct ittg_load_result result = {0};
    GPid child;

    /* This also keeps a layer that the user has left on from writing to the current folder. */
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "ITT_TRACE_OUTPUT", request->capture, true);
    unlink(request->capture); /* `record` would keep it under another name. */
    FILE *output = fdopen(memfd_create("load", MFD_CLOEXEC), "r");
    if (!output) {
        set_end(&result, ITTG_LOAD_FAILED, "it cannot be run: %s", g_strerror(errno));
        return result;
    }
    if (g_spawn_async_with_fds(NULL, request->is_traced ? traced : plain, environment,
                               G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                               &child, -1, fileno(output), -1, NULL)) {
        int status = ittg_doctor_wait_for(child);
        read_output(&result, output);
        read_status(&result, status);
    } else {
        set_end(&result, ITTG_LOAD_FAILED, "it cannot be run");
    }
    fclose(output);
    if (result.end == ITTG_LOAD_FINISHED && request->work && result.frame_count < ITTG_LOAD_FRAMES)
        set_end(&result, ITTG_LOAD_FAILED, "it ended early");
    return result;
}
