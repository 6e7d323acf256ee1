#include "apps/itt-trace/doctor_log.h"

#include "analysis/text.h"

#include <stdio.h>

bool ittg_doctor_has_failed;

void ittg_doctor_log(enum ittg_doctor_result result, const char *topic, const char *format, ...)
{
    static const char *const words[] = {"ok", "note", "inconclusive", "FAIL"};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *safe = ittg_text_escape(text);
    printf("%-5s %s: %s\n", words[result], topic, safe);
    fflush(stdout);
    ittg_doctor_has_failed |= result == ITTG_DOCTOR_FAIL;
}
