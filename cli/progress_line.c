#include "cli/progress_line.h"

#include "analysis/text.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define FIRST_DELAY_US 300000
#define PERIOD_US 100000
#define USUAL_COLUMNS 80
#define FORMAT "Reading %s: %3d%%"

struct ittg_progress_line ittg_progress_line_start(FILE *stream, const char *path)
{
    return (struct ittg_progress_line){
        .terminal = isatty(fileno(stream)) ? stream : NULL,
        .path = path,
        .due_us = g_get_monotonic_time() + FIRST_DELAY_US,
    };
}

/* From a background job, the line would write over the shell's prompt. */
static bool in_background(FILE *terminal)
{
    pid_t foreground = tcgetpgrp(fileno(terminal));
    return foreground > 0 && foreground != getpgrp();
}

void ittg_progress_line_update(struct ittg_progress_line *line, double share)
{
    if (!line->terminal || g_get_monotonic_time() < line->due_us)
        return;
    line->due_us = g_get_monotonic_time() + PERIOD_US;
    if (in_background(line->terminal))
        return;

    /* A line that wraps cannot be written over. */
    struct winsize size = {0};
    ioctl(fileno(line->terminal), TIOCGWINSZ, &size);
    size_t columns = size.ws_col ?: USUAL_COLUMNS;
    size_t width = MAX(columns, sizeof(FORMAT) + 1) - sizeof(FORMAT);
    g_autoptr(GString) name = ittg_text_append_name(g_string_new(NULL), line->path, width);

    g_autofree char *text = g_strdup_printf(FORMAT, name->str, (int)(100 * share));
    line->width = (int)ittg_text_width(text);
    fprintf(line->terminal, "\r%s", text);
}

void ittg_progress_line_erase(struct ittg_progress_line *line)
{
    if (line->width)
        fprintf(line->terminal, "\r%*s\r", line->width, "");
    line->width = 0;
}
