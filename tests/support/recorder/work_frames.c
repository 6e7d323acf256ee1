/* Frames are marked with ITT, and nothing is drawn. */
#include "tests/support/recorder/work.h"

#include <ittnotify.h>

static __itt_domain *domain;

void work_open(void)
{
    domain = __itt_domain_create("test");
    __itt_frame_begin_v3(domain, NULL);
}

void work_close(void)
{
}

void work_step(void)
{
}

void work_frame(void)
{
    __itt_frame_end_v3(domain, NULL);
    __itt_frame_begin_v3(domain, NULL);
}
