/* The renderer for Direct3D 9, on the fixed-function pipeline. */
#include "program.h"

#include <d3d9.h>

#define RED D3DCOLOR_XRGB(255, 0, 0)
#define BLUE D3DCOLOR_XRGB(0, 0, 255)

static IDirect3D9 *direct3d;
static IDirect3DDevice9 *device;

void open_renderer(HWND window)
{
    D3DPRESENT_PARAMETERS parameters = {
        .BackBufferFormat = D3DFMT_X8R8G8B8,
        .SwapEffect = D3DSWAPEFFECT_DISCARD,
        .Windowed = TRUE,
        .Flags = D3DPRESENTFLAG_LOCKABLE_BACKBUFFER,
        .PresentationInterval = D3DPRESENT_INTERVAL_IMMEDIATE,
    };
    direct3d = Direct3DCreate9(D3D_SDK_VERSION);
    MUST(direct3d ? S_OK : E_FAIL);
    MUST(IDirect3D9_CreateDevice(direct3d, D3DADAPTER_DEFAULT, D3DDEVTYPE_HAL, window,
                                 D3DCREATE_HARDWARE_VERTEXPROCESSING, &parameters, &device));
    MUST(IDirect3DDevice9_SetFVF(device, D3DFVF_XYZRHW | D3DFVF_DIFFUSE));
}

void draw_frame(int draws)
{
    static const struct {
        float position[4];
        D3DCOLOR colour;
    } corners[] = {
        {{0, SIDE, 0, 1}, RED}, {{SIDE / 2.0f, 0, 0, 1}, RED}, {{SIDE, SIDE, 0, 1}, RED}};

    MUST(IDirect3DDevice9_Clear(device, 0, NULL, D3DCLEAR_TARGET, BLUE, 1, 0));
    MUST(IDirect3DDevice9_BeginScene(device));
    for (int i = 0; i < draws; i++)
        MUST(IDirect3DDevice9_DrawPrimitiveUP(device, D3DPT_TRIANGLELIST, 1, corners,
                                              sizeof(corners[0])));
    MUST(IDirect3DDevice9_EndScene(device));
}

uint32_t read_middle_pixel(void)
{
    const RECT middle = {SIDE / 2, SIDE / 2, SIDE / 2 + 1, SIDE / 2 + 1};
    IDirect3DSurface9 *surface;
    D3DLOCKED_RECT locked;

    MUST(IDirect3DDevice9_GetBackBuffer(device, 0, 0, D3DBACKBUFFER_TYPE_MONO, &surface));
    MUST(IDirect3DSurface9_LockRect(surface, &locked, &middle, D3DLOCK_READONLY));
    uint32_t pixel = *(const uint32_t *)locked.pBits;
    MUST(IDirect3DSurface9_UnlockRect(surface));
    IDirect3DSurface9_Release(surface);
    return pixel & 0xffffff;
}

void present_frame(void)
{
    MUST(IDirect3DDevice9_Present(device, NULL, NULL, NULL, NULL));
}

void close_renderer(void)
{
    IDirect3DDevice9_Release(device);
    IDirect3D9_Release(direct3d);
}
