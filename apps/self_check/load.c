/* Sizes the load, and times its frames by the wall clock. */
#include "apps/self_check/load.h"
#include "util/time.h"

#include <glib.h>
#include <inttypes.h>
#include <ittnotify.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

/* Work lengthens the shader's loop first, so that draws are few and the CPU has little to do. */
#define MOST_TURNS 4096
#define MOST_DRAWS 1024
#define MOST_WORK (MOST_TURNS * MOST_DRAWS)

/* No frame is much longer than the one that we aim at, so none comes near a GPU's watchdog. */
#define MOST_GROWTH 4.0
#define NEAR_ENOUGH 0.8
#define TRIES 3

static const struct ittg_load_api *api;

void ittg_load_give_up(const char *word, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    printf("%s %s\n", word, text);
    exit(EXIT_FAILURE);
}

void ittg_load_describe(const char *device, const char *driver, bool has_timestamps)
{
    printf("device %s\ndriver %s\ntimestamps %d\n", device, driver, has_timestamps);
}

static struct ittg_load_size size_of(uint32_t work)
{
    uint32_t draws = (work + MOST_TURNS - 1) / MOST_TURNS;
    return (struct ittg_load_size){draws ? work / draws : 0, draws};
}

static uint64_t time_frame(uint32_t work)
{
    api->prepare(size_of(work));
    uint64_t begin_ns = ittg_monotonic_ns();
    api->run(size_of(work));
    return ittg_monotonic_ns() - begin_ns;
}

/* The first frames compile shaders, and any may be held up, so only the fastest counts. */
static uint32_t find_work(void)
{
    for (uint32_t work = 1;;) {
        uint64_t least_ns = UINT64_MAX;
        for (int i = 0; i < TRIES && least_ns > NEAR_ENOUGH * ITTG_LOAD_FRAME_NS; i++) {
            uint64_t ns = time_frame(work);
            least_ns = MIN(least_ns, ns);
        }
        if (least_ns > NEAR_ENOUGH * ITTG_LOAD_FRAME_NS)
            return work;
        if (work == MOST_WORK)
            return 0;
        double growth = MIN(MOST_GROWTH, ITTG_LOAD_FRAME_NS / (least_ns + 1.0));
        work = (uint32_t)MIN(work * growth + 1, MOST_WORK);
    }
}

static void play(uint32_t work)
{
    __itt_domain *domain = __itt_domain_create("self-check");

    for (int i = 0; i < ITTG_LOAD_FRAMES; i++) {
        uint64_t empty_ns = time_frame(0);
        api->prepare(size_of(work));
        __itt_frame_begin_v3(domain, NULL);
        uint64_t begin_ns = ittg_monotonic_ns();
        api->run(size_of(work));
        uint64_t end_ns = ittg_monotonic_ns();
        __itt_frame_end_v3(domain, NULL);
        printf("frame %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", begin_ns, end_ns, empty_ns);
    }
}

int ittg_load_main(const struct ittg_load_api *chosen, int argc, char **argv)
{
    guint64 device = 0, work = 0;

    api = chosen;
    /* When a driver hangs, the doctor ends `record`, which is our parent. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc > 3 ||
        (argc > 1 && !g_ascii_string_to_unsigned(argv[1], 10, 0, G_MAXINT, &device, NULL)) ||
        (argc > 2 && !g_ascii_string_to_unsigned(argv[2], 10, 1, MOST_WORK, &work, NULL)))
        ittg_load_give_up("failure", "this program is for `itt-trace doctor --self-check`");
    if (argc == 1) {
        printf("devices %u\n", api->count_devices());
        return 0;
    }

    api->open(device);
    if (work) {
        time_frame(work); /* Drivers compile at the first draw. */
        play(work);
    } else {
        printf("work %u\n", find_work());
    }
    api->close();
    return 0;
}
