#include "viewer/theme.h"

/* The first seven are from Paul Tol's "light" scheme, which is made for labelled cells and
 * colour-blind readers. The rest are as light, and make it rarer that neighbours look alike. */
static const uint32_t palette[] = {
    0x77aaddff, 0x99ddffff, 0x44bb99ff, 0xbbcc33ff, 0xeedd88ff, 0xee8866ff, 0xffaabbff,
    0xb9a3e3ff, 0x8fd694ff, 0xdd99ccff, 0xe8b872ff, 0x66ccccff, 0xc9b8a3ff,
};

/* What only holds other GPU work stays quiet, so that passes and labels stand out. */
#define SUBMISSION_COLOUR 0x53688cffu
#define COMMAND_BUFFER_COLOUR 0x3f4f6bffu

bool ittg_name_is_wait(const struct ittg_name *name)
{
    return name->role == ITTG_ROLE_PRESENT || name->role == ITTG_ROLE_ACQUIRE ||
           name->role == ITTG_ROLE_GPU_WAIT || name->category == ITTG_CATEGORY_SYNC;
}

uint32_t ittg_name_colour(const struct ittg_name *name)
{
    if (ittg_name_is_wait(name))
        return ITTG_COLOUR_WAIT;
    if (name->category == ITTG_CATEGORY_GPU_SUBMIT)
        return SUBMISSION_COLOUR;
    if (name->category == ITTG_CATEGORY_GPU_COMMAND_BUFFER)
        return COMMAND_BUFFER_COLOUR;
    return palette[g_str_hash(name->text) % G_N_ELEMENTS(palette)];
}

uint32_t ittg_text_colour_on(uint32_t fill)
{
    uint32_t green = fill >> 16 & 0xff; /* Most of what the eye takes for brightness. */
    return green >= 0x80 ? ITTG_COLOUR_DARK_TEXT : ITTG_COLOUR_TEXT;
}
