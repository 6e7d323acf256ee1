/* The renderer for Direct3D 11. */
#include "program.h"

#include <d3d11.h>
#include <d3dcompiler.h>
#include <string.h>

static ID3D11Device *device;
static ID3D11DeviceContext *context;
static IDXGISwapChain *swapchain;
static ID3D11Texture2D *back_buffer;
static ID3D11RenderTargetView *target;

static ID3DBlob *compile(const char *source, const char *profile)
{
    ID3DBlob *code;
    MUST(D3DCompile(source, strlen(source), NULL, NULL, NULL, "main", profile, 0, 0, &code, NULL));
    return code;
}

/* Here and below, the context keeps what is bound to it alive. */
static void bind_vertex_shader(void)
{
    const D3D11_INPUT_ELEMENT_DESC position = {.SemanticName = "POSITION",
                                               .Format = DXGI_FORMAT_R32G32_FLOAT};
    ID3DBlob *code =
        compile("float4 main(float4 p : POSITION) : SV_POSITION { return p; }", "vs_4_0");
    const void *bytes = ID3D10Blob_GetBufferPointer(code);
    SIZE_T size = ID3D10Blob_GetBufferSize(code);
    ID3D11VertexShader *shader;
    ID3D11InputLayout *layout;

    MUST(ID3D11Device_CreateVertexShader(device, bytes, size, NULL, &shader));
    MUST(ID3D11Device_CreateInputLayout(device, &position, 1, bytes, size, &layout));
    ID3D11DeviceContext_VSSetShader(context, shader, NULL, 0);
    ID3D11DeviceContext_IASetInputLayout(context, layout);
    ID3D11VertexShader_Release(shader);
    ID3D11InputLayout_Release(layout);
    ID3D10Blob_Release(code);
}

static void bind_pixel_shader(void)
{
    ID3DBlob *code = compile("float4 main() : SV_TARGET { return float4(1, 0, 0, 1); }", "ps_4_0");
    ID3D11PixelShader *shader;

    MUST(ID3D11Device_CreatePixelShader(device, ID3D10Blob_GetBufferPointer(code),
                                        ID3D10Blob_GetBufferSize(code), NULL, &shader));
    ID3D11DeviceContext_PSSetShader(context, shader, NULL, 0);
    ID3D11PixelShader_Release(shader);
    ID3D10Blob_Release(code);
}

static void bind_triangle(void)
{
    static const float corners[][2] = {{-1, -1}, {0, 1}, {1, -1}};
    const D3D11_BUFFER_DESC description = {.ByteWidth = sizeof(corners),
                                           .BindFlags = D3D11_BIND_VERTEX_BUFFER};
    const D3D11_SUBRESOURCE_DATA data = {.pSysMem = corners};
    const UINT stride = sizeof(corners[0]), offset = 0;
    ID3D11Buffer *buffer;

    MUST(ID3D11Device_CreateBuffer(device, &description, &data, &buffer));
    ID3D11DeviceContext_IASetVertexBuffers(context, 0, 1, &buffer, &stride, &offset);
    ID3D11DeviceContext_IASetPrimitiveTopology(context, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D11Buffer_Release(buffer);
}

void open_renderer(HWND window)
{
    const DXGI_SWAP_CHAIN_DESC description = {
        .BufferDesc = {.Width = SIDE, .Height = SIDE, .Format = DXGI_FORMAT_B8G8R8A8_UNORM},
        .SampleDesc.Count = 1,
        .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
        .BufferCount = 1,
        .OutputWindow = window,
        .Windowed = TRUE,
    };
    const D3D11_VIEWPORT viewport = {.Width = SIDE, .Height = SIDE, .MaxDepth = 1};

    MUST(D3D11CreateDeviceAndSwapChain(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0,
                                       D3D11_SDK_VERSION, &description, &swapchain, &device, NULL,
                                       &context));
    MUST(IDXGISwapChain_GetBuffer(swapchain, 0, &IID_ID3D11Texture2D, (void **)&back_buffer));
    MUST(ID3D11Device_CreateRenderTargetView(device, (ID3D11Resource *)back_buffer, NULL, &target));
    ID3D11DeviceContext_OMSetRenderTargets(context, 1, &target, NULL);
    ID3D11DeviceContext_RSSetViewports(context, 1, &viewport);
    bind_vertex_shader();
    bind_pixel_shader();
    bind_triangle();
}

void draw_frame(int draws)
{
    static const float blue[] = {0, 0, 1, 1};

    ID3D11DeviceContext_ClearRenderTargetView(context, target, blue);
    for (int i = 0; i < draws; i++)
        ID3D11DeviceContext_Draw(context, 3, 0);
}

uint32_t read_middle_pixel(void)
{
    D3D11_TEXTURE2D_DESC description;
    ID3D11Resource *copy;
    D3D11_MAPPED_SUBRESOURCE mapped;

    ID3D11Texture2D_GetDesc(back_buffer, &description);
    description.Usage = D3D11_USAGE_STAGING;
    description.BindFlags = 0;
    description.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
    MUST(ID3D11Device_CreateTexture2D(device, &description, NULL, (ID3D11Texture2D **)&copy));
    ID3D11DeviceContext_CopyResource(context, copy, (ID3D11Resource *)back_buffer);

    MUST(ID3D11DeviceContext_Map(context, copy, 0, D3D11_MAP_READ, 0, &mapped));
    const uint32_t *pixels = mapped.pData;
    uint32_t pixel = pixels[SIDE / 2 * (mapped.RowPitch / sizeof(*pixels)) + SIDE / 2];
    ID3D11DeviceContext_Unmap(context, copy, 0);
    ID3D11Resource_Release(copy);
    return pixel & 0xffffff;
}

void present_frame(void)
{
    MUST(IDXGISwapChain_Present(swapchain, 0, 0));
}

void close_renderer(void)
{
    ID3D11DeviceContext_ClearState(context);
    ID3D11RenderTargetView_Release(target);
    ID3D11Texture2D_Release(back_buffer);
    IDXGISwapChain_Release(swapchain);
    ID3D11DeviceContext_Release(context);
    ID3D11Device_Release(device);
}
