/* Folded stacks, as flame graph tools read them: "outer;inner 1234", a line for each stack. */
#include "analysis/export/export.h"
#include "analysis/text.h"

#include <inttypes.h>
#include <string.h>

/* The format has no escapes, so what a reader would take for syntax is spelt out. */
static void append_name(GString *stack, const char *name)
{
    g_autofree char *safe = ittg_text_escape(*name ? name : "(unnamed)");
    const char *last_space = strrchr(safe, ' ');

    /* "pass 2 1234" would be read as the stack "pass" with two weights, to be compared. */
    if (last_space && last_space[1 + strspn(last_space + 1, "0123456789.")] == '\0')
        safe[last_space - safe] = '_';
    for (const char *at = safe; *at; at++) {
        bool starts_line = stack->len == 0 && strchr("# =+-@", *at);
        if (*at == ';' || starts_line)
            g_string_append_printf(stack, "\\x%02x", *at);
        else
            g_string_append_c(stack, *at);
    }
}

static void print_tree(const struct ittg_export *export, const GArray *tree)
{
    g_autoptr(GString) stack = g_string_new(NULL);
    size_t parent_length[ITTG_MAX_TREE_DEPTH + 1] = {0};

    for (guint i = 0; i < tree->len && !ferror(export->out); i++) {
        const struct ittg_call_node *node = &g_array_index(tree, struct ittg_call_node, i);
        g_string_truncate(stack, parent_length[node->depth]);
        if (node->depth)
            g_string_append_c(stack, ';');
        append_name(stack, export->timeline->names[node->name].text);
        parent_length[node->depth + 1] = stack->len;
        if (node->self_count)
            fprintf(export->out, "%s %" PRIu64 "\n", stack->str, node->self_ns);
    }
}

/* This looks at the whole capture, so that every selection of it gives the same kind. */
static enum ittg_stack_source default_source(const struct ittg_timeline *timeline)
{
    enum ittg_stack_source sources[ITTG_STACK_SOURCES];
    return ittg_call_tree_sources(timeline, sources) ? sources[0] : ITTG_STACKS_OF_TASKS;
}

bool ittg_export_folded(const struct ittg_export *export, GError **error)
{
    static const char *const missing[] = {
        [ITTG_STACKS_OF_TASKS] = "tasks",
        [ITTG_STACKS_OF_FUNCTIONS] = "instrumented functions; record with --functions",
        [ITTG_STACKS_OF_SAMPLES] = "samples; record with --sample",
    };
    enum ittg_stack_source source =
        export->stacks ? *export->stacks : default_source(export->timeline);
    g_autoptr(GArray) tree = ittg_call_tree_top_down(export->timeline, export->selection, source);

    if (!tree->len) {
        g_set_error(error, ITTG_ERROR, 0, "%s no %s",
                    export->selection->only       ? "those threads have"
                    : export->selection->narrowed ? "those frames have"
                                                  : "the capture has",
                    export->stacks
                        ? missing[source]
                        : "tasks, instrumented functions or samples; record with --sample");
        return false;
    }
    print_tree(export, tree);
    return true;
}
