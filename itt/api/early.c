#include "early.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A program that makes a new string per use must not grow for ever while nobody traces it. */
#define MAX_BYTES (8u << 20)
#define OVERFLOW_TEXT "(too many names before recording began)"
#define FIRST_BUCKET_COUNT 64u

struct entry {
    union {
        __itt_domain domain;
        __itt_string_handle string;
    };
    struct entry *next_in_bucket;
    char text[];
};

struct table {
    struct entry **buckets;
    size_t bucket_count, entry_count, bytes;
};

static struct table domains, strings;

static struct entry **bucket(const struct table *table, const char *text)
{
    uint32_t hash = 2166136261u;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 16777619u;
    return &table->buckets[hash & (table->bucket_count - 1)];
}

static struct entry *find(const struct table *table, const char *text)
{
    struct entry *entry = table->buckets ? *bucket(table, text) : NULL;
    while (entry && strcmp(entry->text, text) != 0)
        entry = entry->next_in_bucket;
    return entry;
}

static void link_entry(struct table *table, struct entry *entry)
{
    struct entry **head = bucket(table, entry->text);
    entry->next_in_bucket = *head;
    *head = entry;
}

static bool grow(struct table *table)
{
    struct table old = *table;
    size_t count = old.bucket_count ? old.bucket_count * 2 : FIRST_BUCKET_COUNT;
    struct entry **buckets = calloc(count, sizeof(*buckets));
    if (!buckets)
        return false;

    table->buckets = buckets;
    table->bucket_count = count;
    for (size_t i = 0; i < old.bucket_count; i++) {
        for (struct entry *entry = old.buckets[i], *next; entry; entry = next) {
            next = entry->next_in_bucket;
            link_entry(table, entry);
        }
    }
    free(old.buckets);
    return true;
}

/* A new entry has all of its object zero. */
static struct entry *look_up(struct table *table, const char *text, bool create)
{
    struct entry *entry = find(table, text);
    if (!entry && create && table->bytes > MAX_BYTES)
        entry = find(table, text = OVERFLOW_TEXT);
    if (entry || !create || (table->entry_count >= table->bucket_count && !grow(table)))
        return entry;

    size_t text_size = strlen(text) + 1;
    entry = calloc(1, sizeof(*entry) + text_size);
    if (!entry)
        return NULL;
    memcpy(entry->text, text, text_size);
    link_entry(table, entry);
    table->entry_count++;
    table->bytes += sizeof(*entry) + text_size;
    return entry;
}

__itt_domain *ittg_early_domain(struct ittg_itt_global *global, const char *name, bool create)
{
    struct entry *entry = look_up(&domains, name, create);
    if (entry && !entry->domain.nameA) {
        entry->domain = (__itt_domain){.flags = 1, .nameA = entry->text, .next = global->domains};
        global->domains = &entry->domain;
    }
    return entry ? &entry->domain : NULL;
}

__itt_string_handle *ittg_early_string(struct ittg_itt_global *global, const char *text,
                                       bool create)
{
    struct entry *entry = look_up(&strings, text, create);
    if (entry && !entry->string.strA) {
        entry->string = (__itt_string_handle){.strA = entry->text, .next = global->strings};
        global->strings = &entry->string;
    }
    return entry ? &entry->string : NULL;
}

/* Keyed by pthread_t, which libc reuses, so the list stays as short as the most threads at once. */
void ittg_early_name_thread(struct ittg_itt_global *global, const char *name)
{
    struct ittg_itt_thread *thread = global->threads;
    while (thread && !pthread_equal(thread->thread, pthread_self()))
        thread = thread->next;

    char *copy = strdup(name);
    if (copy && !thread && (thread = calloc(1, sizeof(*thread)))) {
        thread->thread = pthread_self();
        thread->next = global->threads;
        global->threads = thread;
    }
    if (!copy || !thread) {
        free(copy);
        return;
    }
    free((void *)thread->name);
    thread->name = copy;
    thread->tid = gettid();
}
