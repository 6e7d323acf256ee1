/*
 * Writes captures with exact times, for the tests in C and, through c_writer.py, in Python.
 * That module reads these declarations, so give each field and parameter a type of its own.
 *
 * Times are nanoseconds after ORIGIN_NS. The CPU's counter has a rate and an origin of its own, so
 * every test also passes through the mapping of clocks. A capture owns its processes and threads,
 * and is used by one thread.
 */
#ifndef ITTG_TESTS_LIB_WRITTEN_CAPTURE_H
#define ITTG_TESTS_LIB_WRITTEN_CAPTURE_H

#include "analysis/selection.h"
#include "capture/writer.h"

#define ORIGIN_NS INT64_C(1000000000000)
#define WRITTEN_RUN_ID 7

#define US INT64_C(1000)
#define MS INT64_C(1000000)
#define SECONDS INT64_C(1000000000)

#define MAX_REMEMBERED_DEPTH 256

struct thread {
    struct process *process;
    struct ittg_chunk_writer writer;
    uint32_t number; /* Its tid is this far above its process's pid. */
    uint32_t sequence;
    uint64_t ticks;
    uint32_t depth;
    struct ittg_open_span open[MAX_REMEMBERED_DEPTH]; /* Deeper ones are only counted. */
};

struct process {
    struct capture *capture;
    uint32_t writer;
    uint32_t pid;
    bool ended;
    struct thread *definitions;
    GPtrArray *threads; /* The definitions come first. */
    GHashTable *names;
};

struct capture {
    union {
        uint8_t *bytes;
        struct ittg_file_header *header;
    };
    size_t size;
    uint32_t chunk_size; /* It applies to the chunks that are opened from now on. */
    GPtrArray *processes;

    /* Only the fixture in tests/unit/capture_fixture.h sets the rest. */
    struct process *process;
    struct thread *thread;
    int fd;
    char path[32];
    struct ittg_timeline *timeline;
    struct ittg_selection selection;
};

/* ---- The file ---- */

struct capture *new_capture(void);
void free_capture(struct capture *capture);

/* Ends the processes that still run. Nothing can be added to them afterwards. */
void finish(struct capture *capture);

/* Finishes it first. On failure, errno says why. */
bool write_capture(struct capture *capture, const char *path);

void make_ring(struct capture *capture);
void make_supervised(struct capture *capture, enum ittg_exit_kind kind, uint32_t code);

/* ---- Processes and threads ---- */

/* A pid that is used again is that process after an exec. */
struct process *add_process(struct capture *capture, uint32_t pid, const char *program);

/* The `itt-trace` command, which records samples and experiments from outside the program. */
struct process *add_observer(struct capture *capture);

/* Leaves the end mark and seals every chunk, as a process does when it exits. */
void end_process(struct process *process);

/* Leaves a process's chunks as they are, as SIGKILL does. */
void kill_process(struct process *process);

struct thread *add_thread(struct process *process);
void name_thread(struct thread *thread, const char *text);

/* ---- Chunks and raw records ---- */

struct ittg_chunk_header *chunk_at(const struct capture *capture, size_t offset);

/* Seals the thread's chunk and opens its next. Returns the offset of the sealed one. */
size_t next_chunk(struct thread *thread);

/* Leaves out a chunk, which would have held the thread's events from its last one to `ns`. */
void skip_chunk(struct thread *thread, int64_t ns);

/* Zeroes a chunk, as a ring does before it reuses one. */
void erase_chunk(struct capture *capture, size_t offset);

uint64_t cpu_ticks(int64_t ns);

void put_word(struct thread *thread, uint32_t word);
void put_record(struct thread *thread, struct ittg_record record);

/* Puts a record of any kind, with the texts that are not NULL. */
void put(struct thread *thread, int kind, const void *fields, size_t size, const char *first,
         const char *second);

/* ---- Definitions ---- */

/* Returns the name's id, and defines it on first use. */
uint32_t name_with_facts(struct process *process, struct ittg_name_facts facts, const char *domain,
                         const char *text);

/* Defines a name with an id of the caller's choice. */
void define_name(struct process *process, uint32_t id, struct ittg_name_facts facts,
                 const char *domain, const char *text);

void define_gpu_clock(struct process *process, struct ittg_clock_record clock, const char *device);
void define_gpu_queue(struct process *process, struct ittg_track_record track, const char *text);
void add_clock_pair(struct process *process, uint32_t clock, uint64_t ticks, int64_t ns);

/* ---- A thread's events. Each `name` and `series` is the id of a name. ---- */

