/* OmniTrace's progress points. A visit is a marker. A region is an overlapped task, since another
 * thread may end it. */
#include "itt/collector/collector.h"
#include "itt/collector/names.h"
#include "itt/collector/records.h"
#include "itt/collector/tasks.h"
#include "runtime/listener.h"
#include "runtime/process.h"

#include <string.h>

#define DOMAIN_NAME "omnitrace"
#define MAX_OPEN_REGIONS 4096u

struct region {
    uint32_t name;
    uint32_t thread;
    uint64_t number; /* Numbers count from 1. */
};

/* The oldest is first. The recorder's lock guards these. */
static struct region regions[MAX_OPEN_REGIONS];
static size_t open_count;
static uint64_t begun_count;

static uint64_t take_region(size_t index)
{
    uint64_t number = regions[index].number;

    memmove(&regions[index], &regions[index + 1], (--open_count - index) * sizeof(*regions));
    return number;
}

static uint64_t open_region(uint32_t name, uint32_t thread)
{
    if (open_count == MAX_OPEN_REGIONS)
        take_region(0); /* It stays open in the capture. */
    regions[open_count++] = (struct region){name, thread, ++begun_count};
    return begun_count;
}

/* Returns zero if none is open, and then readers count a stray end. */
static uint64_t close_region(uint32_t name, uint32_t thread)
{
    size_t found = open_count;

    for (size_t i = open_count; i-- > 0;) {
        if (regions[i].name == name)
            found = i;
        if (found == i && regions[i].thread == thread)
            break;
    }
    return found < open_count ? take_region(found) : 0;
}

static void put_edge(uint32_t name, bool begins)
{
    uint32_t thread = ittg_itt_thread_serial();

    ittg_process_lock();
    uint64_t number = begins ? open_region(name, thread) : close_region(name, thread);
    ittg_process_unlock();
    /* An address of ours keeps the key apart from the program's own ids. */
    ittg_itt_put_edge((struct ittg_edge_record){.name = name,
                                                .kind = begins ? ITTG_EDGE_BEGIN : ITTG_EDGE_END,
                                                .pairing = ITTG_PAIRING_OVERLAPPED},
                      (struct ittg_key){{(uintptr_t)regions, number}});
}

void ittg_collector_note_progress(enum ittg_progress_call call, const char *label)
{
    if (!ittg_runtime_start())
        return;
    bool is_kept = ittg_itt_thread_records(ittg_itt_domain(DOMAIN_NAME));
    bool is_visit = call == ITTG_CALL_PROGRESS, begins = call == ITTG_CALL_PUSH_REGION;
    struct ittg_name_facts facts = {is_visit ? ITTG_CATEGORY_MARKER : ITTG_CATEGORY_TASK,
                                    .flags = ITTG_NAME_PROGRESS_POINT};
    uint32_t name = ittg_define_name_with(facts, DOMAIN_NAME, label);

    if (is_kept && is_visit)
        ittg_emit_instant(name, ITTG_SCOPE_THREAD);
    else if (is_kept)
        put_edge(name, begins);
    ITTG_TELL_LISTENER(progress(name, is_visit ? ITTG_PROGRESS_VISIT
                                      : begins ? ITTG_PROGRESS_BEGIN
                                               : ITTG_PROGRESS_END));
}
