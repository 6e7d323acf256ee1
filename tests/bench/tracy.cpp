/* Empty Tracy zones, for tasks.py. Tracy listens on the network: see tasks.sh before running it. */
extern "C" {
#include "tests/bench/rounds.h"
}

#include <tracy/Tracy.hpp>

/* A queue that only grows costs Tracy fresh memory, and several times as much for each zone. */
static const long burst = 10000;

static void wait_until_drained()
{
    while (tracy::GetToken()->size_approx())
        std::this_thread::yield();
}

static void run_zones(long count)
{
    for (; count > 0; count -= burst) {
        for (long i = 0; i < burst; i++) {
            ZoneScopedN("task");
        }
        leave_out(wait_until_drained);
    }
}

int main()
{
    const subject subjects[] = {{"task", run_zones}, {}};
    return serve_rounds(subjects);
}
