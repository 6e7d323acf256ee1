/* Counts the bytes of the sampler's definitions. A ring never overwrites them, so they must not
 * grow with the length of the run. One thread at a time. */
#ifndef ITTG_SYMBOLS_DEFINITION_ROOM_H
#define ITTG_SYMBOLS_DEFINITION_ROOM_H

#include "runtime/runtime.h"

struct ittg_definition_room {
    uint64_t size;
    uint64_t used;
};

/* The rest is then kept for what matters most. */
static inline bool ittg_definition_room_is_short(const struct ittg_definition_room *room)
{
    return room->used >= room->size / 2;
}

static inline bool ittg_definition_room_is_full(const struct ittg_definition_room *room)
{
    return room->used >= room->size;
}

static inline void ittg_definition_room_write(struct ittg_definition_room *room,
                                              const struct ittg_record *record)
{
    room->used += 2 * sizeof(uint32_t); /* The first word, and padding. */
    for (size_t i = 0; i < ITTG_RECORD_PARTS; i++)
        room->used += record->parts[i].size;
    ittg_define_record(record);
}

#endif
