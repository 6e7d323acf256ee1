/* Runs a plug-in's `run` on a small stack above a guard page. Not instrumented itself, so the
 * recorder also starts there. Usage: cpu-cramped PLUGIN signal|fibre|unused BYTES */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#define GUARD_SIZE (64u << 10)

static void (*run)(void);

static void on_signal(int number)
{
    (void)number;
    run();
}

static int run_on_fibre(stack_t stack)
{
    static ucontext_t caller, fibre;

    getcontext(&fibre);
    fibre.uc_stack = stack;
    fibre.uc_link = &caller;
    makecontext(&fibre, run, 0);
    return swapcontext(&caller, &fibre);
}

int main(int argc, char **argv)
{
    void *plugin = argc == 4 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!plugin || chdir("/") != 0)
        return 2;
    run = (void (*)(void))dlsym(plugin, "run");

    size_t size = strtoul(argv[3], NULL, 10);
    char *memory =
        mmap(NULL, GUARD_SIZE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED || mprotect(memory, GUARD_SIZE, PROT_NONE) != 0)
        return 2;
    stack_t stack = {.ss_sp = memory + GUARD_SIZE, .ss_size = size};
    if (strcmp(argv[2], "fibre") == 0)
        return run_on_fibre(stack);

    if (sigaltstack(&stack, NULL) != 0)
        return 2;
    if (strcmp(argv[2], "unused") == 0) {
        run();
        return 0;
    }
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    return raise(SIGUSR1);
}
