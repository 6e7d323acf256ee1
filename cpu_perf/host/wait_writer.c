#include "cpu_perf/host/wait_writer.h"

#include "cpu_perf/host/spin_finder.h"
#include "symbols/demangle.h"

#include <inttypes.h>
#include <string.h>

#define MAX_REMEMBERED_SITES 4096
#define NAME_BYTES 32 /* Besides its text. */

/* So many samples in a row in the clock make a spin, even with no loop to be found. */
#define LASTING_SAMPLES 4

/* A longer spin is written in parts, so that a ring or a crash keeps it with its frames. */
#define LONGEST_SPIN_NS 250000000

struct call_site {
    uint64_t address, stack_pointer;
};

/* Samples in a row that may be of spinning. */
struct spin {
    struct ittg_wait_record record; /* Its thread is zero if there are none. */
    uint64_t last_sample_ns;
    uint32_t lasting_count;
    bool is_sure;
    size_t depth;
    uint32_t places[ITTG_MAX_SAMPLE_DEPTH];
};

struct waiting_thread {
    GHashTable *stacks; /* A struct call_site to the id of its last stack. */
    uint64_t last_wait_end_ns;
    struct ittg_register_history registers;
    struct spin spin;
};

struct exact_stretch {
    uint64_t begin_ns, end_ns;
};

struct ittg_wait_writer {
    struct ittg_thread_table *threads;
    struct ittg_places *places;
    struct ittg_definition_room *room;
    struct ittg_spin_finder *spin_finder;
    GHashTable *waiting; /* By tid. */
    GHashTable *names;   /* Objects' names to their ids. */
    /* The last two stretches between pauses. The second has no end while it lasts. */
    struct exact_stretch recorded[2];
};

static guint hash_site(const void *key)
{
    const struct call_site *site = key;
    return g_int64_hash(&site->address) * 31 + g_int64_hash(&site->stack_pointer);
}

static gboolean equal_sites(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct call_site)) == 0;
}

static void free_thread(void *data)
{
    g_hash_table_unref(((struct waiting_thread *)data)->stacks);
    g_free(data);
}

struct ittg_wait_writer *ittg_wait_writer_new(struct ittg_thread_table *threads,
                                              struct ittg_places *places,
                                              struct ittg_definition_room *room)
{
    struct ittg_wait_writer *writer = g_new(struct ittg_wait_writer, 1);

    *writer = (struct ittg_wait_writer){
        .threads = threads,
        .places = places,
        .room = room,
        .spin_finder = ittg_spin_finder_new(),
        .waiting = g_hash_table_new_full(NULL, NULL, NULL, free_thread),
        .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .recorded[1].end_ns = UINT64_MAX,
    };
    return writer;
}

void ittg_wait_writer_free(struct ittg_wait_writer *writer)
{
    ittg_spin_finder_free(writer->spin_finder);
    g_hash_table_unref(writer->waiting);
    g_hash_table_unref(writer->names);
    g_free(writer);
}

static struct waiting_thread *thread_of(struct ittg_wait_writer *writer, uint32_t tid)
{
    struct waiting_thread *thread = g_hash_table_lookup(writer->waiting, GUINT_TO_POINTER(tid));

    if (!thread) {
        thread = g_new0(struct waiting_thread, 1);
        thread->stacks = g_hash_table_new_full(hash_site, equal_sites, g_free, NULL);
        g_hash_table_insert(writer->waiting, GUINT_TO_POINTER(tid), thread);
    }
    return thread;
}

static bool overlaps(struct exact_stretch time, const struct ittg_wait_record *wait)
{
    return MAX(time.begin_ns, wait->begin_ns) < MIN(time.end_ns, wait->end_ns);
}

/* Writes the parts that are outside pauses. */
static void write_wait(const struct ittg_wait_writer *writer, const struct ittg_wait_record *wait,
                       uint64_t relocked)
{
    for (size_t i = 0; i < G_N_ELEMENTS(writer->recorded); i++) {
        struct ittg_wait_record part = *wait;
        part.begin_ns = MAX(part.begin_ns, writer->recorded[i].begin_ns);
        part.end_ns = MIN(part.end_ns, writer->recorded[i].end_ns);
        if (part.begin_ns < part.end_ns)
            ittg_emit_even_if_paused(ITTG_RECORD_OF(ITTG_RECORD_WAIT, part,
                                                    {&relocked, relocked ? sizeof(relocked) : 0}));
    }
}

