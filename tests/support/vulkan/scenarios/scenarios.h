/* The scenarios of vulkan-offscreen, a table per topic. Each table ends with a null name. */
#ifndef ITTG_TESTS_SUPPORT_VULKAN_SCENARIOS_SCENARIOS_H
#define ITTG_TESTS_SUPPORT_VULKAN_SCENARIOS_SCENARIOS_H

#include "tests/support/vulkan/scene.h"

/* What a scenario is given. It leaves no work pending. */
struct ittg_stage {
    struct ittg_rig *rig;
    const struct ittg_scene *scene; /* Null unless the scenario asks for one. */
    char **arguments;               /* Those after its name, and a null. */
};

/* Begins or ends an ITT frame. */
void ittg_stage_mark_frame(bool begins);

struct ittg_scenario {
    const char *name;
    void (*play)(struct ittg_stage stage);
    bool scene; /* In the style that the first argument names. */
    uint32_t view_mask;
    struct ittg_rig_options options;
};

extern const struct ittg_scenario ittg_batch_scenarios[];
extern const struct ittg_scenario ittg_buffer_scenarios[];
extern const struct ittg_scenario ittg_count_scenarios[];
extern const struct ittg_scenario ittg_extension_scenarios[];
extern const struct ittg_scenario ittg_fault_scenarios[];
extern const struct ittg_scenario ittg_label_scenarios[];
extern const struct ittg_scenario ittg_lifetime_scenarios[];
extern const struct ittg_scenario ittg_pass_scenarios[];
extern const struct ittg_scenario ittg_pause_scenarios[];
extern const struct ittg_scenario ittg_pipeline_scenarios[];
extern const struct ittg_scenario ittg_poll_scenarios[];
extern const struct ittg_scenario ittg_queue_scenarios[];
extern const struct ittg_scenario ittg_submit_scenarios[];
extern const struct ittg_scenario ittg_thread_scenarios[];
extern const struct ittg_scenario ittg_wait_scenarios[];

#endif
