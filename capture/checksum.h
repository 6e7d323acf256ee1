/* The checksums of a capture. They catch damage, not forgery. Any thread may call. */
#ifndef ITTG_CAPTURE_CHECKSUM_H
#define ITTG_CAPTURE_CHECKSUM_H

#include "capture/format.h"

/* `size` is a multiple of 4. `data` needs no alignment. */
uint64_t ittg_checksum(uint64_t seed, const void *data, size_t size);

uint64_t ittg_file_header_checksum(const struct ittg_file_header *header);

/* Covers the fields from `size` to `listed`, and the `listed` open spans that follow the header
 * in memory. The run id is the seed, so a chunk of another capture never passes. */
uint64_t ittg_chunk_header_checksum(const struct ittg_chunk_header *chunk, uint64_t run_id);

#endif
