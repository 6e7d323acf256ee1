/* itt-trace doctor: tries each part of the installation, and says how to mend what fails. */
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/doctor_checks.h"
#include "apps/itt-trace/doctor_child.h"
#include "apps/itt-trace/environment.h"
#include "apps/itt-trace/installation.h"
#include "cpu_perf/host/source.h"
#include "gpu_perf/kernel_file.h"
#include "runtime/gpu_module.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_FAILED 1
#define SCRATCH_NAME ".itt-trace-doctor-XXXXXX"

/* It is static for the sake of the signal handler. `folder` is NULL if there is none to remove. */
static struct scratch {
    const char *folder;
    const char *captures[2];
} scratch;

static void remove_scratch(void)
{
    if (!scratch.folder)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(scratch.captures); i++)
        unlink(scratch.captures[i]);
    rmdir(scratch.folder);
    scratch.folder = NULL;
}

static void on_stop(int number)
{
    remove_scratch();
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_scratch_if_stopped(void)
{
    static const int stops[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};

    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++) {
        if (signal(stops[i], on_stop) == SIG_IGN)
            signal(stops[i], SIG_IGN);
    }
}

static void check_files(void)
{
    static const char *const files[] = {
        LIBRARIES_FROM_EXECUTABLE "/libitt_trace.so",
        LIBRARIES_FROM_EXECUTABLE "/" ITTG_GL_PRELOAD,
        LIBRARIES_FROM_EXECUTABLE "/" ITTG_TIMER_PRELOAD,
        LIBRARIES_FROM_EXECUTABLE "/" ITTG_WAITS_PRELOAD,
        LIBRARIES_FROM_EXECUTABLE "/" ITTG_GPU_MODULE_NAME,
        MANIFESTS_FROM_EXECUTABLE "/VkLayer_itt_trace.json",
        HELPERS_FROM_EXECUTABLE "/gl-load",
        HELPERS_FROM_EXECUTABLE "/vulkan-load",
        "itt-gpuview",
    };
    g_autofree char *prefix = ittg_installation_path("..");
    bool is_whole = true;

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = ittg_installation_path(files[i]);
        if (access(path, R_OK) != 0) {
            ittg_doctor_log(ITTG_DOCTOR_FAIL, "Installation",
                            "%s: %s. Install itt-trace again, and move its folders only together.",
                            path, g_strerror(errno));
            is_whole = false;
        }
    }
    if (is_whole)
        ittg_doctor_log(ITTG_DOCTOR_OK, "Installation", "version " ITT_TRACE_VERSION " in %s",
                        prefix);
    if (ittg_installation_lacks_32bit())
        ittg_doctor_log(ITTG_DOCTOR_NOTE, "32-bit programs",
                        "they cannot be traced. Build with -DITT_TRACE_32BIT=ON if you need to.");
}

static void check_variables(void)
{
    bool all_valid = true;

    for (size_t i = 0; i < ITTG_OPTION_COUNT; i++) {
        const struct ittg_option *option = &ittg_options[i];
        const char *text = g_getenv(option->variable);
        struct ittg_settings unused = ittg_default_settings;
        if (text && *text && !option->parse(&unused, text)) {
            ittg_doctor_log(ITTG_DOCTOR_FAIL, "Variables", "%s is \"%s\". Unset it, or give %s.",
                            option->variable, text, option->valid_forms);
            all_valid = false;
        }
        g_unsetenv(option->variable); /* ITT_TRACE_PAUSED, say, would spoil the trials. */
    }
    if (all_valid)
        ittg_doctor_log(ITTG_DOCTOR_OK, "Variables", "none has a bad value");
}

/* Returns an errno value. Leaves the name of a new folder in `*made`, or NULL. */
static int open_capture_in(const char *parent, struct ittg_run_file *file, char **made)
{
    g_autofree char *folder = g_build_filename(parent, SCRATCH_NAME, NULL);
    if (!g_mkdtemp(folder))
        return errno;

    g_autofree char *path = g_build_filename(folder, ittg_default_settings.output, NULL);
    struct ittg_run_request request = {
        .path = path, .supervise = true, .size_limit = ittg_default_settings.max_size};
    int error = ittg_run_file_open(file, &request);
    if (error) {
        unlink(path);
        rmdir(folder);
    } else {
        *made = g_steal_pointer(&folder);
    }
    return error;
}

