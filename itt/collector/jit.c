/*
 * The JIT agent. Code outlives any stretch of events, so its records are definitions: a pause does
 * not drop them, and a ring does not overwrite them. Nothing is kept in memory.
 */
#include "itt/collector/address_map.h"
#include "itt/collector/collector.h"
#include "runtime/process.h"
#include "runtime/thread_events.h"
#include "util/guest.h"

#include <dlfcn.h>
#include <jitprofiling.h>
#include <string.h>
#include <sys/param.h>

#define SHARE_OF_RING 16u
#define LINES_PER_RECORD 512u
#define MAX_PATH_TEXT 1023u
#define CALLER_BUCKETS 64u

_Static_assert(sizeof(LineNumberInfo) == sizeof(struct ittg_code_line), "tables are copied whole");

struct method {
    enum ittg_code_action action;
    unsigned id, parent;
    const void *address;
    unsigned size, line_count;
    const LineNumberInfo *lines;
    const char *name, *module, *source;
};

/* Every kind of load has these members under the same names. */
#define METHOD(what, load, parent_id, module_name)                                             \
    ((struct method){what, (load)->method_id, parent_id, (load)->method_load_address,          \
                     (load)->method_size, (load)->line_number_size, (load)->line_number_table, \
                     (load)->method_name, module_name, (load)->source_file_name})

/* A ring must keep room for events. Past its share, all that was defined is declared gone, as its
 * unloading may be overwritten, and later code is kept only as long as the events around it. */
static void put(const struct ittg_record *record, uint64_t ticks)
{
    static size_t defined_bytes;
    static bool over;
    const struct ittg_file_header *header = ittg_process_file.header;
    size_t size = ittg_record_words(record) * sizeof(uint32_t);

    if (!ittg_process_is_ring() || (!__atomic_load_n(&over, __ATOMIC_RELAXED) &&
                                    __atomic_add_fetch(&defined_bytes, size, __ATOMIC_RELAXED) <=
                                        header->size_limit / SHARE_OF_RING)) {
        ittg_define_record(record);
        return;
    }
    if (!__atomic_exchange_n(&over, true, __ATOMIC_RELAXED)) {
        struct ittg_code_record all = {.ticks = ticks, .action = ITTG_CODE_UNLOAD_ALL};
        ittg_define_record(ITTG_RECORD_OF(ITTG_RECORD_CODE, all));
        ittg_define_note(
            "JIT code has filled its sixteenth of the ring. From then on, a method has a "
            "name only while the ring holds its load.");
    }
    ittg_thread_put_even_if_paused(record, 0, ticks);
}

/* A forked child has its parent's code, and readers learn that from the name that it inherits. */
static void claim_code(void)
{
    static uint32_t claimed_by;
    uint32_t writer = ittg_define_writer();
    struct ittg_name_facts facts = {ITTG_CATEGORY_CODE_OWNER, .number = writer};

    if (__atomic_exchange_n(&claimed_by, writer, __ATOMIC_RELAXED) != writer)
        ittg_define_name_with(facts, NULL, NULL);
}

/* Every module counts its ids from 1, so they are told apart by who calls. */
static uint32_t compiler_of(const void *caller)
{
    static struct ittg_address_bucket buckets[CALLER_BUCKETS];
    static struct ittg_address_map callers = {buckets, CALLER_BUCKETS, false};
    uintptr_t base = ittg_address_map_find(&callers, caller);
    Dl_info found;

    if (!base) {
        base = dladdr(caller, &found) ? (uintptr_t)found.dli_fbase | 1 : 1;
        ittg_address_map_set(&callers, caller, base);
    }
    return (uint32_t)(base >> 12);
}

static char *append_text(char *at, const char *text, size_t most)
{
    if (text)
        at = mempcpy(at, text, strnlen(text, most));
    *at = '\0';
    return at + 1;
}

static void put_lines(struct ittg_code_record code, const struct method *method)
{
    code.action = ITTG_CODE_LINES;
    for (size_t first = 0; method->lines && first < method->line_count; first += LINES_PER_RECORD) {
        size_t size = MIN(method->line_count - first, LINES_PER_RECORD) * sizeof(*method->lines);
        put(ITTG_RECORD_OF(ITTG_RECORD_CODE, code, {method->lines + first, size}), code.ticks);
    }
}

static unsigned put_method(struct method method, const void *caller)
{
    char texts[ITTG_MAX_TEXT + 2 * MAX_PATH_TEXT + 3], *end = texts;

    if (!method.id || (method.action != ITTG_CODE_UNLOAD && (!method.address || !method.size))) {
        ittg_define_note("JIT methods with no id, address or size are left out.");
        return 0;
    }
    claim_code();
    end = append_text(end, method.name, ITTG_MAX_TEXT);
    end = append_text(end, method.module, MAX_PATH_TEXT);
    end = append_text(end, method.source, MAX_PATH_TEXT);

    struct ittg_code_record code = {.address = (uintptr_t)method.address,
                                    .size = method.size,
                                    .compiler = compiler_of(caller),
                                    .method = method.id,
                                    .parent = method.parent,
                                    .action = method.action,
                                    .ticks = ittg_clock_ticks()};
    put(ITTG_RECORD_OF(ITTG_RECORD_CODE, code, {texts, (size_t)(end - texts)}), code.ticks);
    put_lines(code, &method);
    return 1;
}

unsigned ittg_collector_start_jit(void)
{
    return ittg_runtime_start() ? iJIT_SAMPLING_ON : iJIT_NOTHING_RUNNING;
}

unsigned ittg_collector_notify_jit(unsigned event_type, void *data, const void *caller)
{
    const iJIT_Method_Load *load = data;
    const iJIT_Method_Load_V2 *load_v2 = data; /* V3 only adds to it. */
    const iJIT_Method_Inline_Load *inlined = data;

    if (event_type == iJVM_EVENT_TYPE_SHUTDOWN)
        return 1;
    if (!data || !ittg_runtime_start())
        return 0;

    ITTG_AS_GUEST;
    switch (event_type) {
    case iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED:
        return put_method(METHOD(ITTG_CODE_LOAD, load, 0, NULL), caller);
    case iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED_V2:
    case iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED_V3:
        return put_method(METHOD(ITTG_CODE_LOAD, load_v2, 0, load_v2->module_name), caller);
    case iJVM_EVENT_TYPE_METHOD_INLINE_LOAD_FINISHED:
        return put_method(METHOD(ITTG_CODE_INLINE, inlined, inlined->parent_method_id, NULL),
                          caller);
    /* For these two, the other members may be left unset. */
    case iJVM_EVENT_TYPE_METHOD_UPDATE:
        return put_method((struct method){.action = ITTG_CODE_UPDATE,
                                          .id = load->method_id,
                                          .address = load->method_load_address,
                                          .size = load->method_size},
                          caller);
    case iJVM_EVENT_TYPE_METHOD_UNLOAD_START:
        return put_method((struct method){.action = ITTG_CODE_UNLOAD, .id = load->method_id},
                          caller);
    default:
        return 0;
    }
}
