/* The itt-trace command. To add a subcommand, declare it in commands.h and list it here. */
#include "analysis/text.h"
#include "apps/itt-trace/capabilities.h"
#include "apps/itt-trace/commands.h"
#include "cli/out_of_memory.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    ittg_command_function *run;
    const char *summary;
} commands[] = {
    {"record", ittg_record_main, "Run a program, and capture it and its child processes"},
    {"report", ittg_report_main, "Print a capture's frames, GPU work, API calls and tasks"},
    {"compare", ittg_compare_main, "List what changed between captures, and gate on it"},
    {"causal", ittg_causal_main, "Find by experiment what is worth making faster"},
    {"export", ittg_export_main, "Write a capture in the format of Perfetto or another tool"},
    {"symbolize", ittg_symbolize_main,
     "Name a capture's addresses from debug files that came later"},
    {"control", ittg_control_main,
     "Pause, resume, mark or ask about a capture while it is being written"},
    {"import", ittg_import_main, "Turn a recording of i915-perf-recorder into a capture"},
    {"doctor", ittg_doctor_main, "Check the installation, the drivers and the permissions"},
};

static void print_usage(FILE *out)
{
    fputs("Usage: itt-trace COMMAND [OPTION...]\n\n"
          "Traces the frames, GPU work and ITT tasks of a program.\n\nCommands:\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs(
        "\n`itt-trace COMMAND --help` lists a command's options, and `itt-trace --version` gives\n"
        "the version. `itt-gpuview FILE` shows a capture on a timeline.\n",
        out);
}

static int run_command(int argc, char **argv, GError **error)
{
    const char *names[G_N_ELEMENTS(commands) + 1] = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        names[i] = commands[i].name;
    int found = ittg_text_choose_word(argv[0], names, "command", error);
    if (found < 0)
        return ITTG_STATUS_ERROR;

    g_autofree char *program = g_strconcat("itt-trace ", names[found], NULL);
    g_set_prgname(program);
    return commands[found].run(argc, argv, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    int status = 0;

    ittg_capabilities_confine();
    ittg_out_of_memory_install("itt-trace", ITTG_STATUS_ERROR);
    /* GLib's help needs the character set. Numbers stay the same in every locale. */
    setlocale(LC_CTYPE, "");
    if (argc < 2) {
        print_usage(stderr);
        return ITTG_STATUS_ERROR;
    }

    if (ittg_text_same_word(argv[1], "--help") || strcmp(argv[1], "-h") == 0)
        print_usage(stdout);
    else if (ittg_text_same_word(argv[1], "--version"))
        puts("itt-trace " ITT_TRACE_VERSION);
    else
        status = run_command(argc - 1, argv + 1, &error);
    if (error)
        ittg_command_say("%s", error->message);

    if (fflush(stdout) != 0 || ferror(stdout)) {
        ittg_command_say("cannot write the output: %s", g_strerror(errno));
        return ITTG_STATUS_ERROR;
    }
    return status;
}
