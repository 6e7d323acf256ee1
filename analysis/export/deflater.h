/* Compresses blocks on all cores, and hands them back in their order. Each becomes a zlib stream of
 * its own. One thread may use a deflater, and the callback runs on that one. */
#ifndef ITTG_ANALYSIS_EXPORT_DEFLATER_H
#define ITTG_ANALYSIS_EXPORT_DEFLATER_H

#include <stddef.h>
#include <stdint.h>

#define ITTG_DEFLATER_BLOCK_SIZE (128u << 10)

struct ittg_deflater *ittg_deflater_new(void (*on_block)(void *data, uint8_t *bytes, size_t size),
                                        void *data);

/* The memory in which to make the next block. It changes with each ittg_deflater_submit. */
uint8_t *ittg_deflater_block(struct ittg_deflater *deflater);
void ittg_deflater_submit(struct ittg_deflater *deflater, size_t size);

/* Hands back all that was submitted. */
void ittg_deflater_drain(struct ittg_deflater *deflater);
void ittg_deflater_free(struct ittg_deflater *deflater);

#endif
