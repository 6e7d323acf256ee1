/* From glibc 2.38, the headers send these calls to new names, which only add binary numbers. Our
 * libraries define those names themselves, and so also load under an older glibc. */
#include <features.h>
#include <stdarg.h>

#if __GLIBC_PREREQ(2, 38)

#define AS_BEFORE_C23(type, name)                                 \
    type name(const char *text, char **end, int base);            \
    type __isoc23_##name(const char *text, char **end, int base); \
    type __isoc23_##name(const char *text, char **end, int base)  \
    {                                                             \
        return name(text, end, base);                             \
    }

AS_BEFORE_C23(long, strtol)
AS_BEFORE_C23(unsigned long, strtoul)
AS_BEFORE_C23(long long, strtoll)
AS_BEFORE_C23(unsigned long long, strtoull)

int __isoc99_vsscanf(const char *text, const char *format, va_list arguments);
int __isoc23_sscanf(const char *text, const char *format, ...);

int __isoc23_sscanf(const char *text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int count = __isoc99_vsscanf(text, format, arguments);
    va_end(arguments);
    return count;
}

#endif
