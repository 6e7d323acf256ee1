/* Usage: write-seed-capture STEPS [ring]. Writes a seed to standard output. */
#include "tests/unit/every_record.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    void *state;

    if (argc < 2 || capture_set_up(&state) != 0)
        return 2;
    struct capture *capture = state;
    write_every_record(capture, (uint32_t)strtoul(argv[1], NULL, 10));
    if (argc > 2)
        make_ring(capture);
    bool written = fwrite(capture->bytes, capture->size, 1, stdout) == 1;
    capture_tear_down(&state);
    return !written;
}
