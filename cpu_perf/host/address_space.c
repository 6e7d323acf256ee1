/* libdw unwinds by .eh_frame, and tries the frame pointer in code that has none. It is told of a
 * module only when a stack reaches it, since most are never sampled. */
#include "cpu_perf/host/address_space.h"

#include "util/order.h"

#include <string.h>

#define ANY_THREAD 1

struct mapping {
    struct ittg_mapped_range range;
    struct ittg_module *module;
    uint64_t bias;
    bool reported; /* libdw has been told of it, and `bias` is set. */
};

struct ittg_address_space {
    GArray *mappings; /* In order, with no overlap. */
    Dwfl *session;
    uint32_t word_size; /* That of the code which the session can unwind. */

    /* These are valid only during an unwind. */
    const struct ittg_cpu_event *sample;
    struct ittg_code_address *frames;
    size_t frame_count;
};

static struct mapping *mapping_at(const struct ittg_address_space *space, guint index)
{
    return &g_array_index(space->mappings, struct mapping, index);
}

void ittg_address_space_drop_cache(struct ittg_address_space *space)
{
    g_clear_pointer(&space->session, dwfl_end);
    for (guint i = 0; i < space->mappings->len; i++)
        mapping_at(space, i)->reported = false;
}

struct ittg_address_space *ittg_address_space_new(const struct ittg_address_space *parent)
{
    struct ittg_address_space *space = g_new0(struct ittg_address_space, 1);

    space->mappings =
        parent ? g_array_copy(parent->mappings) : g_array_new(false, false, sizeof(struct mapping));
    ittg_address_space_drop_cache(space);
    return space;
}

void ittg_address_space_free(struct ittg_address_space *space)
{
    dwfl_end(space->session);
    g_array_unref(space->mappings);
    g_free(space);
}

static int compare_end_to_address(const void *mapping, const void *address)
{
    return ((const struct mapping *)mapping)->range.end <= *(const uint64_t *)address ? -1 : 1;
}

static guint first_ending_after(const struct ittg_address_space *space, uint64_t address)
{
    return (guint)ittg_lower_bound(space->mappings->data, space->mappings->len,
                                   sizeof(struct mapping), &address, compare_end_to_address);
}

static struct mapping *find_mapping(const struct ittg_address_space *space, uint64_t address)
{
    guint index = first_ending_after(space, address);
    return index < space->mappings->len && mapping_at(space, index)->range.begin <= address
               ? mapping_at(space, index)
               : NULL;
}

static void insert(struct ittg_address_space *space, struct mapping mapping)
{
    if (mapping.range.begin < mapping.range.end)
        g_array_insert_val(space->mappings, first_ending_after(space, mapping.range.begin),
                           mapping);
}

void ittg_address_space_map(struct ittg_address_space *space, const struct ittg_mapped_range *range,
                            struct ittg_module *module)
{
    const struct mapping *same = find_mapping(space, range->begin);
    if (same && same->module == module && same->range.end >= range->end &&
        (!module || same->range.begin - same->range.offset == range->begin - range->offset))
        return;

    for (guint i; (i = first_ending_after(space, range->begin)) < space->mappings->len &&
                  mapping_at(space, i)->range.begin < range->end;) {
        struct mapping below = *mapping_at(space, i), above = below;
        g_array_remove_index(space->mappings, i);
        below.range.end = range->begin;
        above.range.offset += range->end - above.range.begin;
        above.range.begin = range->end;
        insert(space, below);
        insert(space, above);
    }
    insert(space, (struct mapping){.range = *range, .module = module});

    /* libdw cannot forget one module, and may still have an unloaded one here. */
    if (space->session && (dwfl_addrmodule(space->session, range->begin) ||
                           dwfl_addrmodule(space->session, range->end - 1)))
        ittg_address_space_drop_cache(space);
}

static pid_t next_thread(G_GNUC_UNUSED Dwfl *session, void *space, void **thread_data)
{
    if (*thread_data)
        return 0;
    *thread_data = space;
    return ANY_THREAD;
}

