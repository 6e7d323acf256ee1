/* A step is an ITT task, or with -finstrument-functions a call of work_step. */
#include "tests/support/itt/annotate.h"
#include "tests/support/recorder/work.h"

#define UNSEEN __attribute__((no_instrument_function))

UNSEEN void work_open(void)
{
}

UNSEEN void work_close(void)
{
}

void work_step(void)
{
#ifndef INSTRUMENTED
    run_tasks(__itt_domain_create("test"), "step", 1);
#endif
}

UNSEEN void work_frame(void)
{
}
