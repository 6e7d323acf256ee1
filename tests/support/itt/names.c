/* Domains and string handles. */
#include "tests/support/itt/scenarios.h"

#include <string.h>

/* One string in more domains than a handle caches. Domain N runs 10 (N + 1) tasks. */
void scenario_domains(long count)
{
    REQUIRE(__itt_domain_create("test") == test_domain);
    REQUIRE(__itt_string_handle_create("shared") == __itt_string_handle_create("shared"));

    for (long round = 0; round < 10; round++) {
        for (long i = 0; i < count; i++) {
            char name[32];
            snprintf(name, sizeof(name), "domain %ld", i);
            run_tasks(__itt_domain_create(name), "shared", i + 1);
        }
    }

    test_domain->flags = 0;
    run_tasks(test_domain, "muted", 5);
    test_domain->flags = 1;
    run_tasks(test_domain, "heard", 5);
}

static long name_count;

static void *use_every_name(void *unused)
{
    for (long i = 0; i < name_count; i++) {
        char name[32];
        snprintf(name, sizeof(name), "name %ld", i);
        run_tasks(test_domain, name, 1);
    }
    return unused;
}

/* Four threads race to create each. */
void scenario_many_names(long count)
{
    name_count = count;
    run_threads(4, use_every_name);
}

void scenario_odd_names(long long_length)
{
    static const char *const names[] = {"", "影 🌑", "a,\"b\"\n", "bad \xff byte"};
    for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); i++)
        run_tasks(test_domain, names[i], 1);

    char *text = calloc((size_t)long_length + 1, 1);
    REQUIRE(text);
    run_tasks(test_domain, memset(text, 'x', (size_t)long_length), 1);
    free(text);
}
