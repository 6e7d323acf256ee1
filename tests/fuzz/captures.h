/* How a capture is to be looked at. It lies in bytes that the file's header reserves, so that a
 * finding is a capture that any command can open. */
#ifndef ITTG_TESTS_FUZZ_CAPTURES_H
#define ITTG_TESTS_FUZZ_CAPTURES_H

#include "capture/format.h"

struct choices {
    uint8_t printer;
    uint8_t sort;
    uint8_t series;
    uint8_t first_frame;
    uint8_t frames; /* Even for all. */
    uint8_t parse_json;
};

#define CHOICES_OFFSET (offsetof(struct ittg_file_header, lost) - sizeof(struct choices))

#endif
