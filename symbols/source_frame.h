/* What debug information says of an address. Its texts are interned, and so last for good. */
#ifndef ITTG_SYMBOLS_SOURCE_FRAME_H
#define ITTG_SYMBOLS_SOURCE_FRAME_H

#include <stdint.h>

struct ittg_source_line {
    const char *file; /* Empty if unknown. */
    uint32_t line;
};

#define ITTG_UNKNOWN_LINE ((struct ittg_source_line){"", 0})

/* An address has one of these for its function, and one for each call that is inlined there. */
struct ittg_source_frame {
    const char *function;           /* It may be mangled. Empty if only a symbol names it. */
    struct ittg_source_line begins; /* Of the function. */
    struct ittg_source_line at;     /* Of the address; or of the call of the next frame. */
    uint64_t copy_address; /* Within a copy of it that is called, whose symbol names it better; or
                              zero. */
};

#endif