static bool read_word(G_GNUC_UNUSED Dwfl *session, Dwarf_Addr address, Dwarf_Word *word, void *data)
{
    const struct ittg_cpu_event *sample = ((struct ittg_address_space *)data)->sample;
    uint64_t offset = address - sample->registers->stack;

    if (offset > sample->size || sample->size - offset < sample->registers->word_size)
        return false;
    *word = 0;
    memcpy(word, sample->data + offset, sample->registers->word_size);
    return true;
}

static bool set_registers(Dwfl_Thread *thread, void *data)
{
    const struct ittg_registers *registers = ((struct ittg_address_space *)data)->sample->registers;

    dwfl_thread_state_register_pc(thread, registers->pc);
    return dwfl_thread_state_registers(thread, 0, registers->count, registers->values);
}

static int find_no_debug_file(G_GNUC_UNUSED Dwfl_Module *module, G_GNUC_UNUSED void **data,
                              G_GNUC_UNUSED const char *name, G_GNUC_UNUSED Dwarf_Addr base,
                              G_GNUC_UNUSED const char *file, G_GNUC_UNUSED const char *link,
                              G_GNUC_UNUSED GElf_Word checksum, G_GNUC_UNUSED char **found)
{
    return -1;
}

/* libdw learns the architecture from any file of the process. */
static void start_session(struct ittg_address_space *space, uint32_t word_size)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_debug_file};
    static const Dwfl_Thread_Callbacks thread_callbacks = {.next_thread = next_thread,
                                                           .memory_read = read_word,
                                                           .set_initial_registers = set_registers};

    ittg_address_space_drop_cache(space);
    space->word_size = word_size;
    for (guint i = 0; !space->session && i < space->mappings->len; i++) {
        struct ittg_module *module = mapping_at(space, i)->module;
        Elf *elf = module ? ittg_module_elf(module) : NULL;
        if (!elf || gelf_getclass(elf) != (word_size == 8 ? ELFCLASS64 : ELFCLASS32))
            continue;
        space->session = dwfl_begin(&callbacks);
        if (space->session &&
            !dwfl_attach_state(space->session, elf, ANY_THREAD, &thread_callbacks, space))
            g_clear_pointer(&space->session, dwfl_end);
    }
}

static struct ittg_code_address locate(struct ittg_address_space *space, struct mapping *mapping,
                                       uint64_t address)
{
    if (!mapping || !mapping->module)
        return (struct ittg_code_address){NULL, mapping ? address : 0};
    if (!mapping->reported) {
        mapping->bias =
            ittg_module_bias(mapping->module, mapping->range.begin, mapping->range.offset);
        if (space->session)
            ittg_module_report(mapping->module, space->session, mapping->bias);
        mapping->reported = true;
    }
    return (struct ittg_code_address){mapping->module, address - mapping->bias};
}

static int add_frame(Dwfl_Frame *frame, void *data)
{
    struct ittg_address_space *space = data;
    Dwarf_Addr pc;
    bool interrupted;

    /* An address outside all code is a wrong guess from the frame pointer. */
    struct mapping *mapping = dwfl_frame_pc(frame, &pc, NULL) ? find_mapping(space, pc) : NULL;
    if (!mapping)
        return DWARF_CB_ABORT;
    struct ittg_code_address found = locate(space, mapping, pc);

    /* To tell this, libdw unwinds one more frame, so it comes after the module is reported. */
    if (dwfl_frame_pc(frame, &pc, &interrupted) && !interrupted)
        found.address--;
    space->frames[space->frame_count++] = found;
    return space->frame_count < ITTG_MAX_SAMPLE_DEPTH ? DWARF_CB_OK : DWARF_CB_ABORT;
}

size_t ittg_address_space_unwind(struct ittg_address_space *space,
                                 const struct ittg_cpu_event *sample,
                                 struct ittg_code_address frames[ITTG_MAX_SAMPLE_DEPTH])
{
    const struct ittg_registers *registers = sample->registers;

    if (!space->session || space->word_size != registers->word_size)
        start_session(space, registers->word_size);
    space->sample = sample;
    space->frames = frames;
    space->frame_count = 0;
    if (space->session)
        dwfl_getthread_frames(space->session, ANY_THREAD, add_frame, space);
    if (!space->frame_count)
        frames[0] = locate(space, find_mapping(space, registers->pc), registers->pc);
    return MAX(space->frame_count, 1);
}
