/* game.exe SCENE plays one scene on Direct3D 11. Under Wine its frames end on Wine's own thread. */
#include "tests/corpus/engine/work.h"
#include "tests/support/direct3d/program.h"

#include <string.h>

static HANDLE simulated, rendered, requested;
static CRITICAL_SECTION texture_cache;

NAMED static void update_physics(double ms)
{
    WORK(ms);
}

NAMED static void decode_png(void)
{
    WORK(80);
}

/* The function is newer than these headers. */
static void name_thread(const wchar_t *name)
{
    HRESULT(WINAPI * describe)
    (HANDLE, const wchar_t *) =
        (void *)GetProcAddress(GetModuleHandleA("kernel32"), "SetThreadDescription");
    describe(GetCurrentThread(), name);
}

static void render(void)
{
    LARGE_INTEGER now, rate;
    handle_messages();
    draw_frame(4);
    present_frame();
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    work_count_frame((uint64_t)(1e9 * now.QuadPart / rate.QuadPart));
}

static void one_thread(void)
{
    for (int frame = 0; frame < work_frames(); frame++) {
        update_physics(12);
        render();
    }
}

static DWORD WINAPI simulate(void *unused)
{
    (void)unused;
    name_thread(L"Game");
    for (int frame = 0; frame < work_frames(); frame++) {
        update_physics(12);
        WaitForSingleObject(rendered, INFINITE);
        SetEvent(simulated);
    }
    return 0;
}

static void two_stages_on_events(void)
{
    simulated = CreateEventA(NULL, FALSE, FALSE, NULL);
    rendered = CreateEventA(NULL, FALSE, TRUE, NULL);
    CreateThread(NULL, 0, simulate, NULL, 0, NULL);
    for (int frame = 0; frame < work_frames(); frame++) {
        WaitForSingleObject(simulated, INFINITE);
        render();
        SetEvent(rendered);
    }
}

static DWORD WINAPI load_texture(void *unused)
{
    (void)unused;
    name_thread(L"Loader");
    WaitForSingleObject(requested, INFINITE);
    EnterCriticalSection(&texture_cache);
    decode_png();
    LeaveCriticalSection(&texture_cache);
    return 0;
}

static void hitch_at_a_critical_section(void)
{
    InitializeCriticalSection(&texture_cache);
    requested = CreateEventA(NULL, FALSE, FALSE, NULL);
    CreateThread(NULL, 0, load_texture, NULL, 0, NULL);
    for (int frame = 0; frame < work_frames(); frame++) {
        if (frame == HITCH_FRAME)
            SetEvent(requested);
        update_physics(10);
        EnterCriticalSection(&texture_cache);
        render();
        LeaveCriticalSection(&texture_cache);
    }
}

int main(int argc, char **argv)
{
    const char *name = argc == 2 ? argv[1] : "";
    void (*play)(void) = strcmp(name, "wine-one-thread") == 0   ? one_thread
                         : strcmp(name, "wine-events") == 0     ? two_stages_on_events
                         : strcmp(name, "wine-hitch-lock") == 0 ? hitch_at_a_critical_section
                                                                : NULL;
    if (!play) {
        fprintf(stderr, "usage: %s SCENE\n", argv[0]);
        return 2;
    }
    open_renderer(open_window());
    play();
    close_renderer();
    return 0;
}
