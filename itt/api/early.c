#include "early.h"

#include "store.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A program that makes a new string per use must not grow for ever while nobody traces it. */
#define MAX_BYTES (8u << 20)
#define OVERFLOW_TEXT "(too many names before recording began)"
#define FIRST_INDEX_SIZE 32u
#define THREAD_NAME_SIZE 256

struct early_object {
    union {
        __itt_domain domain;
        __itt_string_handle string;
        struct ittg_itt_counter counter;
    };
    struct ittg_early_key key;
    char texts[];
};

/* This uses open addressing, and is at most half full. Threads may still be in an outgrown one. */
struct ittg_early_index {
    size_t mask;
    struct early_object *slots[];
};

struct named_thread {
    struct ittg_itt_thread itt;
    char name[THREAD_NAME_SIZE];
};

static struct ittg_store *store;
static struct ittg_early_index *entries; /* The store's, for threads that hold no lock. */

static bool take_store(struct ittg_itt_global *global)
{
    if (store || !(store = ittg_store_take()))
        return store;
    global->threads = store->threads;
    global->domains = store->domains;
    global->strings = store->strings;
    global->counters = store->counters;
    __atomic_store_n(&entries, store->index, __ATOMIC_RELEASE);
    return true;
}

void ittg_early_leave(struct ittg_itt_global *global)
{
    if (!store)
        return;
    store->index = __atomic_exchange_n(&entries, NULL, __ATOMIC_RELAXED);
    store->threads = __atomic_exchange_n(&global->threads, NULL, __ATOMIC_RELAXED);
    store->domains = __atomic_exchange_n(&global->domains, NULL, __ATOMIC_RELAXED);
    store->strings = __atomic_exchange_n(&global->strings, NULL, __ATOMIC_RELAXED);
    store->counters = __atomic_exchange_n(&global->counters, NULL, __ATOMIC_RELAXED);
    ittg_store_leave(store);
    store = NULL;
}

static size_t hash_text(uint64_t hash, const char *text)
{
    const uint64_t multiplier = 0x9e3779b97f4a7c15u;
    size_t length = strlen(text);
    uint64_t word;

    for (; length >= sizeof(word); text += sizeof(word), length -= sizeof(word)) {
        memcpy(&word, text, sizeof(word));
        hash = (hash ^ word) * multiplier;
        hash ^= hash >> 32;
    }
    for (word = 0; *text; text++)
        word = word << 8 | (unsigned char)*text;
    hash = (hash ^ word) * multiplier;
    return (hash ^ hash >> 32) * multiplier >> 32;
}

static size_t hash_key(const struct ittg_early_key *key)
{
    return hash_text(*key->domain ? hash_text(0, key->domain) : key->kind, key->name);
}

static bool same_key(const struct ittg_early_key *a, const struct ittg_early_key *b)
{
    return a->kind == b->kind && strcmp(a->name, b->name) == 0 &&
           (a->kind != ITTG_EARLY_COUNTER ||
            (a->type == b->type && strcmp(a->domain, b->domain) == 0));
}

void *ittg_early_find(const struct ittg_early_key *key)
{
    struct ittg_early_index *index = __atomic_load_n(&entries, __ATOMIC_ACQUIRE);
    if (!index)
        return NULL;
    for (size_t at = hash_key(key);; at++) {
        struct early_object *entry =
            __atomic_load_n(&index->slots[at & index->mask], __ATOMIC_ACQUIRE);
        if (!entry || same_key(&entry->key, key))
            return entry;
    }
}

static void place(struct ittg_early_index *index, struct early_object *entry)
{
    size_t at = hash_key(&entry->key);
    while (index->slots[at & index->mask])
        at++;
    __atomic_store_n(&index->slots[at & index->mask], entry, __ATOMIC_RELEASE);
}

static bool make_room(void)
{
    size_t old_size = entries ? entries->mask + 1 : 0;
    if (store->object_count < old_size / 2)
        return true;

    size_t size = old_size ? old_size * 2 : FIRST_INDEX_SIZE;
    struct ittg_early_index *index =
        ittg_store_allocate(store, sizeof(*index) + size * sizeof(index->slots[0]));
    if (!index)
        return false;
    index->mask = size - 1;
    for (size_t i = 0; i < old_size; i++) {
        if (entries->slots[i])
            place(index, entries->slots[i]);
    }
    __atomic_store_n(&entries, index, __ATOMIC_RELEASE);
    return true;
}

static void list_object(struct ittg_itt_global *global, struct early_object *entry)
{
    const struct ittg_early_key *key = &entry->key;

    switch (key->kind) {
    case ITTG_EARLY_DOMAIN:
        entry->domain = (__itt_domain){.flags = 1, .nameA = key->name, .next = global->domains};
        global->domains = &entry->domain;
        break;
    case ITTG_EARLY_STRING:
        entry->string = (__itt_string_handle){.strA = key->name, .next = global->strings};
        global->strings = &entry->string;
        break;
    case ITTG_EARLY_COUNTER:
        entry->counter = (struct ittg_itt_counter){
            .name = key->name, .domain = key->domain, .type = key->type, .next = global->counters};
        global->counters = &entry->counter;
        break;
    }
}

void *ittg_early_create(struct ittg_itt_global *global, struct ittg_early_key key)
{
    if (!take_store(global))
        return NULL;

    struct early_object *entry = ittg_early_find(&key);
    if (!entry && store->used_bytes > MAX_BYTES) {
        key.domain = "";
        key.name = OVERFLOW_TEXT;
        entry = ittg_early_find(&key);
    }
    if (entry || !make_room())
        return entry;

    size_t name_size = strlen(key.name) + 1, domain_size = strlen(key.domain) + 1;
    entry = ittg_store_allocate(store, sizeof(*entry) + name_size + domain_size);
    if (!entry)
        return NULL;
    entry->key = key;
    entry->key.name = memcpy(entry->texts, key.name, name_size);
    entry->key.domain = memcpy(entry->texts + name_size, key.domain, domain_size);
    list_object(global, entry);
    place(entries, entry);
    store->object_count++;
    return entry;
}

/* The key is the pthread_t, which libc reuses, so the list is as long as the most live threads. */
void ittg_early_name_thread(struct ittg_itt_global *global, const char *name)
{
    if (!take_store(global))
        return;

    struct ittg_itt_thread *thread = global->threads;
    while (thread && !pthread_equal(thread->thread, pthread_self()))
        thread = thread->next;

    struct named_thread *named =
        thread ? (struct named_thread *)thread : ittg_store_allocate(store, sizeof(*named));
    if (!named)
        return;
    snprintf(named->name, sizeof(named->name), "%s", name);
    if (!thread) {
        named->itt = (struct ittg_itt_thread){
            .name = named->name, .thread = pthread_self(), .next = global->threads};
        global->threads = &named->itt;
    }
    named->itt.tid = gettid();
}
