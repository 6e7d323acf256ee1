#include "library.h"

#include <stdio.h>

void use_library(void);

void use_library(void)
{
    eglGetProcAddress = glClear;
    printf("variables %d %d %d %d %d\n", glClear(), glGetString(), call_users_function(),
           glEnable[1], *pointer_into_variable);
    printf("functions %g %d %d %g\n", glFlush(1.25, 2.25), call_own_function(),
           point_to_own_function()(), glFinish(2, 1.25));
    printf("protected %d\n", is_still_protected());
}
