#include "apps/itt-trace/causal_options.h"

#include "analysis/text.h"
#include "util/parse.h"

#include <string.h>

#define DEFAULT_MAX_RUNS 100
#define DEFAULT_PRECISION_PCT 2
#define MAX_RUNS_LIMIT 100000

/* Experiments have the timer to themselves, and must see all of the run. */
#define LEFT_OUT                                                                           \
    (1 << ITTG_OPTION_SAMPLE | 1 << ITTG_OPTION_FUNCTIONS | 1 << ITTG_OPTION_GPU_METRICS | \
     1 << ITTG_OPTION_GPU_PERIOD | 1 << ITTG_OPTION_ON_HITCH | 1 << ITTG_OPTION_CAUSES)

struct typed_causal_options {
    char *select, *speedups, *most_runs, *precision;
    gboolean repeats;
};

static bool refuse(const char *flag, const char *text, const char *valid_forms, GError **error)
{
    return ITTG_COMMAND_FAIL(error, "--%s \"%s\": expected %s", flag, text, valid_forms);
}

/* Returns zero unless the text is a number above 0 and at most `most`. A "%" may follow. */
static double read_number(const char *text, double most)
{
    char *end;
    double number = g_ascii_strtod(text, &end);

    return !end[strspn(end, ITTG_SPACES "%")] && number > 0 && number <= most ? number : 0;
}

static uint32_t read_whole_number(const char *text, uint32_t most)
{
    double number = read_number(text, most);
    return number == (uint32_t)number ? (uint32_t)number : 0;
}

static bool read_kind(struct ittg_experiment_plan *plan, const char *text, GError **error)
{
    static const char *const kinds[] = {"task", "function", "line", NULL};
    static const char *const plurals[] = {"tasks", "functions", "lines", NULL};
    int kind = text ? ittg_text_choose_word(text, plurals, "", NULL) : ITTG_ANY_TARGET_KIND;

    plan->kind = kind =
        kind < 0 ? ittg_text_choose_word(text, kinds, "kind of target", error) : kind;
    return kind >= 0;
}

/* Zero is allowed, since every experiment has it anyway. */
static bool read_speedups(struct ittg_experiment_plan *plan, const char *text, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(text, ",;%" ITTG_SPACES, -1);
    bool is_valid = true;

    plan->speedups = g_array_new(false, false, sizeof(uint32_t));
    for (char **word = words; *word; word++) {
        uint32_t pct = read_whole_number(*word, 100);
        if (pct)
            g_array_append_val(plan->speedups, pct);
        is_valid &= pct || !(*word)[strspn(*word, "0")];
    }
    return (is_valid && plan->speedups->len) ||
           refuse("speedup", text, "whole percentages from 1 to 100, such as 25,50", error);
}

static bool read_repeats(struct ittg_causal_options *options,
                         const struct typed_causal_options *typed, GError **error)
{
    bool repeats = typed->repeats || typed->precision;

    options->most_runs = typed->most_runs ? read_whole_number(typed->most_runs, MAX_RUNS_LIMIT)
                         : repeats        ? DEFAULT_MAX_RUNS
                                          : 1;
    options->precision_pct =
        typed->precision ? read_number(typed->precision, 100) : DEFAULT_PRECISION_PCT;
    if (!options->most_runs)
        return refuse("max-runs", typed->most_runs,
                      "a whole number from 1 to " G_STRINGIFY(MAX_RUNS_LIMIT), error);
    return options->precision_pct > 0 ||
           refuse("precision", typed->precision, "percentage points, such as 2 or 0.5", error);
}

static bool takes_next_word(const char *word)
{
    const struct ittg_option *option = ittg_run_options_find(word);

    if (option && !option->placeholder && word[1] == '-')
        return false;
    return !strchr(word, '=') && strcmp(word, "--repeat") != 0;
}

/* People give --repeat a count, which is what --max-runs is. */
static void spell_out_repeat(char **argv)
{
    for (char **word = argv + 1; *word && **word == '-' && strcmp(*word, "--") != 0; word++) {
        if (g_str_has_prefix(*word, "--repeat=")) {
            g_autofree char *whole = g_strconcat("--max-runs", strchr(*word, '='), NULL);
            *word = (char *)g_intern_string(whole);
        } else if (strcmp(*word, "--repeat") == 0 && word[1] &&
                   !word[1][strspn(word[1], ITTG_SPACES "0123456789.")]) {
            *word = (char *)"--max-runs";
        }
        word += word[1] && takes_next_word(*word);
    }
}

bool ittg_causal_options_parse(struct ittg_causal_options *options, int argc, char **argv,
                               GError **error)
{
    struct ittg_experiment_plan *plan = &options->plan;
    struct typed_causal_options typed = {0};
    const GOptionEntry entries[] = {
        ITTG_TEXT_OPTION(
            "select", 0, &typed.select, "task|function|line",
            "What to speed up (default: tasks if one takes 1% of the CPU, else functions)"),
        {"target", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &plan->wanted,
         "Only this task, function or FILE:LINE; may be given again", "NAME"},
        ITTG_TEXT_OPTION("speedup", 0, &typed.speedups, "LIST",
                         "Only these speed-ups, in percent (default 25,50,75,100)"),
        {"repeat", 0, 0, G_OPTION_ARG_NONE, &typed.repeats,
         "Run the program again until the gains are known to --precision", NULL},
        ITTG_TEXT_OPTION(
            "max-runs", 0, &typed.most_runs, "N",
            "Repeat, but run it at most this often (default " G_STRINGIFY(DEFAULT_MAX_RUNS) ")"),
        ITTG_TEXT_OPTION("precision", 0, &typed.precision, "POINTS",
                         "Repeat until each 95% interval is within this (default " G_STRINGIFY(
                             DEFAULT_PRECISION_PCT) ")"),
        G_OPTION_ENTRY_NULL,
    };
    const struct ittg_command_usage usage = {
        .summary = "Runs a program, and finds by experiment what is worth making faster.",
        .description =
            "The program needs a progress point: frames, <omnitrace/causal.h> or <coz.h>.\n",
        .entries = {entries}};

    spell_out_repeat(argv);
    bool is_read =
        ittg_run_options_parse(&options->recording, usage, LEFT_OUT, argc, argv, error) &&
        read_kind(plan, typed.select, error) &&
        (!typed.speedups || read_speedups(plan, typed.speedups, error)) &&
        read_repeats(options, &typed, error);
    for (char **name = plan->wanted; is_read && name && *name; name++)
        is_read =
            *g_strstrip(*name) || refuse("target", "", "a task, function or FILE:LINE", error);
    g_free(typed.select);
    g_free(typed.speedups);
    g_free(typed.most_runs);
    g_free(typed.precision);
    return is_read;
}

void ittg_causal_options_clear(struct ittg_causal_options *options)
{
    ittg_run_options_clear(&options->recording);
    g_strfreev(options->plan.wanted);
    g_clear_pointer(&options->plan.speedups, g_array_unref);
}
