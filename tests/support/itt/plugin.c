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

static void read_clock(__itt_clock_info *info, void *unused)
{
    (void)unused;
    *info = (__itt_clock_info){1000, 0};
}

__attribute__((visibility("default"))) const __itt_domain *plugin_make_objects(void);

const __itt_domain *plugin_make_objects(void)
{
    __itt_thread_set_name("host");
    __itt_clock_domain_create(read_clock, NULL);
    __itt_counter_inc(__itt_counter_create("loads", "plugin"));
    run_tasks(domain, "in the plugin", 1);
    return domain;
}
