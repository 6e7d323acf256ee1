/* A Windows program that draws red triangles on blue. main.c links with one of the renderers. */
#ifndef TESTS_SUPPORT_DIRECT3D_PROGRAM_H
#define TESTS_SUPPORT_DIRECT3D_PROGRAM_H

#define COBJMACROS
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#define SIDE 128

#define MUST(call) require_success(call, #call)

static inline void require_success(HRESULT result, const char *call)
{
    if (FAILED(result)) {
        fprintf(stderr, "%s failed with %#lx\n", call, (unsigned long)result);
        exit(1);
    }
}

static inline HWND open_window(void)
{
    HWND window = CreateWindowA("static", "test", WS_POPUP | WS_VISIBLE, 0, 0, SIDE, SIDE, NULL,
                                NULL, NULL, NULL);
    MUST(window ? S_OK : E_FAIL);
    return window;
}

static inline void handle_messages(void)
{
    MSG message;
    while (PeekMessageA(&message, NULL, 0, 0, PM_REMOVE))
        DispatchMessageA(&message);
}

void open_renderer(HWND window);
void draw_frame(int draws);
/* The middle of the frame that has been drawn but not presented, as 0xRRGGBB. */
uint32_t read_middle_pixel(void);
void present_frame(void);
/* Releases the device, which makes Wine finish the work that it has queued. */
void close_renderer(void);

#endif
