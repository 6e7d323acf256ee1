/* The viewer's colours, as 0xRRGGBBAA. */
#ifndef ITTG_VIEWER_COLOUR_H
#define ITTG_VIEWER_COLOUR_H

#include "analysis/answers/frame_figures.h"

#define ITTG_COLOUR_BACKGROUND 0x14171dffu
#define ITTG_COLOUR_PANEL 0x1c2028ffu
#define ITTG_COLOUR_QUEUE 0x191e29ffu
#define ITTG_COLOUR_POPUP 0x262c37ffu
#define ITTG_COLOUR_RULE 0x2b313dffu
#define ITTG_COLOUR_OUTLINE 0x4a5466ffu
#define ITTG_COLOUR_SHADE 0x0b0d11b0u

#define ITTG_COLOUR_TEXT 0xe4e8efffu
#define ITTG_COLOUR_DIM_TEXT 0x97a1b3ffu
#define ITTG_COLOUR_DARK_TEXT 0x10131affu
#define ITTG_COLOUR_WARNING 0xf2c85bffu
#define ITTG_COLOUR_WARNING_PANEL 0x2e2817ffu
#define ITTG_COLOUR_HIGHLIGHT 0xffffffffu

#define ITTG_COLOUR_HITCH 0xff6b81ffu
#define ITTG_COLOUR_BUDGET 0xfff0b0ffu
#define ITTG_COLOUR_RANGE 0x7cc4ffffu

#define ITTG_COLOUR_START_UP 0x8c6434ffu
#define ITTG_COLOUR_FRAME 0x4d6f9cffu
#define ITTG_COLOUR_FRAME_BOX 0x2c3646ffu
#define ITTG_COLOUR_FRAME_LINE 0x97a1b340u
#define ITTG_COLOUR_GPU 0xf0a35effu
#define ITTG_COLOUR_LINK 0xffc890ffu
#define ITTG_COLOUR_THREAD_LINK 0x8fd0ffffu
#define ITTG_COLOUR_CROWD 0x76839bffu /* Several spans in one pixel. */
#define ITTG_COLOUR_WAIT 0x272d38ffu
#define ITTG_COLOUR_HATCH 0x414a5affu

/* A name has the same colour in every capture and every run. */
uint32_t ittg_colour_of_name(const struct ittg_name *name);

uint32_t ittg_colour_of_bound(enum ittg_bound bound);
uint32_t ittg_colour_of_state(enum ittg_thread_state state);

/* A colour for text that can be read on `fill`. */
uint32_t ittg_colour_of_text_on(uint32_t fill);

/* The result is opaque, and has `share` 256ths of `over`. */
static inline uint32_t ittg_colour_mix(uint32_t under, uint32_t over, uint32_t share)
{
    uint32_t red_blue = (over >> 8 & 0xff00ff) * share + (under >> 8 & 0xff00ff) * (256 - share);
    uint32_t green = (over >> 8 & 0xff00) * share + (under >> 8 & 0xff00) * (256 - share);
    return (red_blue & 0xff00ff00) | (green & 0xff0000) | 0xff;
}

static inline uint32_t ittg_colour_alpha(uint32_t colour, uint8_t alpha)
{
    return (colour & ~0xffu) | alpha;
}

/* For what is outside the search or the selected frame. */
static inline uint32_t ittg_colour_dim(uint32_t colour)
{
    return ittg_colour_mix(ITTG_COLOUR_BACKGROUND, ittg_colour_mix(colour, ITTG_COLOUR_FRAME, 96),
                           68);
}

#endif
