/* Prints the capabilities of whichever process loads it. */
#include <stdio.h>
#include <string.h>

__attribute__((constructor)) static void print_capabilities(void)
{
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return;

    for (char line[256]; fgets(line, sizeof(line), status);) {
        if (strncmp(line, "Cap", strlen("Cap")) == 0)
            fputs(line, stderr);
    }
    fclose(status);
}
