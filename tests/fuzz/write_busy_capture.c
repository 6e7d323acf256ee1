/* Usage: write-busy-capture STEPS [ring]. Writes a seed to standard output. */
#include "tests/unit/busy.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    void *state;

    if (argc < 2 || script_set_up(&state) != 0)
        return 2;
    struct script *script = state;
    write_busy_capture(script, (uint32_t)strtoul(argv[1], NULL, 10));
    if (argc > 2)
        make_ring(script);
    bool written = fwrite(script->bytes, script->size, 1, stdout) == 1;
    script_tear_down(&state);
    return !written;
}
