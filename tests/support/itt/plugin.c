/* A module with a static part of its own. */
#include "tests/support/itt/annotate.h"

static __itt_domain *domain;

__attribute__((constructor)) static void create_domain(void)
{
    domain = __itt_domain_create("plugin");
}

__attribute__((visibility("default"))) void plugin_work(const char *name, long count);

void plugin_work(const char *name, long count)
{
    run_tasks(domain, name, count);
}
