#include "library.h"

#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

static int one(void)
{
    return 1;
}

answer_function *glClear, *glGetString = one, *eglGetProcAddress;
const int glEnable[2] = {0, 1};
const int *const pointer_into_variable = &glEnable[1];

__attribute__((constructor)) static void load(void)
{
    glClear = one;
}

double glFlush(double first, double second)
{
    return first + second;
}

double glFinish(int count, ...)
{
    va_list numbers;
    va_start(numbers, count);
    double first = va_arg(numbers, double);
    va_end(numbers);
    return first * count;
}

int glEnd(void)
{
    return 7;
}

/* As a tail call, this leaves no return address in the library. */
int call_own_function(void)
{
    return glEnd();
}

answer_function *point_to_own_function(void)
{
    return glEnd;
}

int call_users_function(void)
{
    return eglGetProcAddress();
}

int is_still_protected(void)
{
#ifdef UNPROTECTED
    return 1;
#else
    static const int *const constant = &glEnable[0];
    int zeros = open("/dev/zero", O_RDONLY);
    return zeros >= 0 && read(zeros, (void *)&constant, 1) < 0;
#endif
}
