#include "cpu_perf/guest/waits/waits.h"

#include "cpu_perf/guest/waits/descriptors.h"
#include "cpu_perf/guest/waits/modules.h"
#include "cpu_perf/guest/waits/wait_stack.h"

/* A thread that is over its share still keeps these. It cannot have many. */
#define ALWAYS_KEPT_NS 1000000u

static ITTG_THREAD_LOCAL struct {
    uint64_t key;
    uint64_t begin_ns;
    uint64_t end_ns;
    uint64_t written_ns; /* How far entries cover it; zero if it has none yet. */
    struct ittg_wait_entry *entry;
} run;

/* Returns the slot that has the descriptor's name, or zero. */
static uint16_t write_name(struct ittg_wait_ring *ring, const struct ittg_descriptor *descriptor)
{
    uint32_t index = descriptor->serial % ITTG_WAIT_NAME_SLOTS;

    if (ring->named[index] != descriptor->serial) {
        struct ittg_wait_entry *entry =
            ittg_ring_reserve(ITTG_SHORT_ENTRY_SIZE + ITTG_WAIT_NAME_SIZE, sizeof(*entry));
        if (!entry)
            return 0;
        uint32_t size = ittg_descriptor_name(descriptor, (char *)entry + ITTG_SHORT_ENTRY_SIZE);
        entry->type = ITTG_ENTRY_NAME;
        entry->name_slot = (uint16_t)(index + 1);
        entry->object = size;
        ittg_ring_commit(entry, ITTG_SHORT_ENTRY_SIZE + size);
        ring->named[index] = descriptor->serial;
    }
    return (uint16_t)(index + 1);
}

static struct ittg_wait_entry *write_wait(struct ittg_wait_ring *ring,
                                          const struct ittg_timed_call *wait, uint64_t begin_ns,
                                          uint16_t flags)
{
    if (ittg_address_is_ours(wait->site.address) ||
        (wait->end_ns - begin_ns < ALWAYS_KEPT_NS && !ittg_ring_spend()))
        return NULL;

    struct ittg_wait_entry fields = {.type = ITTG_ENTRY_WAIT,
                                     .kind = wait->kind,
                                     .flags = wait->flags | flags,
                                     .name_slot = wait->named ? write_name(ring, wait->named) : 0,
                                     .ns = wait->end_ns,
                                     .object = wait->object,
                                     .begin_ns = begin_ns,
                                     .relocked = wait->relocked,
                                     .site = wait->site.address,
                                     .site_stack = wait->site.stack};
    struct ittg_wait_entry *entry = ittg_wait_write_with_stack(ring, &fields);
    if (!entry)
        ittg_ring_count_lost();
    return entry;
}

void ittg_wait_record(const struct ittg_timed_call *wait)
{
    struct ittg_wait_ring *ring = wait->end_ns ? ittg_ring_enter() : NULL;

    if (ring) {
        write_wait(ring, wait, wait->begin_ns, 0);
        ittg_ring_leave();
    }
}

/* Nobody knows that a call is a run's last, so the run is written as soon as it is long enough,
 * and then grows where it lies. */
static void write_run(struct ittg_wait_ring *ring, const struct ittg_timed_call *wait)
{
    if (ittg_ring_is_pending(run.entry)) {
        __atomic_store_n(&run.entry->ns, wait->end_ns, __ATOMIC_RELAXED);
    } else if (run.written_ns) {
        run.entry = write_wait(ring, wait, run.written_ns, ITTG_ENTRY_RUN | ITTG_ENTRY_CONTINUES);
    } else {
        run.entry = write_wait(ring, wait, run.begin_ns, ITTG_ENTRY_RUN);
    }
    if (run.entry)
        run.written_ns = wait->end_ns;
    else
        run.key = 0;
}

void ittg_wait_record_in_run(const struct ittg_timed_call *wait, uint64_t gap_ns)
{
    uint64_t key = ittg_key_mix(wait->kind, wait->object);

    if (!wait->end_ns)
        return;
    if (key != run.key || wait->begin_ns - run.end_ns > gap_ns) {
        run.key = key;
        run.begin_ns = wait->begin_ns;
        run.written_ns = 0;
        run.entry = NULL;
    }
    run.end_ns = wait->end_ns;

    struct ittg_wait_ring *ring =
        run.end_ns - run.begin_ns >= ITTG_SHORTEST_WAIT_NS ? ittg_ring_enter() : NULL;
    if (ring) {
        write_run(ring, wait);
        ittg_ring_leave();
    }
}

void ittg_wake_record(uint64_t object, uint16_t flags)
{
    if (!ittg_ring_enter())
        return;
    if (ittg_ring_spend()) {
        struct ittg_wait_entry *entry = ittg_ring_reserve(ITTG_SHORT_ENTRY_SIZE, 0);
        if (entry) {
            entry->type = ITTG_ENTRY_WAKE;
            entry->flags = flags;
            entry->ns = ittg_wait_clock();
            entry->object = object;
            ittg_ring_commit(entry, ITTG_SHORT_ENTRY_SIZE);
        } else {
            ittg_ring_count_lost();
        }
    }
    ittg_ring_leave();
}
