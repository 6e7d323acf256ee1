/* A Windows program that draws red triangles on blue. main.c links with one of the renderers. */
#ifndef TESTS_SUPPORT_DIRECT3D_PROGRAM_H
#define TESTS_SUPPORT_DIRECT3D_PROGRAM_H

#define COBJMACROS
#include <stdint.h>
#include <windows.h>

#define SIDE 128

#define MUST(call) require_success(call, #call)
void require_success(HRESULT result, const char *call);

void open_renderer(HWND window);
void draw_frame(int draws);
/* The middle of the frame that has been drawn but not presented, as 0xRRGGBB. */
uint32_t read_middle_pixel(void);
void present_frame(void);
/* Releases the device, which makes Wine finish the work that it has queued. */
void close_renderer(void);

#endif
