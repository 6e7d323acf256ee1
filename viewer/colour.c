#include "viewer/colour.h"

/* Paul Tol's "light" scheme and three more, each moved until all differ for eyes that lack any one
 * kind of cone. The same holds among the colours of bounds. test_viewer_colours.py checks both. */
static const uint32_t palette[] = {
    0x79abddff, 0x99ddffff, 0x40bb9aff, 0xc4d332ff, 0xf0de89ff,
    0xee8866ff, 0xffb0c4ff, 0xa58cf0ff, 0xb3ebb5ff, 0xdc9e3fff,
};

/* What only holds other GPU work stays quiet, so that passes and labels stand out. */
#define SUBMISSION_COLOUR 0x53688cffu
#define COMMAND_BUFFER_COLOUR 0x3f4f6bffu

uint32_t ittg_colour_of_name(const struct ittg_name *name)
{
    if (ittg_name_is_wait(name))
        return ITTG_COLOUR_WAIT;
    if (name->category == ITTG_CATEGORY_GPU_SUBMIT)
        return SUBMISSION_COLOUR;
    if (name->category == ITTG_CATEGORY_GPU_COMMAND_BUFFER)
        return COMMAND_BUFFER_COLOUR;
    return palette[g_str_hash(name->text) % G_N_ELEMENTS(palette)];
}

uint32_t ittg_colour_of_bound(enum ittg_bound bound)
{
    static const uint32_t colours[ITTG_BOUND_COUNT] = {
        [ITTG_BOUND_UNKNOWN] = 0x3a4250ff, [ITTG_BOUND_CPU] = 0x4488d3ff,
        [ITTG_BOUND_GPU] = 0xf0a040ff,     [ITTG_BOUND_PRESENT] = 0x4bc8a1ff,
        [ITTG_BOUND_SYNC] = 0xe0b8f0ff,    [ITTG_BOUND_IDLE] = 0x707a8cff,
    };
    return colours[bound];
}

uint32_t ittg_colour_of_state(enum ittg_thread_state state)
{
    return state == ITTG_STATE_RUNNING     ? 0x4bc8a1ff
           : state == ITTG_STATE_PREEMPTED ? 0xee8866ff
                                           : ITTG_COLOUR_OUTLINE;
}

uint32_t ittg_colour_of_text_on(uint32_t fill)
{
    uint32_t green = fill >> 16 & 0xff; /* Most of what the eye takes for brightness. */
    return green >= 0x80 ? ITTG_COLOUR_DARK_TEXT : ITTG_COLOUR_TEXT;
}
