/* A game that asks a helper process for some of its work. The helper draws nothing. */
#include "tests/corpus/c/game.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <unistd.h>

enum request {
    SOLVE = 's',
    COMPILE = 'c',
};

static int to_helper, from_helper;

NAMED static void solve_constraints(void)
{
    WORK(9);
}

NAMED static void compile_script(void)
{
    WORK(80);
}

int serve_requests(void)
{
    pthread_setname_np(pthread_self(), "helper");
    for (char request; read(STDIN_FILENO, &request, 1) == 1;) {
        if (request == SOLVE)
            solve_constraints();
        else
            compile_script();
        CHECK(write(STDOUT_FILENO, &request, 1) == 1);
    }
    return 0;
}

static void spawn_helper(int input, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    CHECK(posix_spawn(&(pid_t){0}, "/proc/self/exe", &actions, NULL,
                      (char *[]){"helper", "--serve", NULL}, environ) == 0);
    posix_spawn_file_actions_destroy(&actions);
}

static void start_on_socket(void)
{
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
    spawn_helper(ends[1], ends[1]);
    close(ends[1]);
    to_helper = from_helper = ends[0];
}

static void start_on_pipes(void)
{
    int down[2], up[2];
    CHECK(pipe2(down, O_CLOEXEC) == 0 && pipe2(up, O_CLOEXEC) == 0);
    spawn_helper(down[0], up[1]);
    close(down[0]);
    close(up[1]);
    to_helper = down[1];
    from_helper = up[0];
}

static void ask_helper(char request)
{
    CHECK(write(to_helper, &request, 1) == 1);
    CHECK(read(from_helper, &request, 1) == 1);
}

static void frame_with_remote_physics(int frame)
{
    ask_helper(SOLVE);
    light_render(frame);
}

static void frame_that_compiles(int frame)
{
    if (frame == HITCH_FRAME)
        ask_helper(COMPILE);
    update_physics(6);
    light_render(frame);
}

const struct scene process_scenes[] = {
    {"helper-process", {{NULL, frame_with_remote_physics}}, .prepare = start_on_socket},
    {"hitch-helper-process", {{NULL, frame_that_compiles}}, .prepare = start_on_pipes},
    {0},
};
