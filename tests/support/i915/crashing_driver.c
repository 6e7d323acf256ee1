/* A Vulkan driver that crashes as it is loaded. */
#include <signal.h>
#include <sys/resource.h>

__attribute__((constructor)) static void crash(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    raise(SIGSEGV);
}
