/* Files, and much of everything: waits-volume SCENARIO. Each scenario ends in last_sleep. */
#include "tests/support/waits/check.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MORE_THAN_THE_RINGS 600

static char bytes[8 << 20];

OWN_FRAME static void write_level(void)
{
    int file = open("level.pak", O_WRONLY | O_CREAT, 0640);

    memset(bytes, 'S', sizeof(bytes));
    CHECK(write(file, bytes, sizeof(bytes)) == sizeof(bytes) && fsync(file) == 0);
    close(file);
}

OWN_FRAME static void read_in_bits(void)
{
    int file = open("level.pak", O_RDONLY);

    for (int i = 0; i < 20000; i++)
        CHECK(read(file, bytes, 16) == 16);
    close(file);
}

/* This has the number that the other file had. */
OWN_FRAME static void read_stream(void)
{
    FILE *file = fopen("renamed \xff.pak", "r");

    CHECK(file && fread(bytes, 1, sizeof(bytes), file) == sizeof(bytes));
    fclose(file);
}

static void files(void)
{
    write_level();
    read_in_bits();
    CHECK(rename("level.pak", "renamed \xff.pak") == 0);
    read_stream();
}

OWN_FRAME static void delay(void)
{
    usleep(1000);
}

OWN_FRAME static void first_caller(void)
{
    delay();
}

OWN_FRAME static void second_caller(void)
{
    bytes[0]++; /* Or the compiler would make one function of the two. */
    delay();
}

static void callers(void)
{
    for (int i = 0; i < 20; i++) {
        first_caller();
        second_caller();
    }
}

static void wake_nobody(int count)
{
    static uint32_t word;

    for (int i = 0; i < count; i++)
        syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
}

static void idle_wakes(void)
{
    wake_nobody(500);
}

static void storm(void)
{
    prctl(PR_SET_NAME, "Chatterbox");
    wake_nobody(200000);
}

static void *sleep_briefly(void *unused)
{
    usleep(100);
    return unused;
}

/* The command frees rings now and then, which the pauses leave it time for. */
static void pace(int count)
{
    if (count % 100 == 99)
        usleep(150000);
}

static void threads(void)
{
    for (int i = 0; i < MORE_THAN_THE_RINGS; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, sleep_briefly, NULL) == 0);
        pthread_join(thread, NULL);
        pace(i);
    }
}

static void killed_children(void)
{
    for (int i = 0; i < MORE_THAN_THE_RINGS; i++) {
        if (fork() == 0) {
            sleep_briefly(NULL);
            raise(SIGKILL);
        }
        CHECK(wait(NULL) > 0);
        pace(i);
    }
}

static void *park(void *has_slept)
{
    usleep(100);
    __atomic_store_n((int *)has_slept, 1, __ATOMIC_RELEASE);
    pause();
    return NULL;
}

/* Each program leaves a hundred threads behind as it runs the next. */
static void execs(void)
{
    const char *done = getenv("EXECS") ?: "";
    char next[16];

    for (int i = 0; i < 100; i++) {
        int has_slept = 0;
        CHECK(pthread_create(&(pthread_t){0}, NULL, park, &has_slept) == 0);
        while (!__atomic_load_n(&has_slept, __ATOMIC_ACQUIRE))
            usleep(100);
    }
    usleep(100000);
    snprintf(next, sizeof(next), "%s.", done);
    setenv("EXECS", next, 1);
    if (strlen(next) < MORE_THAN_THE_RINGS / 100)
        execl("/proc/self/exe", "waits-volume", "execs", NULL);
}

/* Writes over parts of the memory that the hooks share, as a stray pointer would. */
static void scribble(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    unsigned long begin = 0, end = 0;

    while (maps && fgets(bytes, 4096, maps) && !strstr(bytes, "WAIT_RINGS"))
        continue;
    CHECK(strstr(bytes, "WAIT_RINGS") && sscanf(bytes, "%lx-%lx", &begin, &end) == 2);
    for (int round = 0; round < 300; round++) {
        delay();
        wake_nobody(20);
        /* The first words would only stop the recording. */
        for (int i = 0; i < 2000; i++)
            ((uint8_t *)begin)[12 + random() % (200 << 10)] =
                (uint8_t)(random() >> (round % 2 * 28));
    }
}

OWN_FRAME static void *last_sleep(void *unused)
{
    usleep(150000);
    return unused;
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"files", files}, {"callers", callers},  {"idle-wakes", idle_wakes},
        {"storm", storm}, {"threads", threads},  {"killed-children", killed_children},
        {"execs", execs}, {"scribble", scribble}};
    int status = run_scenario(scenarios, COUNT(scenarios), argc > 1 ? argv[1] : NULL);
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, last_sleep, NULL) == 0);
    pthread_join(thread, NULL);
    return status;
}
