#include "tests/support/recorder/work.h"
#include "tests/support/vulkan/rig.h"

static struct ittg_rig rig;
static VkCommandBuffer fill;

void work_open(void)
{
    rig = ittg_rig_open((struct ittg_rig_options){0});
    fill = ittg_rig_record_fill(&rig, "fill", NULL);
}

void work_close(void)
{
    ittg_rig_close(&rig);
}

void work_step(void)
{
    vkDestroySampler(rig.device, VK_NULL_HANDLE, NULL);
}

void work_frame(void)
{
    ittg_rig_run(&rig, fill);
}

void work_hang(void)
{
    VkSubmitInfo batch = ittg_rig_batch(1, &fill);
    struct ittg_timeline_use never_signalled = {.wait = 1};

    ittg_rig_use_timeline(&rig, &batch, &never_signalled);
    ittg_rig_run_batch(&rig, batch);
}
