/* Why something cannot be done and what to do about it, for the user. */
#ifndef ITTG_GPU_PERF_PROBLEM_H
#define ITTG_GPU_PERF_PROBLEM_H

#include <stdarg.h>
#include <stdio.h>

/* One or more sentences. The first starts in lower case, to follow a colon. */
struct ittg_problem {
    char text[768];
};

__attribute__((format(printf, 2, 3))) static inline void
ittg_problem_set(struct ittg_problem *problem, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->text, sizeof(problem->text), format, arguments);
    va_end(arguments);
}

/* Sets the problem and is false, as in `return ITTG_REFUSE(problem, "...")`. */
#define ITTG_REFUSE(...) (ittg_problem_set(__VA_ARGS__), 0)

#endif