static void write_glimpse(const struct ittg_wait_writer *writer, struct ittg_glimpse_record glimpse)
{
    if (glimpse.wait.end_ns < writer->recorded[1].end_ns)
        ittg_emit_even_if_paused(ITTG_RECORD_OF(ITTG_RECORD_GLIMPSE, glimpse));
}

/* ---- Spinning ---- */

static void end_spin(struct ittg_wait_writer *writer, struct spin *spin, uint64_t latest_ns)
{
    if (spin->record.thread && spin->is_sure) {
        spin->record.end_ns = MIN(spin->record.end_ns, MAX(latest_ns, spin->last_sample_ns));
        spin->record.stack = ittg_places_define_stack(writer->places, spin->places, spin->depth);
        write_wait(writer, &spin->record, 0);
    }
    spin->record.thread = 0;
}

void ittg_wait_writer_follow_sample(struct ittg_wait_writer *writer,
                                    const struct ittg_cpu_event *sample, uint32_t thread_id,
                                    const struct ittg_unwound_stack *stack, const uint32_t *places)
{
    struct waiting_thread *thread = thread_of(writer, sample->tid);
    struct spin *spin = &thread->spin;
    struct ittg_spin_sign sign =
        ittg_spin_finder_judge(writer->spin_finder, sample->registers, stack, &thread->registers);
    uint64_t halfway_ns = spin->last_sample_ns / 2 + sample->ns / 2;
    uint64_t begin_ns = MAX(sample->ns - MIN(sample->weight_ns / 2, sample->ns), halfway_ns);
    /* However far apart they are: without a core, a spinner waits all the same. */
    bool goes_on = spin->record.thread && sign.certainty && sign.kind == spin->record.kind;

    if (!goes_on)
        end_spin(writer, spin, halfway_ns);
    spin->last_sample_ns = sample->ns;
    if (!sign.certainty)
        return;
    if (!goes_on) {
        spin->record = (struct ittg_wait_record){
            .begin_ns = MAX(begin_ns, MIN(thread->last_wait_end_ns, sample->ns)),
            .thread = thread_id,
            .kind = sign.kind,
            .flags = ITTG_WAIT_ESTIMATED};
        spin->lasting_count = 0;
        spin->is_sure = false;
        spin->depth = stack->depth;
        memcpy(spin->places, places, stack->depth * sizeof(*places));
    } else if (sample->ns > spin->record.begin_ns + LONGEST_SPIN_NS) {
        spin->record.end_ns = halfway_ns;
        end_spin(writer, spin, halfway_ns);
        spin->record.thread = thread_id;
        spin->record.begin_ns = halfway_ns;
    }
    spin->record.end_ns = sample->ns + sample->weight_ns / 2;
    spin->lasting_count += sign.certainty == ITTG_SPIN_IF_LASTING;
    spin->is_sure |= sign.certainty == ITTG_SPIN_SURE || spin->lasting_count >= LASTING_SAMPLES;
}

/* ---- Waits that were seen ---- */

/* A hook copies the stack from deep in its own code. Only its name is of interest. */
static size_t frames_inside_hook(const struct ittg_unwound_stack *stack,
                                 struct ittg_code_address call)
{
    for (size_t i = 1; call.module && i < stack->depth; i++) {
        if (stack->frames[i].module == call.module && stack->frames[i].address == call.address)
            return i - 1;
    }
    return 0;
}

static uint32_t stack_of(struct ittg_wait_writer *writer,
                         const struct ittg_followed_process *process, GHashTable *stacks,
                         const struct ittg_cpu_event *event)
{
    struct call_site site = {event->wait.site, event->wait.site_stack};
    uint32_t id = event->registers ? 0 : GPOINTER_TO_UINT(g_hash_table_lookup(stacks, &site));
    if (id || !(event->registers || site.address))
        return id;

    struct ittg_unwound_stack stack;
    uint32_t places[ITTG_MAX_SAMPLE_DEPTH];
    struct ittg_code_address call = ittg_address_space_locate(process->space, site.address - 1);
    stack.frames[0] = call;
    stack.depth = 1;
    if (event->registers)
        ittg_thread_table_unwind(writer->threads, event, &stack);

    size_t hidden = frames_inside_hook(&stack, call);
    stack.depth -= hidden;
    memmove(stack.frames, stack.frames + hidden, stack.depth * sizeof(*stack.frames));
    ittg_places_define_all(writer->places, &stack, places);
    id = ittg_places_define_stack(writer->places, places, stack.depth);

    if (g_hash_table_size(stacks) >= MAX_REMEMBERED_SITES)
        g_hash_table_remove_all(stacks);
    if (site.address && (call.module || event->registers))
        g_hash_table_insert(stacks, g_memdup2(&site, sizeof(site)), GUINT_TO_POINTER(id));
    return id;
}

