/* cmocka, after the headers that it needs and does not include. */
#ifndef ITTG_TESTS_UNIT_H
#define ITTG_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdlib.h>
#include <string.h>

#define assert_near(actual, expected, tolerance) \
    assert_in_range(llabs((long long)(actual) - (long long)(expected)), 0, tolerance)

#define assert_contains(text, part)                           \
    do {                                                      \
        const char *whole = (text);                           \
        if (!strstr(whole, part))                             \
            fail_msg("\"%s\" is not in \"%s\"", part, whole); \
    } while (0)

#endif
