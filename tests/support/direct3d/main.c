/* PROGRAM FRAMES DRAWS: presents that many frames, each of that many draws, and prints the colour
 * in the middle of the last. */
#include "program.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s FRAMES DRAWS\n", argv[0]);
        return 2;
    }
    HWND window = open_window();
    open_renderer(window);

    for (int frames_left = atoi(argv[1]); frames_left > 0; frames_left--) {
        handle_messages();
        draw_frame(atoi(argv[2]));
        if (frames_left == 1)
            printf("pixel %06" PRIx32 "\n", read_middle_pixel());
        present_frame();
    }

    close_renderer();
    DestroyWindow(window);
    return 0;
}
