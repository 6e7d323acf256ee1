/* Usage: itt-scenarios NAME [NUMBER]. Prints "done" when the scenario has returned. */
#include "tests/support/itt/scenarios.h"

#include <pthread.h>
#include <string.h>

#define MAX_THREADS 64

__itt_domain *test_domain;

void run_threads(long count, void *(*body)(void *))
{
    pthread_t threads[MAX_THREADS];
    REQUIRE(count <= MAX_THREADS);
    for (long i = 0; i < count; i++)
        REQUIRE(pthread_create(&threads[i], NULL, body, (void *)i) == 0);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
#define LIST_SCENARIO(name) {#name, scenario_##name},
    static const struct {
        const char *name;
        void (*run)(long number);
    } scenarios[] = {SCENARIOS(LIST_SCENARIO)};

    setvbuf(stdout, NULL, _IOLBF, 0);
    test_domain = __itt_domain_create("test");
    for (size_t i = 0; argc > 1 && i < sizeof(scenarios) / sizeof(scenarios[0]); i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
            puts("done");
            return 0;
        }
    }
    fputs("no such scenario\n", stderr);
    return 2;
}
