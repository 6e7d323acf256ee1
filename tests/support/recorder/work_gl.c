#include "tests/support/gl/rig.h"
#include "tests/support/recorder/work.h"

static struct rig rig;
static __typeof__(glIsEnabled) *is_enabled; /* A look-up is not safe in a signal handler. */

void work_open(void)
{
    functions_open("dlsym-proc", "libEGL.so.1", "libEGL.so.1");
    rig = rig_open("egl-pbuffer", "core");
    is_enabled = FUNCTION(glIsEnabled, .is_extension = true);
}

void work_close(void)
{
    rig_close(&rig);
}

void work_step(void)
{
    is_enabled(GL_BLEND);
}

void work_frame(void)
{
    scene_clear();
    rig_swap(&rig, rig.surface);
}

void work_hang(void)
{
    scene_prepare(&rig);
    for (int i = 0; i < 1000; i++)
        scene_draw(&rig, 60000);
    CALL(glFinish);
}
