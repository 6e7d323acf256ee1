/* Built twice, with another name at the same address each time. */
#include "tests/support/cpu/burn.h"

__attribute__((visibility("default"))) void run(void);

APART static void PLUGIN_WORK(void)
{
    BURN(PLUGIN_MS);
}

void run(void)
{
    PLUGIN_WORK();
    STAY();
}
