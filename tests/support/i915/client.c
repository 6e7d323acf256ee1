/*
 * A traced program that does as its standard input says, and answers each line with the time:
 *   open NODE    opens a GPU, twice over, as a driver might
 *   close        closes every descriptor above 2, and reuses their numbers for a full pipe
 *   check        fails if anything was read from that pipe
 *   fork         prints how many descriptors of the simulated stream a forked child has
 *   frames       ten times over: resumes, spends 10 ms in a frame, and pauses for as long
 *   detach       spends 10 ms in a frame, and ends the recording
 *   end-thread   ends the only thread, and leaves a line for exit to flush
 * Any other line is a marker.
 */
#include <fcntl.h>
#include <ittnotify.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define LAST_DESCRIPTOR 32
#define SINGLE_FRAMES 10
#define FRAME_US 10000
#define PIPE_TEXT "the program's own data"

static int reuse_descriptors(void)
{
    int ends[2];

    if (pipe2(ends, O_NONBLOCK) != 0 || write(ends[1], PIPE_TEXT, sizeof(PIPE_TEXT)) < 0)
        return 1;
    for (int descriptor = 3; descriptor <= LAST_DESCRIPTOR; descriptor++)
        dup2(ends[0], descriptor);
    return 0;
}

static int check_descriptors(void)
{
    for (int descriptor = 3, unread; descriptor <= LAST_DESCRIPTOR; descriptor++) {
        if (ioctl(descriptor, FIONREAD, &unread) != 0 || unread != sizeof(PIPE_TEXT))
            return 1;
    }
    return 0;
}

static void count_streams_in_child(void)
{
    int status = 0;

    if (fork() == 0) {
        for (int descriptor = 3; descriptor <= LAST_DESCRIPTOR; descriptor++)
            status += timerfd_gettime(descriptor, &(struct itimerspec){0}) == 0;
        _exit(status);
    }
    wait(&status);
    printf("%d ", WEXITSTATUS(status));
}

static void spend_frame(const __itt_domain *domain)
{
    __itt_frame_begin_v3(domain, NULL);
    usleep(FRAME_US);
    __itt_frame_end_v3(domain, NULL);
}

static void record_single_frames(const __itt_domain *domain)
{
    for (int i = 0; i < SINGLE_FRAMES; i++) {
        __itt_resume();
        spend_frame(domain);
        __itt_pause();
        usleep(FRAME_US);
    }
}

static void detach_after_frame(const __itt_domain *domain)
{
    spend_frame(domain);
    __itt_detach();
}

static void end_thread(void)
{
    puts("unflushed");
    pthread_exit(NULL);
}

int main(void)
{
    __itt_domain *domain = __itt_domain_create("client");
    __itt_string_handle *step = __itt_string_handle_create("step");
    char line[256];
    int failed = 0;

    while (!failed && fgets(line, sizeof(line), stdin)) {
        line[strcspn(line, "\n")] = '\0';
        if (strncmp(line, "open ", strlen("open ")) == 0)
            failed = dup(open(line + strlen("open "), O_RDWR)) < 0;
        else if (strcmp(line, "close") == 0)
            failed = reuse_descriptors();
        else if (strcmp(line, "check") == 0)
            failed = check_descriptors();
        else if (strcmp(line, "fork") == 0)
            count_streams_in_child();
        else if (strcmp(line, "frames") == 0)
            record_single_frames(domain);
        else if (strcmp(line, "detach") == 0)
            detach_after_frame(domain);
        else if (strcmp(line, "end-thread") == 0)
            end_thread();
        else
            __itt_marker(domain, __itt_null, step, __itt_scope_task);

        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        printf("%lld%09ld\n", (long long)now.tv_sec, now.tv_nsec);
        fflush(stdout);
    }
    return failed;
}