static uint32_t define_name(struct ittg_wait_writer *writer, const char *text)
{
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->names, text));

    if (id || ittg_definition_room_is_short(writer->room))
        return id;
    id = ittg_define_name(ITTG_CATEGORY_WAIT_OBJECT, NULL, text);
    writer->room->used += NAME_BYTES + strlen(text);
    g_hash_table_insert(writer->names, g_strdup(text), GUINT_TO_POINTER(id));
    return id;
}

static bool is_for_memory(const struct ittg_wait_record *wait)
{
    bool is_in_memory = wait->kind == ITTG_WAIT_LOCK || wait->kind == ITTG_WAIT_CONDITION ||
                        wait->kind == ITTG_WAIT_SEMAPHORE || wait->kind == ITTG_WAIT_BARRIER ||
                        wait->kind == ITTG_WAIT_FUTEX;
    return is_in_memory && wait->object && !(wait->flags & ITTG_OBJECT_IS_SHARED);
}

static uint32_t name_of(struct ittg_wait_writer *writer, struct ittg_address_space *space,
                        const struct ittg_cpu_event *event)
{
    if (event->object_name)
        return define_name(writer, event->object_name);

    uint64_t offset;
    const struct ittg_wait_record *wait = &event->wait.record;
    struct ittg_symbol *variable =
        is_for_memory(wait) ? ittg_address_space_find_variable(space, wait->object, &offset) : NULL;
    if (!variable)
        return 0;
    if (!offset && variable->name)
        return variable->name;

    g_autofree char *whole = ittg_demangle(variable->text);
    g_autofree char *part = offset ? g_strdup_printf("%s+%#" PRIx64, whole, offset) : NULL;
    return part ? define_name(writer, part) : (variable->name = define_name(writer, whole));
}

static void follow_wait(struct ittg_wait_writer *writer, const struct ittg_cpu_event *event)
{
    struct ittg_wait_record record = event->wait.record;
    if (!event->wait.is_glimpse && !overlaps(writer->recorded[0], &record) &&
        !overlaps(writer->recorded[1], &record))
        return;

    struct ittg_followed_thread *followed = ittg_thread_table_get(writer->threads, event);
    struct waiting_thread *thread = thread_of(writer, event->tid);
    /* The watcher's waits come late, so they say nothing of the latest samples. */
    if (!(record.flags & ITTG_WAIT_ESTIMATED)) {
        end_spin(writer, &thread->spin, record.begin_ns);
        thread->last_wait_end_ns = record.end_ns;
    }

    record.thread = ittg_thread_table_define(writer->threads, followed, event->ns);
    if (!record.thread)
        return;
    record.stack = stack_of(writer, followed->process, thread->stacks, event);
    record.name = name_of(writer, followed->process->space, event);
    if (event->wait.is_glimpse)
        write_glimpse(writer, (struct ittg_glimpse_record){record, .holder = event->wait.holder});
    else
        write_wait(writer, &record, event->wait.relocked);
}

static void follow_pause(struct ittg_wait_writer *writer, uint64_t ns)
{
    GHashTableIter each;

    writer->recorded[1].end_ns = MIN(writer->recorded[1].end_ns, ns);
    g_hash_table_iter_init(&each, writer->waiting);
    for (struct waiting_thread *thread; g_hash_table_iter_next(&each, NULL, (void **)&thread);)
        end_spin(writer, &thread->spin, ns);
}

void ittg_wait_writer_follow(struct ittg_wait_writer *writer, const struct ittg_cpu_event *event)
{
    if (event->kind == ITTG_CPU_WAIT) {
        follow_wait(writer, event);
    } else if (event->kind == ITTG_CPU_EXEC || event->kind == ITTG_CPU_EXIT) {
        end_spin(writer, &thread_of(writer, event->tid)->spin, event->ns);
        g_hash_table_remove(writer->waiting, GUINT_TO_POINTER(event->tid));
    } else if (event->kind == ITTG_CPU_PAUSE) {
        follow_pause(writer, event->ns);
    } else if (event->kind == ITTG_CPU_RESUME) {
        writer->recorded[0] = writer->recorded[1];
        writer->recorded[1] = (struct exact_stretch){event->ns, UINT64_MAX};
    }
}
