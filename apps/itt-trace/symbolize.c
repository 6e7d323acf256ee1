/* itt-trace symbolize: copies a capture, with names from debug files that came later. */
#include "analysis/load/format1.h"
#include "analysis/text.h"
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/output.h"
#include "capture/append.h"
#include "capture/run_file.h"
#include "symbols/late_names.h"
#include "symbols/symbol_search.h"

#include <errno.h>
#include <unistd.h>

static struct {
    const char *input, *output;
    char **symbols;
} options;

static bool parse_options(int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"symbols", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.symbols,
         "A debug file, a PDB, an unstripped build, or a folder of them; may be repeated", "DIR"},
        ITTG_TEXT_OPTION("output", 'o', &options.output, "FILE", "Where to write the copy"),
        G_OPTION_ENTRY_NULL,
    };
    const struct ittg_command_usage usage = {
        .arguments = "FILE -o OUT",
        .summary = "Copies a capture, and gives its addresses names, lines and inlined calls.",
        .description =
            "A file is used only if it is of the build that was recorded. Besides --symbols, "
            "it tries the\nrecorded path, /usr/lib/debug, and the servers in DEBUGINFOD_URLS.",
        .entries = {entries}};

    if (!ittg_command_parse(&usage, &argc, &argv, error))
        return false;
    if (argc != 2 + (argc > 1 && g_str_equal(argv[1], "--")) || !options.output)
        return ITTG_COMMAND_FAIL(error,
                                 "name one capture and an output, as in `itt-trace symbolize "
                                 "capture.bin --symbols build -o named.bin`");
    options.input = argv[argc - 1];
    for (char **path = options.symbols; path && *path; path++) {
        if (access(*path, R_OK) != 0)
            return ITTG_COMMAND_FAIL(error, "cannot read '%s': %s", *path, g_strerror(errno));
    }
    if (g_str_equal(options.output, "-") && isatty(STDOUT_FILENO))
        return ITTG_COMMAND_FAIL(error, "a capture is not text; name a file with -o");
    return true;
}

/* A copy would hide what is missing from these. */
static bool open_input(struct ittg_reader *reader, GError **error)
{
    char cause[ITTG_READER_ERROR_SIZE];

    if (!ittg_reader_open(reader, options.input, cause))
        return ITTG_COMMAND_FAIL(error, "%s: %s", options.input, cause);
    const char *refusal = reader->held                    ? "it is still being recorded"
                          : reader->cut || reader->damage ? "it is cut off or damaged"
                                                          : NULL;
    if (!refusal)
        return true;
    ittg_reader_close(reader);
    return ITTG_COMMAND_FAIL(error, "cannot symbolize %s: %s", options.input, refusal);
}

/* An array of the module, or NULL, for each that was recorded. */
static GPtrArray *find_modules(const GPtrArray *recorded)
{
    struct ittg_symbol_search *search = ittg_symbol_search_new(options.symbols);
    GPtrArray *modules = g_ptr_array_new();

    for (guint i = 0; i < recorded->len; i++) {
        const struct ittg_recorded_module *wanted = recorded->pdata[i];
        char *obstacle = NULL;
        g_ptr_array_add(modules,
                        ittg_symbol_search_find(search, wanted->path, wanted->build_id, &obstacle));
        if (obstacle)
            ittg_command_say("warning: no debug file for %s: %s.", wanted->path, obstacle);
        g_free(obstacle);
    }
    ittg_symbol_search_free(search);
    return modules;
}

/* Frees the modules. Returns how many had symbols. */
static guint add_names(const GPtrArray *recorded, const GPtrArray *modules)
{
    guint count = 0;

    for (guint i = 0; i < recorded->len; i++) {
        struct ittg_module *module = modules->pdata[i];
        if (!module)
            continue;
        size_t named =
            ittg_late_names_add(recorded->pdata[i], module, ITTG_LATE_CALLS | ITTG_LATE_PLACES);
        if (ittg_module_fault(module) == ITTG_MODULE_NEEDS_LLVM)
            ittg_command_say("warning: the debug information of %s needs llvm-symbolizer, from the "
                             "package llvm.",
                             ittg_module_path(module));
        else
            count += named && ittg_module_has_symbols(module);
        ittg_module_free(module);
    }
    return count;
}

static bool start_recorder(const char *path, GError **error)
{
    struct ittg_run_request request = {.path = path, .supervise = true, .size_limit = INT64_MAX};
    struct ittg_run_file file;
    int failure = ittg_run_file_open(&file, &request);

    if (failure)
        return ITTG_COMMAND_FAIL(error, "cannot write %s: %s", path,
                                 ittg_run_file_error_text(failure));
    return ittg_runtime_join_as_observer(file.path, file.header->run_id);
}

/* The recorder writes the names, to a capture of their own. It prints its own errors. */
static bool write_names(struct ittg_reader *names, const GPtrArray *recorded, guint *named_count,
                        GError **error)
{
    g_autoptr(GPtrArray) modules = find_modules(recorded);
    g_autofree char *folder = g_dir_make_tmp("itt-trace-XXXXXX", error);
    if (!folder)
        return false;

    g_autofree char *path = g_build_filename(folder, "names.bin", NULL);
    char cause[ITTG_READER_ERROR_SIZE];
    bool is_written = start_recorder(path, error);
    if (is_written) {
        *named_count = add_names(recorded, modules);
        is_written =
            ittg_reader_open(names, path, cause) || ITTG_COMMAND_FAIL(error, "%s: %s", path, cause);
    }
    unlink(path);
    rmdir(folder);
    return is_written;
}

static bool write_copy(struct ittg_reader *input, GError **error)
{
    struct ittg_output output;
    struct ittg_reader names;
    guint named_count = 0;

    if (!ittg_output_open(&output, options.output, error))
        return false;
    g_autoptr(GPtrArray) recorded = ittg_late_names_list_modules(input, ittg_format1_upgrade);
    bool is_whole = write_names(&names, recorded, &named_count, error);
    if (is_whole) {
        int failure = ittg_capture_append(fileno(output.file), input, &names);
        if (failure)
            g_set_error(error, ITTG_ERROR, 0, "cannot write '%s': %s", options.output,
                        g_strerror(failure));
        is_whole = !failure && names.header.stop_reason == ITTG_STOP_NONE;
        ittg_reader_close(&names);
    }
    if (!ittg_output_close(&output, is_whole, error) || !is_whole)
        return false;
    ittg_command_say("wrote %s, with symbols for %u of %s", options.output, named_count,
                     ittg_format_plural(recorded->len, "module").text);
    return true;
}

int ittg_symbolize_main(int argc, char **argv, GError **error)
{
    struct ittg_reader input;

    if (!parse_options(argc, argv, error) || !open_input(&input, error))
        return ITTG_STATUS_ERROR;
    bool succeeded = write_copy(&input, error);
    ittg_reader_close(&input);
    return succeeded ? 0 : ITTG_STATUS_ERROR;
}
