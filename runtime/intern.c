#include "runtime/intern.h"

#include "runtime/arena.h"
#include "runtime/process.h"

#include <string.h>
#include <sys/param.h>

#define FIRST_INDEX_SIZE 256u
#define MAX_ENTRIES 1000000u /* The rest, up to ITTG_MAX_ID, is for the overflow entries. */
#define MAX_BYTES (256u << 20)

/* This uses open addressing, and is at most half full. Threads may still be in an outgrown one. */
struct ittg_intern_index {
    uint32_t mask;
    struct ittg_interned *slots[];
};

struct intern_key {
    uint64_t tag, number;
    uint32_t hash;
    const char *domain, *text;
    size_t domain_length, text_length;
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 32;
}

static uint64_t hash_text(uint64_t hash, const char *text, size_t length)
{
    uint64_t word;
    for (; length >= sizeof(word); text += sizeof(word), length -= sizeof(word)) {
        memcpy(&word, text, sizeof(word));
        hash = mix(hash, word);
    }
    for (word = 0; length; length--)
        word = word << 8 | (unsigned char)*text++;
    return mix(hash, word);
}

static struct intern_key make_key(uint64_t tag, uint64_t number, const char *domain,
                                  const char *text)
{
    struct intern_key key = {
        .tag = tag, .number = number, .domain = domain ?: "", .text = text ?: ""};
    key.domain_length = domain ? strlen(domain) : 0;
    key.text_length = strlen(key.text);
    key.domain_length = MIN(key.domain_length, ITTG_MAX_TEXT);
    key.text_length = MIN(key.text_length, ITTG_MAX_TEXT);
    key.hash = (uint32_t)hash_text(hash_text(mix(tag, number), key.domain, key.domain_length),
                                   key.text, key.text_length);
    return key;
}

static struct ittg_interned *find(struct ittg_intern_table *table, const struct intern_key *key)
{
    struct ittg_intern_index *index = __atomic_load_n(&table->index, __ATOMIC_ACQUIRE);
    if (!index)
        return NULL;
    for (uint32_t at = key->hash;; at++) {
        struct ittg_interned *entry =
            __atomic_load_n(&index->slots[at & index->mask], __ATOMIC_ACQUIRE);
        if (!entry ||
            (entry->hash == key->hash && entry->tag == key->tag && entry->number == key->number &&
             strncmp(entry->text, key->text, ITTG_MAX_TEXT) == 0 &&
             (key->domain_length ? strncmp(entry->domain, key->domain, ITTG_MAX_TEXT) == 0
                                 : !*entry->domain)))
            return entry;
    }
}

static void place(struct ittg_intern_index *index, struct ittg_interned *entry)
{
    uint32_t at = entry->hash;
    while (index->slots[at & index->mask])
        at++;
    __atomic_store_n(&index->slots[at & index->mask], entry, __ATOMIC_RELEASE);
}

static uint32_t entry_count(const struct ittg_intern_table *table)
{
    return table->last ? table->last->id : 0;
}

static bool make_room(struct ittg_intern_table *table)
{
    uint32_t size = table->index ? table->index->mask + 1 : 0;
    if (entry_count(table) < size / 2)
        return true;

    size = size ? size * 2 : FIRST_INDEX_SIZE;
    struct ittg_intern_index *index =
        ittg_arena_allocate(sizeof(*index) + size * sizeof(index->slots[0]));
    if (!index)
        return false;
    index->mask = size - 1;
    for (struct ittg_interned *entry = table->first; entry; entry = entry->next)
        place(index, entry);
    __atomic_store_n(&table->index, index, __ATOMIC_RELEASE);
    return true;
}

static struct ittg_interned *add(struct ittg_intern_table *table, const struct intern_key *key)
{
    size_t size = table->entry_size + key->domain_length + 1 + key->text_length + 1;
    struct ittg_interned *entry = make_room(table) ? ittg_arena_allocate(size) : NULL;
    if (!entry)
        return NULL;

    char *domain = (char *)entry + table->entry_size;
    entry->domain = memcpy(domain, key->domain, key->domain_length);
    entry->text = memcpy(domain + key->domain_length + 1, key->text, key->text_length);
    entry->hash = key->hash;
    entry->tag = key->tag;
    entry->number = key->number;
    entry->id = entry_count(table) + 1;
    table->bytes += size;
    if (table->added)
        table->added(entry);

    /* Another thread may fork between any two stores, and its child goes on with this table. */
    __atomic_store_n(table->last ? &table->last->next : &table->first, entry, __ATOMIC_RELEASE);
    __atomic_store_n(&table->last, entry, __ATOMIC_RELEASE);
    place(table->index, entry);
    return entry;
}

/* Out of line, so that the look-up of a known entry keeps its key in registers. */
__attribute__((noinline)) static struct ittg_interned *find_or_add(struct ittg_intern_table *table,
                                                                   uint64_t tag, uint64_t number,
                                                                   const char *domain,
                                                                   const char *text)
{
    struct intern_key key = make_key(tag, number, domain, text);

    ittg_process_lock();
    struct ittg_interned *entry = find(table, &key);
    if (!entry && (entry_count(table) >= MAX_ENTRIES || table->bytes >= MAX_BYTES ||
                   (table->is_full && table->is_full()))) {
        key = make_key(tag, 0, NULL, ITTG_OVERFLOW_TEXT);
        entry = find(table, &key);
    }
    if (!entry)
        entry = add(table, &key);
    ittg_process_unlock();
    return entry;
}

__attribute__((flatten)) struct ittg_interned *ittg_intern_numbered(struct ittg_intern_table *table,
                                                                    uint64_t tag, uint64_t number,
                                                                    const char *domain,
                                                                    const char *text)
{
    struct intern_key key = make_key(tag, number, domain, text);
    return find(table, &key) ?: find_or_add(table, tag, number, domain, text);
}