static char *check_folder(struct ittg_run_file *file)
{
    char *folder = NULL;
    int error = open_capture_in(".", file, &folder);

    if (!error) {
        ittg_doctor_log(ITTG_DOCTOR_OK, "Captures", "this folder can hold them");
        return folder;
    }
    open_capture_in(g_get_tmp_dir(), file, &folder);
    ittg_doctor_log(folder ? ITTG_DOCTOR_NOTE : ITTG_DOCTOR_FAIL, "Captures",
                    "this folder cannot hold them (%s)%s. Record with -o, or run from another.",
                    ittg_run_file_error_text(error), folder ? "" : ", nor can the temporary one");
    return folder;
}

static void check_preload(const struct ittg_doctor *doctor)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    char *command[] = {self, "--version", NULL};
    g_autofree char *complaints = NULL;
    g_autoptr(GError) error = NULL;
    int status;

    /* The dynamic loader complains of a preload that it cannot use, and goes on without it. */
    if (g_spawn_sync(NULL, command, doctor->environment, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                     NULL, &complaints, &status, &error) &&
        !*g_strstrip(complaints) && status == 0)
        ittg_doctor_log(ITTG_DOCTOR_OK, "GL preload", "programs start with it");
    else
        ittg_doctor_log(ITTG_DOCTOR_FAIL, "GL preload",
                        "a program does not start cleanly with it (%s). Check LD_PRELOAD, or "
                        "install itt-trace again.",
                        error         ? error->message
                        : *complaints ? complaints
                                      : "it crashed");
}

static void check_clock(G_GNUC_UNUSED const struct ittg_doctor *doctor)
{
    char source[64];

    ittg_kernel_file_read("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                          source, sizeof(source));
    g_strstrip(source);
    if (g_str_equal(source, "tsc"))
        ittg_doctor_log(ITTG_DOCTOR_OK, "Clock", "the CPU's cycle counter");
    else if (g_str_equal(source, "hpet") || g_str_equal(source, "acpi_pm"))
        ittg_doctor_log(ITTG_DOCTOR_NOTE, "Clock",
                        "the kernel uses %s, which makes each event far slower to record. "
                        "`dmesg | grep -i tsc` may tell why.",
                        source);
    else
        ittg_doctor_log(ITTG_DOCTOR_OK, "Clock", "CLOCK_MONOTONIC, from %s",
                        *source ? source : "an unknown source");
}

static void check_perf_events(G_GNUC_UNUSED const struct ittg_doctor *doctor)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof(event),
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .exclude_kernel = true,
                                    .exclude_hv = true};
    char paranoid[16];

    if (syscall(SYS_perf_event_open, &event, 0, -1, -1, 0) >= 0) {
        ittg_doctor_log(ITTG_DOCTOR_OK, "Perf events", "allowed");
        return;
    }
    const char *cause = g_strerror(errno);
    ittg_kernel_file_read("/proc/sys/kernel/perf_event_paranoid", paranoid, sizeof(paranoid));
    ittg_doctor_log(ITTG_DOCTOR_NOTE, "Perf events",
                    "refused (%s), so --sample has to use timers. %s", cause,
                    g_ascii_strtoll(paranoid, NULL, 10) > 2
                        ? "Run `sudo sysctl kernel.perf_event_paranoid=2`."
                        : "In a container, allow the system call perf_event_open.");
}

