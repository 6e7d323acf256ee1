/* Gives itself its argument as a title, as Chromium and Wine do, and then marks a frame. */
#include <errno.h>
#include <ittnotify.h>

int main(int argc, char **argv)
{
    program_invocation_name = argv[argc - 1];

    const __itt_domain *domain = __itt_domain_create("game");
    __itt_frame_begin_v3(domain, NULL);
    __itt_frame_end_v3(domain, NULL);
    return 0;
}