void begin_named(struct thread *thread, int64_t ns, uint32_t name);
void end_span(struct thread *thread, int64_t ns);
void add_instant(struct thread *thread, int64_t ns, uint32_t name);

/* Only the outermost `still_open` spans outlast the pause. */
void add_pause(struct thread *thread, int64_t begin_ns, int64_t end_ns, uint32_t still_open);

void add_frame_edge(struct thread *thread, int64_t ns, uint32_t series, enum ittg_frame_edge edge,
                    uint16_t pauses, uint64_t key);
void add_presentation(struct thread *thread, enum ittg_present_mode mode, uint16_t interval,
                      uint32_t refresh_ns);
void add_whole_frame(struct thread *thread, int64_t begin_ns, int64_t end_ns, uint32_t series);

/* Gives the kernel's totals for the thread. A negative `queued_ns` is unknown. */
void add_thread_times(struct thread *thread, int64_t ns, int64_t running_ns, int64_t queued_ns);

/* Says that the thread's newest open span submits work. */
void mark_submit(struct thread *thread, uint32_t queue, uint32_t number);

/* Says that the thread's newest open span waits for that submission. */
void mark_gpu_wait(struct thread *thread, uint32_t queue, uint32_t number);

void add_gpu_polls(struct thread *thread, int64_t begin_ns, int64_t end_ns, uint32_t call,
                   uint32_t queue, uint32_t number);
void add_queue_wait(struct thread *thread, uint32_t queue, uint32_t number, uint32_t awaited_queue,
                    uint32_t awaited_number);

void add_work_spans(struct thread *thread, uint32_t queue, uint32_t number, int64_t submitted_ns,
                    int64_t seen_ns, const struct ittg_work_span *spans, uint32_t count);

/* With `monotonic` the time is written as a GPU's sampler does, and not in CPU ticks. */
void add_counter_value(struct thread *thread, int64_t ns, bool monotonic, uint32_t name,
                       uint32_t unit, enum ittg_value_type type, const union ittg_number *value);

/* An edge of a span that is not on its thread's stack. */
struct edge {
    enum ittg_pairing pairing;
    enum ittg_edge_kind kind;
    uint64_t key;
    uint64_t level;
    const char *name; /* Only add_edge reads this, to find the id for add_named_edge. */
    int64_t given_ns; /* Zero if the program gave no time of its own. */
    uint16_t pauses;
};

void add_named_edge(struct thread *thread, int64_t ns, struct edge edge, uint32_t name);

/* `id` counts only for a subject that has a key. */
void add_argument(struct thread *thread, int64_t ns, enum ittg_subject_kind subject, uint64_t id,
                  uint32_t name, const char *text);

/* With no subject, the id is created or destroyed. */
void give_id(struct thread *thread, int64_t ns, enum ittg_subject_kind subject, uint64_t id);

/* Relates the thread's newest open span to whatever has that id. */
void add_relation(struct thread *thread, int64_t ns, uint32_t name, uint64_t to_id);

/* ---- What an observer records. Ids count from 1, in the order of their definitions. ---- */

void add_sampled_thread(struct process *observer, uint32_t id, uint32_t pid, uint32_t tid,
                        const char *text);
void add_place(struct process *observer, uint32_t id, uint32_t function, uint32_t line);
void add_place_of(struct process *observer, uint32_t id, uint32_t function,
                  enum ittg_function_origin origin);

/* The innermost place comes first. */
void add_stack(struct thread *stream, uint32_t sampled_thread, int64_t ns, uint32_t weight_ns,
               const uint32_t *places, uint32_t count);

void add_thread_state(struct thread *stream, uint32_t sampled_thread, int64_t begin_ns,
                      int64_t end_ns, enum ittg_thread_state state);

/* Its times are after ORIGIN_NS, like all others here. `relocked` is a condition's lock, or zero.
 */
void add_wait(struct thread *stream, struct ittg_wait_record wait, uint64_t relocked);
void add_wake(struct thread *stream, uint32_t sampled_thread, int64_t ns, uint64_t object,
              uint32_t flags);
void define_stack(struct process *observer, uint32_t id, const uint32_t *places, uint32_t count);

/* A negative `queued_ns` is unknown. */
void add_thread_totals(struct thread *stream, uint32_t sampled_thread, int64_t ns,
                       int64_t running_ns, int64_t queued_ns);

void define_experiment(struct process *process, struct ittg_experiment_record experiment,
                       const char *point, const char *target);
void define_delays(struct process *process, int64_t begin_ns, int64_t end_ns);

#endif
