/* Custom synchronisation objects. Every edge carries its object's name, so that a ring needs no
 * record of the objects. */
#include "itt/collector/address_map.h"
#include "itt/collector/calls.h"
#include "itt/collector/names.h"
#include "itt/collector/tasks.h"
#include "runtime/intern.h"
#include "runtime/listener.h"

#define BUCKETS 32768u

/* Objects of one type and name share a label. */
struct label {
    struct ittg_interned interned;
    uint32_t name;
};

static struct ittg_intern_table labels = {.entry_size = sizeof(struct label)};
static struct ittg_address_bucket buckets[BUCKETS];
static struct ittg_address_map objects = {buckets, BUCKETS, false};

static struct label *label_of(const void *address)
{
    return (struct label *)ittg_address_map_find(&objects, address);
}

static void create(void *address, const char *type, const char *name, int attributes)
{
    (void)attributes;
    struct ittg_interned *label = ittg_intern(&labels, 0, type, name ?: type);
    if (!ittg_address_map_set(&objects, address, (uintptr_t)label))
        ittg_define_note(
            "So many synchronisation objects exist at once that some have lost their names.");
}

static int create_counted(void *address, const char *type, int type_length, const char *name,
                          int name_length, int attributes)
{
    char type_copy[ITTG_ITT_SHORT_TEXT_SIZE], name_copy[ITTG_ITT_SHORT_TEXT_SIZE];
    create(address, ittg_itt_counted_text(type_copy, type, type_length),
           ittg_itt_counted_text(name_copy, name, name_length), attributes);
    return 0;
}

static void rename_object(void *address, const char *name)
{
    const struct label *label = label_of(address);
    create(address, label ? label->interned.domain : NULL, name, 0);
}

static void destroy(void *address)
{
    ittg_address_map_remove(&objects, address);
}

/* Only the names of objects that are used reach the capture. */
static uint32_t name_of(const void *address)
{
    static struct label unlabelled = {.interned = {.domain = "", .text = ""}};
    struct label *label = label_of(address) ?: &unlabelled;
    uint32_t name = __atomic_load_n(&label->name, __ATOMIC_RELAXED);

    if (!name) {
        const char *text = *label->interned.text ? label->interned.text : "(unnamed)";
        name = ittg_define_name(ITTG_CATEGORY_SYNC, label->interned.domain, text);
        __atomic_store_n(&label->name, name, __ATOMIC_RELAXED);
    }
    return name;
}

static void put(const void *address, enum ittg_edge_kind kind)
{
    ITTG_TELL_LISTENER(sync(kind));
    /* With a listener, these calls are bound even without --sync. */
    if (!ittg_itt_thread_is_ignored() && (!ITTG_HAS_LISTENER || ittg_runtime_start()->sync))
        ittg_itt_put_edge((struct ittg_edge_record){.name = name_of(address),
                                                    .kind = kind,
                                                    .pairing = ITTG_PAIRING_WAIT},
                          (struct ittg_key){{(uintptr_t)address}});
}

static void prepare(void *address)
{
    put(address, ITTG_EDGE_BEGIN);
}

static void cancel(void *address)
{
    put(address, ITTG_EDGE_CANCEL);
}

static void acquired(void *address)
{
    put(address, ITTG_EDGE_END);
}

static void releasing(void *address)
{
    put(address, ITTG_EDGE_RELEASE);
}

#define WAIT_CALLS(family)                                                            \
    ITTG_ITT_CALL(family##_prepare, prepare), ITTG_ITT_CALL(family##_cancel, cancel), \
        ITTG_ITT_CALL(family##_acquired, acquired), ITTG_ITT_CALL(family##_releasing, releasing)

const struct ittg_itt_call ittg_itt_sync_calls[] = {
    ITTG_ITT_CALL(sync_create, create),
    ITTG_ITT_CALL(sync_set_name, create),
    ITTG_ITT_CALL(notify_sync_name, create_counted),
    ITTG_ITT_CALL(sync_rename, rename_object),
    ITTG_ITT_CALL(sync_destroy, destroy),
    WAIT_CALLS(sync),
    WAIT_CALLS(fsync),
    WAIT_CALLS(notify_sync),
    {0},
};
