/*
 * Writes a capture from a script of exact times, and loads it as a user's would be loaded.
 *
 * Times are nanoseconds after ORIGIN_NS. The CPU's counter has a rate and an origin of its own, so
 * every test also passes through the mapping of clocks.
 */
#ifndef ITTG_TESTS_SCRIPT_H
#define ITTG_TESTS_SCRIPT_H

#include "analysis/tables/reports.h"
#include "capture/writer.h"
#include "tests/unit/unit.h"

#define ORIGIN_NS INT64_C(1000000000000)
#define US INT64_C(1000)
#define MS INT64_C(1000000)
#define SECONDS INT64_C(1000000000)

#define MAX_SCRIPTED_DEPTH 256

struct thread {
    struct process *process;
    struct ittg_chunk_writer writer;
    uint32_t number;
    uint32_t sequence;
    uint64_t ticks;
    uint32_t depth;
    struct ittg_open_span open[MAX_SCRIPTED_DEPTH];
};

struct process {
    struct script *script;
    uint32_t writer;
    uint32_t pid;
    bool ended;
    struct thread *definitions;
    GPtrArray *threads; /* The definitions first. */
    GHashTable *names;
};

struct script {
    union {
        uint8_t *bytes;
        struct ittg_file_header *header;
    };
    size_t size;
    uint32_t chunk_size; /* Of those opened from now on. */
    int fd;
    char path[32];
    GPtrArray *processes;

    struct process *process; /* Every script starts with these two. */
    struct thread *thread;

    struct ittg_timeline *timeline; /* From the last load. */
    struct ittg_selection selection;
};

int script_set_up(void **state);
int script_tear_down(void **state);
#define SCRIPTED_TEST(test) cmocka_unit_test_setup_teardown(test, script_set_up, script_tear_down)

/* ---- Writing ---- */

uint64_t cpu_ticks(int64_t ns);

/* A pid that is used again is that process after an exec. */
struct process *add_process(struct script *script, uint32_t pid, const char *program);
struct thread *add_thread(struct process *process);

/* These three define the name on first use. */
uint32_t name_with_facts(struct process *process, struct ittg_name_facts facts, const char *domain,
                         const char *text);
uint32_t call_id(struct process *process, enum ittg_role role, const char *text);

/* A call or a series gets the facts that the producer of its domain would give it. */
uint32_t name_id(struct process *process, enum ittg_category category, const char *domain,
                 const char *text);

void put_record(struct thread *thread, struct ittg_record record);

/* Seals the thread's chunk and opens its next. Returns the offset of the sealed one. */
size_t next_chunk(struct thread *thread);

void begin_named(struct thread *thread, int64_t ns, uint32_t name);
void begin_task(struct thread *thread, int64_t ns, const char *text);
void begin_call(struct thread *thread, int64_t ns, const char *text);
void end_span(struct thread *thread, int64_t ns);
void add_task(struct thread *thread, int64_t begin_ns, int64_t end_ns, const char *text);
void add_marker(struct thread *thread, int64_t ns, const char *text);

void add_present(struct thread *thread, int64_t ns, const char *source, const char *series);
void add_itt_edge(struct thread *thread, int64_t ns, enum ittg_frame_edge edge, uint64_t key);

/* Defines a queue, and a clock with the same id. */
void add_gpu_track(struct process *process, uint32_t id, double ns_per_tick, uint32_t valid_bits,
                   enum ittg_queue_kind kind);
void add_queue(struct process *process, uint32_t id, double ns_per_tick, uint32_t valid_bits);
void add_clock_pair(struct process *process, uint32_t clock, uint64_t ticks, int64_t ns);

/* A call that lasts one nanosecond. */
void add_submit(struct thread *thread, int64_t ns, uint32_t queue, uint32_t number);

struct gpu_span {
    uint64_t begin_ticks;
    uint64_t end_ticks;
    enum ittg_category category;
    const char *text;
};

struct gpu_work {
    uint32_t queue;
    uint32_t number;
    int64_t submitted_ns;
    int64_t seen_ns;
    struct gpu_span spans[6]; /* In the order of their ends, up to the first with no text. */
};

void add_work(struct thread *thread, struct gpu_work work);

/* Leaves the end mark and seals every chunk, as a process does when it exits. */
void end_process(struct process *process);

/* Leaves a process's chunks as they are, as SIGKILL does. */
void kill_process(struct process *process);

/* Ends the processes that still run. */
void finish(struct script *script);

struct ittg_chunk_header *chunk_at(const struct script *script, size_t offset);

/* Zeroes a chunk, as a ring does before it reuses one. */
void erase_chunk(struct script *script, size_t offset);
void make_ring(struct script *script);
void make_supervised(struct script *script, enum ittg_exit_kind kind, uint32_t code);

/* Finishes the script and puts its first `size` bytes at `path`. */
void save(struct script *script, size_t size);

/* ---- Reading. What these return lasts until the next such call. ---- */

/* Saves all of the script and loads it, with everything selected. */
const struct ittg_timeline *load(struct script *script);

/* NULL if the file at `path` is refused. */
const struct ittg_timeline *load_saved(struct script *script);

/* As --series and --frames do; either may be NULL. */
void select_part(struct script *script, const char *series, const char *frames);

/* Some columns of a table, named with commas between them. Rows end in ";", cells are separated by
 * spaces, null is "-", and instants count from ORIGIN_NS. Loads the script if it is not loaded. */
char *table_text(struct script *script, const char *table, const char *columns);

#define assert_table(script, table, columns, expected)                \
    do {                                                              \
        g_autofree char *actual = table_text(script, table, columns); \
        assert_string_equal(actual, expected);                        \
    } while (0)

#define assert_warned(script, part)                                            \
    do {                                                                       \
        g_autofree char *all = g_strjoinv("\n", (script)->timeline->warnings); \
        assert_contains(all, part);                                            \
    } while (0)

#endif
