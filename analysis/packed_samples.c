#include "analysis/packed_samples.h"

#include "analysis/bulk.h"

_Static_assert(ITTG_VALUE_REAL < 4 && 2 * ITTG_SAMPLE_BLOCK <= 64, "a block's types fit a word");

static unsigned bytes_to_hold(uint64_t number)
{
    return number ? sizeof(number) - (unsigned)__builtin_clzll(number) / 8 : 0;
}

static struct ittg_sample_block measure_block(const struct ittg_sample *samples, size_t count)
{
    struct ittg_sample_block block = {.least_ns = INT64_MAX, .least_bits = UINT64_MAX};
    int64_t most_ns = INT64_MIN;
    uint64_t most_bits = 0;

    for (size_t i = 0; i < count; i++) {
        block.least_ns = MIN(block.least_ns, samples[i].time_ns);
        most_ns = MAX(most_ns, samples[i].time_ns);
        block.least_bits = MIN(block.least_bits, samples[i].value.bits);
        most_bits = MAX(most_bits, samples[i].value.bits);
        block.types |= (uint64_t)samples[i].type << 2 * i;
    }
    block.time_size = bytes_to_hold((uint64_t)most_ns - (uint64_t)block.least_ns);
    block.value_size = bytes_to_hold(most_bits - block.least_bits);
    return block;
}

static void pack_number(struct ittg_packed_samples *packed, uint64_t number, unsigned size)
{
    number = GUINT64_TO_LE(number);
    memcpy(packed->bytes + packed->byte_count, &number, sizeof(number));
    packed->byte_count += size;
}

static void pack_block(struct ittg_packed_samples *packed, const struct ittg_sample *samples,
                       size_t count)
{
    struct ittg_sample_block block = measure_block(samples, count);
    size_t index = packed->count / ITTG_SAMPLE_BLOCK;
    size_t size = count * (block.time_size + block.value_size) + sizeof(uint64_t);

    if (index == packed->block_capacity)
        packed->blocks = ittg_bulk_grow(packed->blocks, &packed->block_capacity, sizeof(block));
    while (packed->byte_capacity < packed->byte_count + size)
        packed->bytes = ittg_bulk_grow(packed->bytes, &packed->byte_capacity, 1);

    block.first = packed->byte_count;
    packed->blocks[index] = block;
    for (size_t i = 0; i < count; i++) {
        pack_number(packed, (uint64_t)samples[i].time_ns - (uint64_t)block.least_ns,
                    block.time_size);
        pack_number(packed, samples[i].value.bits - block.least_bits, block.value_size);
    }
    packed->count += count;
}

void ittg_packed_samples_append(struct ittg_packed_samples *packed,
                                const struct ittg_sample *samples, size_t count)
{
    for (size_t i = 0; i < count; i += ITTG_SAMPLE_BLOCK)
        pack_block(packed, samples + i, MIN(count - i, ITTG_SAMPLE_BLOCK));
}

void ittg_packed_samples_clear(struct ittg_packed_samples *packed)
{
    g_free(packed->blocks);
    g_free(packed->bytes);
    *packed = (struct ittg_packed_samples){0};
}
