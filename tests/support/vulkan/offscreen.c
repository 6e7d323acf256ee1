/* vulkan-offscreen SCENARIO [ARGUMENT...]: plays one scenario on the loader's first device. */
#include "tests/support/vulkan/scenarios/scenarios.h"

#include <ittnotify.h>
#include <stdio.h>
#include <string.h>

void ittg_stage_mark_frame(bool begins)
{
    const __itt_domain *frames = __itt_domain_create("frames");
    if (begins)
        __itt_frame_begin_v3(frames, NULL);
    else
        __itt_frame_end_v3(frames, NULL);
}

static const struct ittg_scenario *find_scenario(const char *name)
{
    static const struct ittg_scenario *const tables[] = {
        ittg_buffer_scenarios, ittg_count_scenarios,  ittg_extension_scenarios,
        ittg_fault_scenarios,  ittg_label_scenarios,  ittg_lifetime_scenarios,
        ittg_pass_scenarios,   ittg_pause_scenarios,  ittg_queue_scenarios,
        ittg_submit_scenarios, ittg_thread_scenarios, ittg_poll_scenarios,
        ittg_wait_scenarios,   ittg_batch_scenarios,  ittg_pipeline_scenarios,
    };
    for (size_t i = 0; i < ITTG_COUNT(tables); i++) {
        for (const struct ittg_scenario *scenario = tables[i]; scenario->name; scenario++) {
            if (strcmp(scenario->name, name) == 0)
                return scenario;
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    const struct ittg_scenario *scenario = argc > 1 ? find_scenario(argv[1]) : NULL;
    if (!scenario || (scenario->scene && argc < 3)) {
        fprintf(stderr, "usage: %s SCENARIO [STYLE | ARGUMENT...]\n", argv[0]);
        return 2;
    }
    setlinebuf(stdout);

    struct ittg_rig rig = ittg_rig_open(scenario->options);
    struct ittg_stage stage = {.rig = &rig, .arguments = argv + 2};
    struct ittg_scene scene;
    if (scenario->scene) {
        scene = ittg_scene_create(&rig, argv[2], scenario->view_mask);
        stage.scene = &scene;
    }
    scenario->play(stage);
    if (stage.scene)
        ittg_scene_destroy(&scene);
    ittg_rig_close(&rig);
    return 0;
}
