/* Adds one capture's writers to a copy of another. Any thread may call. */
#ifndef ITTG_CAPTURE_APPEND_H
#define ITTG_CAPTURE_APPEND_H

#include "capture/reader.h"

/* Writes all of `base` to a descriptor, and then the chunks of `added` under new writers' numbers.
 * Both are open and scanned. Returns zero or an errno value. */
int ittg_capture_append(int output, const struct ittg_reader *base,
                        const struct ittg_reader *added);

#endif
