/* Each line is an address and a size, in hex, and then a label. */
#include "capture/writer.h"
#include "symbols/generated/method.h"

#include <glib.h>
#include <string.h>

static bool take_number(char **text, uint64_t *number)
{
    char *start = *text;

    *number = g_ascii_strtoull(start, text, 16);
    return *text != start && g_ascii_isspace(**text);
}

/* Returns false at the end of the file. A longer line is cut. */
static bool read_line(FILE *file, char *line, size_t size, uint64_t *offset)
{
    size_t length = 0;
    int letter;

    for (; (letter = getc_unlocked(file)) > 0 && letter != '\n'; ++*offset) {
        if (length + 1 < size)
            line[length++] = (char)letter;
    }
    line[length] = '\0';
    ++*offset;
    return letter == '\n';
}

bool ittg_perf_map_read(FILE *file, ittg_method_visitor *visit, void *data)
{
    struct ittg_generated_method method = {0};
    char line[ITTG_MAX_TEXT];
    bool is_sound = true;

    for (uint64_t end = 0; read_line(file, line, sizeof(line), &end); method.offset = end) {
        char *rest = g_strstrip(line);
        if (take_number(&rest, &method.address) && take_number(&rest, &method.size)) {
            method.label = g_strchug(rest);
            visit(data, &method);
        } else {
            is_sound &= !*line;
        }
    }
    return is_sound && feof(file);
}
