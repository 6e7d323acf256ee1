/* Loads first.so and then second.so, both as live.so, as hot reloading does. The argument says how
 * each gets there, and what becomes of it. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

static void copy(const char *from, const char *to)
{
    int input = open(from, O_RDONLY), output = open(to, O_WRONLY | O_CREAT | O_TRUNC, 0755);

    if (sendfile(output, input, NULL, 1 << 30) <= 0 || close(input) || close(output))
        abort();
}

int main(int argc, char **argv)
{
    const char *way = argv[argc - 1], *versions[] = {"first.so", "second.so"};

    for (size_t i = 0; i < 2; i++) {
        if (strcmp(way, "replace") == 0)
            unlink("live.so");
        copy(versions[i], "live.so");
        void *library = dlopen("./live.so", RTLD_NOW);
        if (!library)
            abort();
        if (strcmp(way, "unlink") == 0)
            unlink("live.so");
        ((void (*)(void))dlsym(library, "run"))();
        dlclose(library);
        if (strcmp(way, "truncate") == 0 && truncate("live.so", 0) == 0)
            usleep(100000);
    }
    return 0;
}