static void check_causes(G_GNUC_UNUSED const struct ittg_doctor *doctor)
{
    char scope[16];

    ittg_kernel_file_read("/proc/sys/kernel/yama/ptrace_scope", scope, sizeof(scope));
    bool may_watch = g_ascii_strtoll(scope, NULL, 10) < (geteuid() ? 2 : 3);
    if (!ittg_timer_source_is_harmless())
        ittg_doctor_log(ITTG_DOCTOR_NOTE, "Causes",
                        "on this kernel a timer may interrupt a program's calls, so stacks are "
                        "sampled only by perf events, or with --sample. Use Linux 5.16 or later.");
    if (!may_watch)
        ittg_doctor_log(ITTG_DOCTOR_NOTE, "Causes",
                        "page faults and raw system calls cannot be named. Set "
                        "kernel.yama.ptrace_scope to 1.");
    if (ittg_timer_source_is_harmless() && may_watch)
        ittg_doctor_log(ITTG_DOCTOR_OK, "Causes",
                        "stacks can be sampled, and blocked threads read");
}

/* A check runs in a child process, so that a driver which crashes or hangs can be reported. */
static void check_in_child(const char *topic, void (*check)(const struct ittg_doctor *),
                           const struct ittg_doctor *doctor)
{
    pid_t child = fork();

    if (child == 0) {
        scratch.folder = NULL;
        check(doctor);
        _exit(ittg_doctor_has_failed ? STATUS_FAILED : 0);
    }
    if (child < 0) {
        ittg_doctor_log(ITTG_DOCTOR_FAIL, topic, "the check cannot be run: %s.", g_strerror(errno));
        return;
    }
    int status = ittg_doctor_wait_for(child);
    if (status == ITTG_DOCTOR_HUNG || WIFSIGNALED(status))
        ittg_doctor_log(ITTG_DOCTOR_FAIL, topic, "the check %s. " ITTG_DOCTOR_DRIVER_ADVICE,
                        status == ITTG_DOCTOR_HUNG ? "hung" : "crashed");
    ittg_doctor_has_failed |= status != 0;
}

static void examine(bool self_check)
{
    struct ittg_doctor doctor = {0};

    signal(SIGCHLD, SIG_DFL);
    check_files();
    check_variables();

    g_autofree char *folder = check_folder(&doctor.file);
    g_autofree char *of_loads = folder ? g_build_filename(folder, "load.bin", NULL) : NULL;
    if (folder) {
        scratch = (struct scratch){folder, {doctor.file.path, of_loads}};
        remove_scratch_if_stopped();
        doctor.environment = ittg_environment_for_tracing(&doctor.file, &ittg_default_settings,
                                                          (char *[ITTG_OPTION_COUNT]){0});
        check_in_child("Vulkan", ittg_doctor_check_vulkan, &doctor);
        check_in_child("GL preload", check_preload, &doctor);
        g_strfreev(g_steal_pointer(&doctor.environment));
    }
    check_in_child("GL driver", ittg_doctor_check_gl, &doctor);
    check_in_child("Clock", check_clock, &doctor);
    check_in_child("Causes", check_causes, &doctor);
    check_in_child("Perf events", check_perf_events, &doctor);
    check_in_child("Intel counters", ittg_doctor_check_gpus, &doctor);

    if (self_check && folder) {
        puts("\nThe self-check takes up to a minute. Paste its block into a bug report.\n\n```");
        ittg_doctor_check_loads(of_loads);
        check_in_child("Intel ratios", ittg_doctor_check_counter_ratios, &doctor);
        puts("```");
    }
    remove_scratch();
}

int ittg_doctor_main(int argc, char **argv, GError **error)
{
    gboolean self_check = false;
    const GOptionEntry entries[] = {
        {"self-check", 0, 0, G_OPTION_ARG_NONE, &self_check,
         "Also record known loads on each GPU, and check the times, the blame and the cost", NULL},
        {0},
    };
    const struct ittg_command_usage usage = {
        .summary = "Checks the installation, the drivers and the permissions, and says how to mend "
                   "each.\nThe status is 1 if a check fails.",
        .entries = {entries}};

    if (!ittg_command_parse(&usage, &argc, &argv, error))
        return ITTG_STATUS_ERROR;
    if (argc > 1) {
        ittg_command_say("unexpected argument \"%s\"; see `%s --help`", argv[1], g_get_prgname());
        return ITTG_STATUS_ERROR;
    }
    examine(self_check);
    return ittg_doctor_has_failed ? STATUS_FAILED : 0;
}
