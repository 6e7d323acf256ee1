#include "tests/support/gl/scenarios.h"

#include <string.h>

#define LIST_SCENARIO(name) {#name, play_##name},

int play_scenario(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*play)(struct rig *rig);
    } scenarios[] = {EACH_SCENARIO(LIST_SCENARIO)};

    require(count == 6, "six arguments");
    for (size_t i = 0; i < sizeof(scenarios) / sizeof(scenarios[0]); i++) {
        if (strcmp(arguments[0], scenarios[i].name) != 0)
            continue;
        functions_open(arguments[3], arguments[4], arguments[5]);
        struct rig rig = rig_open(arguments[1], arguments[2]);
        scenarios[i].play(&rig);
        CALL(glFinish);
        rig_close(&rig);
        functions_print_calls();
        functions_close();
        return 0;
    }
    return 2;
}
