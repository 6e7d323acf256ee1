/* Makes the text of formatted metadata without printf, which obeys %n. Any thread may call. */
#ifndef ITTG_ITT_COLLECTOR_FORMATTED_H
#define ITTG_ITT_COLLECTOR_FORMATTED_H

#include "capture/writer.h"

#include <stdarg.h>

#define ITTG_ITT_MAX_FORMATTED_STRING 256

struct ittg_itt_line {
    size_t length;
    char text[ITTG_MAX_TEXT + 1];
};

/* After a conversion that ITT does not allow, no value can be found, so the rest stays as it is. */
void ittg_itt_format_line(struct ittg_itt_line *line, const char *format, va_list *values);

#endif
