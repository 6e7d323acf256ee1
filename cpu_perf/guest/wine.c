/* The offsets are those of Windows' own structures, which programs rely on, but for the two at
 * which Wine keeps a thread's call. */
#include "cpu_perf/guest/wine.h"

#include "cpu_perf/guest/checked_copy.h"
#include "cpu_perf/guest/own_stack.h"
#include "cpu_perf/wait_shm.h"

#include <sys/auxv.h>
#include <sys/param.h>

#define CAN_READ_SEGMENT_BASES 2

/* Words of a thread's environment block. */
#define STACK_TOP (0x08 / 8)
#define ITSELF (0x30 / 8)
#define PROCESS_BLOCK (0x60 / 8)
#define CALL_UNTIL_WINE_9 (0x328 / 8)
#define CALL_IN_LATER_WINE (0x378 / 8)

#define LOADER_DATA_OFFSET 0x18
#define MODULE_LIST_OFFSET 0x10
#define MODULE_IS_WINES (1u << 31)
#define LONGEST_MODULE_LIST 1024

/* Wine's own functions for waiting have large frames. */
#define SEARCHED_WORDS 192u
#define SEARCHED_CALLERS 4u

struct list_links {
    uint64_t next, previous;
};

struct module_entry {
    struct list_links links, other_links[2];
    uint64_t base, start;
    uint32_t size, unused[9], flags;
};

/* The modules that are not Wine's. Threads race on this, which at worst changes a hash. */
static volatile struct {
    uint64_t last_entry;
    uint32_t count;
    struct {
        uint64_t base, size;
    } images[64];
} modules;

/* Wine's loader exports this for its preloader. */
extern void *wine_main_preload_info __attribute__((weak, visibility("default")));

bool ittg_wine_runs_here(void)
{
#ifdef __x86_64__
    return &wine_main_preload_info && getauxval(AT_HWCAP2) & CAN_READ_SEGMENT_BASES;
#else
    return false;
#endif
}

/* A thread that Wine did not start has the block of its creator. Wine never unmaps one. */
static const uint64_t *thread_block(void)
{
    const uint64_t *block = NULL;

#ifdef __x86_64__
    if (ittg_wine_runs_here())
        __asm__ volatile("rdgsbase %0" : "=r"(block));
#endif
    return block && block[ITSELF] == (uintptr_t)block ? block : NULL;
}

const struct ittg_wine_call *ittg_wine_find_call(uintptr_t stack)
{
    const uint64_t *block = thread_block();
    if (!block)
        return NULL;

    uint64_t address = block[CALL_UNTIL_WINE_9];
    if (!ittg_wine_call_may_lie_at(address, stack))
        address = block[CALL_IN_LATER_WINE];
    const struct ittg_wine_call *call = (const void *)(uintptr_t)address;
    return ittg_wine_call_may_lie_at(address, stack) &&
                   (uintptr_t)(call + 1) <= (ittg_own_stack_end(stack) ?: UINTPTR_MAX) &&
                   ittg_wine_call_is_plausible(call)
               ? call
               : NULL;
}

/* Programs switch stacks in ways of their own, so the block's top is only a hint. */
static size_t copy_windows_stack(const struct ittg_wine_call *call, void *copy, size_t room)
{
    const uint64_t *block = thread_block();
    uint64_t to_top = block ? block[STACK_TOP] - call->rsp : 0;

    return ittg_checked_copy(copy, (uintptr_t)call->rsp, (size_t)MIN(to_top, room)) & ~(size_t)7;
}

size_t ittg_wine_copy_stacks(const struct ittg_wine_call *call, struct ittg_registers *registers,
                             void *copy, size_t room)
{
    uintptr_t from = (uintptr_t)registers->stack;
    size_t size = MIN((uintptr_t)call - from, room / 2) & ~(size_t)7;

    if (ittg_own_stack_end(from))
        ittg_own_stack_copy(copy, from, size);
    else
        size = ittg_checked_copy(copy, from, size) & ~(size_t)7;
    registers->wine_call = (uintptr_t)call;
    registers->wine_call_offset = (uint32_t)size;
    ittg_own_stack_copy((char *)copy + size, (uintptr_t)call, sizeof(*call));
    size += sizeof(*call);
    return size + copy_windows_stack(call, (char *)copy + size, room - size);
}

static bool read_whole(void *copy, uint64_t from, size_t size)
{
    return ittg_checked_copy(copy, (uintptr_t)from, size) == size;
}

/* Another thread may be changing the list. Only its head, which is in ntdll, is sure to be there.
 */
static void follow_modules(const uint64_t *block)
{
    uint64_t process = block[PROCESS_BLOCK];
    uint64_t loader = process ? *(const uint64_t *)(uintptr_t)(process + LOADER_DATA_OFFSET) : 0;
    uint64_t head = loader + MODULE_LIST_OFFSET;
    if (!loader)
        return;

    struct module_entry entry = {.links = *(const struct list_links *)(uintptr_t)head};
    uint32_t count = 0;
    if (entry.links.previous == modules.last_entry)
        return;
    modules.last_entry = entry.links.previous;
    for (int i = 0; i < LONGEST_MODULE_LIST && entry.links.next != head &&
                    count < sizeof(modules.images) / sizeof(*modules.images) &&
                    read_whole(&entry, entry.links.next, sizeof(entry));
         i++) {
        if (!(entry.flags & MODULE_IS_WINES)) {
            modules.images[count].base = entry.base;
            modules.images[count++].size = entry.size;
        }
    }
    modules.count = count;
}

static bool is_in_programs_module(uint64_t address)
{
    for (uint32_t i = 0, count = modules.count; i < count; i++) {
        if (address - modules.images[i].base < modules.images[i].size)
            return true;
    }
    return false;
}

uint64_t ittg_wine_hash_callers(const struct ittg_wine_call *call)
{
    const uint64_t *block = thread_block();
    uint64_t words[SEARCHED_WORDS], hash = 0;
    size_t count = copy_windows_stack(call, words, sizeof(words)) / sizeof(*words);

    if (block)
        follow_modules(block);
    for (size_t i = 0, found = 0; i < count && found < SEARCHED_CALLERS; i++) {
        if (words[i] > UINT16_MAX && is_in_programs_module(words[i])) {
            hash = ittg_key_mix(hash, words[i]);
            found++;
        }
    }
    return hash;
}
