#include "hooks/fences.h"

#define BUCKET_BITS 9
#define WAYS 3u

/* One cache line. A slot's key is zero while its submission changes. */
static struct fence_bucket {
    _Alignas(64) uint32_t additions;
    struct fence_slot {
        ittg_aligned_u64 key;
        ittg_submission submission;
    } slots[WAYS];
} buckets[1 << BUCKET_BITS];

static struct fence_bucket *bucket_of(uint64_t key)
{
    return &buckets[key * 0x9e3779b97f4a7c15u >> (64 - BUCKET_BITS)];
}

static struct fence_slot *slot_of(struct fence_bucket *bucket, uint64_t key)
{
    for (struct fence_slot *slot = bucket->slots; slot < bucket->slots + WAYS; slot++) {
        if (__atomic_load_n(&slot->key, __ATOMIC_ACQUIRE) == key)
            return slot;
    }
    return NULL;
}

void ittg_gl_fences_put(uint64_t key, ittg_submission submission)
{
    struct fence_bucket *bucket = bucket_of(key);
    struct fence_slot *slot = slot_of(bucket, key);
    if (!slot)
        slot = &bucket->slots[__atomic_fetch_add(&bucket->additions, 1, __ATOMIC_RELAXED) % WAYS];
    __atomic_store_n(&slot->key, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->submission, submission, __ATOMIC_RELEASE);
    __atomic_store_n(&slot->key, key, __ATOMIC_RELEASE);
}

bool ittg_gl_fences_find(uint64_t key, ittg_submission *submission)
{
    const struct fence_slot *slot = key ? slot_of(bucket_of(key), key) : NULL;
    if (!slot)
        return false;
    ittg_submission found = __atomic_load_n(&slot->submission, __ATOMIC_ACQUIRE);
    if (__atomic_load_n(&slot->key, __ATOMIC_RELAXED) != key)
        return false;
    *submission = found;
    return true;
}
