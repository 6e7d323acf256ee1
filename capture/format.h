/*
 * The capture file, version 2. docs/format.md gives the reasons and the rules for readers.
 *
 * A file is a header block followed by chunks, each a whole number of blocks. A chunk belongs to
 * one thread of one writer, and holds a stream of 32-bit words that ends at the first zero word.
 * Everything is little-endian and of fixed width, with no implied padding, so that 32-bit and
 * 64-bit processes share a file.
 */
#ifndef ITTG_CAPTURE_FORMAT_H
#define ITTG_CAPTURE_FORMAT_H

#include "util/atomic.h"

#include <stddef.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "captures are little-endian");

#define ITTG_FILE_MAGIC "\x89ITTCAP\n"
#define ITTG_FORMAT_VERSION 2u
#define ITTG_BLOCK_SIZE 4096u
#define ITTG_MAX_CHUNK_SIZE (1u << 20)
#define ITTG_CHUNK_MAGIC 0x4b4e4843u /* "CHNK" */

/* Ids of names, tracks and clocks count from 1 within a writer, and stay at or below this. */
#define ITTG_MAX_ID (1u << 20)

/* ---- The header block ---- */

enum ittg_file_flags {
    ITTG_FILE_SUPERVISED = 1 << 0, /* Made by `itt-trace record`, which fills in exit_kind. */
};

enum ittg_stop_reason {
    ITTG_STOP_NONE,
    ITTG_STOP_SIZE_LIMIT, /* The file reached size_limit. */
    ITTG_STOP_ERROR,      /* stop_errno says which. */
};

enum ittg_exit_kind {
    ITTG_EXIT_UNKNOWN,     /* Still running, not supervised, or the supervisor was killed. */
    ITTG_EXIT_STATUS,      /* exit_code is the program's status. */
    ITTG_EXIT_SIGNAL,      /* exit_code is the signal that ended it. */
    ITTG_EXIT_NOT_STARTED, /* exit_code is the errno of the failed exec. */
};

/* The control word once recording has ended on request. It never changes again. */
#define ITTG_CONTROL_FINISHED UINT32_MAX

/* Byte-range locks (F_OFD_SETLK): a write lock while deciding what to do with the file, and a read
 * lock for as long as a process may write to it. */
#define ITTG_OPEN_LOCK_BYTE 0
#define ITTG_LIVE_BYTE 1

#define ITTG_LOSS_COUNTERS 16
#define ITTG_RECENT_WRITERS 256
#define ITTG_DEADLINE_SLOTS 8

struct ittg_file_header {
    /* Written once, when the file is made. */
    _Alignas(8) char magic[8];
    uint32_t version;
    uint32_t flags;
    uint64_t run_id;
    uint64_t created_ns; /* CLOCK_MONOTONIC */
    uint64_t size_limit;
    uint64_t duration_ns; /* How long to record from the first moment that is recorded; or zero. */
    uint32_t session_id;
    uint32_t ring_slot_size; /* Zero unless the file is a ring, whose size is size_limit. */
    uint64_t checksum;       /* Of the bytes above, with seed 0. */

    /* Shared by all writers, and changed only with atomic operations. */
    uint64_t claimed;           /* The end of the space handed out to writers. */
    ittg_aligned_u64 allocated; /* The file has been at least this long: a shorter one was cut. */
    uint64_t chunks;            /* Chunks published so far, counted after publication. */
    uint64_t frames;            /* Frames ended so far, for a summary that reads no chunk. */
    uint32_t writers;           /* The last writer number handed out. */
    uint32_t control;           /* Counts pauses and resumptions, so it is odd while paused. */
    uint32_t stop_reason;
    uint32_t stop_errno;
    uint32_t exit_kind;
    uint32_t exit_code;
    uint64_t ring_hand; /* Slots that a ring's writers have looked at. */

    /* On CLOCK_MONOTONIC, and zero for none. */
    uint64_t paused_ns; /* When `control` last changed, each way. */
    uint64_t resumed_ns;
    uint64_t resume_at_ns; /* When it is next due to resume, and when to finish. */
    uint64_t finish_at_ns;
    uint64_t hitch_end_ns; /* The last long frame, whose aftermath a ring keeps. */
    uint64_t hitch_length_ns;
    uint64_t frames_due_ns[ITTG_DEADLINE_SLOTS]; /* See runtime/frame_deadline.h. */
    uint64_t observed_until_ns; /* When `itt-trace record` stopped its samplers, if it had any. */
    uint64_t stop_asked_ns;     /* When `record` was first told to end the program, as by Ctrl-C. */
    uint32_t program_pid;       /* The process that exit_kind tells of; or zero. */
    uint32_t lacks_processes;   /* Not zero if one told `record` that it could not write here. */
    uint32_t frames_due_from[ITTG_DEADLINE_SLOTS]; /* The pid that last took each slot. */
    uint8_t reserved1[728];

    /* Their sum is the number of events dropped. A cache line each, so threads do not contend. */
    struct {
        uint64_t events;
        uint64_t reserved[7];
    } lost[ITTG_LOSS_COUNTERS];

    /* Process identities by writer number, wrapping: how a process finds its file after exec. */
    uint64_t recent_writers[ITTG_RECENT_WRITERS];
};

/* ---- A ring ----
 *
 * After the header comes a table with an entry for each slot, and then the slots, each of which
 * holds one chunk or none. Only writers use the table.
 */

#define ITTG_RING_ENTRY_SIZE 48u

static inline uint64_t ittg_ring_slot_count(const struct ittg_file_header *header)
{
    uint64_t reserved = 2 * ITTG_BLOCK_SIZE; /* The header, and the table's last part block. */
    uint64_t each = (uint64_t)header->ring_slot_size + ITTG_RING_ENTRY_SIZE;
    return header->size_limit > reserved ? (header->size_limit - reserved) / each : 0;
}

/* Where the first chunk may be, in a ring or a plain file. */
static inline uint64_t ittg_first_chunk_offset(const struct ittg_file_header *header)
{
    uint64_t table =
        header->ring_slot_size ? ittg_ring_slot_count(header) * ITTG_RING_ENTRY_SIZE : 0;
    return ITTG_BLOCK_SIZE + (table + ITTG_BLOCK_SIZE - 1) / ITTG_BLOCK_SIZE * ITTG_BLOCK_SIZE;
}

/* The slots that a ring's hand has not yet reached are a hole in its file. */
static inline uint64_t ittg_used_size(const struct ittg_file_header *header, uint64_t file_size)
{
    uint64_t reached = ittg_first_chunk_offset(header) + header->ring_hand * header->ring_slot_size;
    return header->ring_slot_size && reached < file_size ? reached : file_size;
}

/* ---- Chunks ---- */

enum ittg_chunk_state {
    ITTG_CHUNK_OWNED,  /* Its thread may still add to it, or died. */
    ITTG_CHUNK_SEALED, /* Finished: `used` and `words_checksum` hold. */
};

/* The thread numbers of a writer's streams of definitions. In a ring, the second is overwritten
 * along with events of the same age. It holds clock pairs, signs of life, and the names of young
 * threads. */
#define ITTG_DEFINITIONS_THREAD 0u
#define ITTG_CLOCKS_THREAD UINT32_MAX

static inline int ittg_thread_holds_definitions(uint32_t thread)
{
    return thread == ITTG_DEFINITIONS_THREAD || thread == ITTG_CLOCKS_THREAD;
}

#define ITTG_MAX_LISTED_SPANS 128u

struct ittg_open_span {
    uint64_t begin_ticks;
    uint32_t name;
    uint32_t cut; /* 1 if a pause hid its begin or a part of it. */
};

/* Followed by `listed` open spans, outermost first, and then by the words. */
struct ittg_chunk_header {
    _Alignas(8) uint32_t magic; /* Stored last. A block that starts with zero is unused. */
    uint32_t size;              /* Bytes, this header included. */
    uint32_t writer;            /* From 1. A process is a new writer after fork and after exec. */
    uint32_t thread;            /* From 1 within the writer, or ITTG_DEFINITIONS_THREAD. */
    uint32_t pid;
    uint32_t tid;
    uint32_t sequence;   /* From 0 within the thread. */
    uint32_t generation; /* The ring's lap when the chunk was opened; zero in a plain file. */
    uint64_t base_ticks; /* What the first delta counts from; with base_ns, a CPU clock pair. */
    uint64_t base_ns;
    uint32_t depth;           /* Spans open on the thread at base_ticks. */
    uint32_t listed;          /* min(depth, ITTG_MAX_LISTED_SPANS) */
    uint64_t header_checksum; /* See ittg_chunk_header_checksum. */

    uint32_t state;          /* Stored after the two fields below. */
    uint32_t used;           /* Bytes of words. */
    uint64_t words_checksum; /* Of those bytes, with header_checksum as the seed. */
};

/* ---- Words ---- */

/* The low two bits of an event's first word, which is stored last. Deltas are CPU ticks since the
 * thread's previous begin, end or TICKS record, or since the chunk's base. */
enum ittg_tag {
    ITTG_TAG_RECORD,      /* bits 2-9 the kind, bits 10-31 the number of words that follow */
    ITTG_TAG_END,         /* bits 2-31 the delta; ends the thread's newest span */
    ITTG_TAG_SHORT_BEGIN, /* bits 2-15 the name, bits 16-31 the delta */
    ITTG_TAG_BEGIN,       /* bits 2-31 the delta; the next word is the name */
};

#define ITTG_TAG_BITS 2
#define ITTG_DELTA_BITS 30
#define ITTG_SHORT_NAME_BITS 14
#define ITTG_SHORT_DELTA_BITS 16
#define ITTG_KIND_BITS 8

static inline uint32_t ittg_end_word(uint32_t delta)
{
    return ITTG_TAG_END | delta << ITTG_TAG_BITS;
}

static inline uint32_t ittg_short_begin_word(uint32_t name, uint32_t delta)
{
    return ITTG_TAG_SHORT_BEGIN + ((name + (delta << ITTG_SHORT_NAME_BITS)) << ITTG_TAG_BITS);
}

static inline uint32_t ittg_begin_word(uint32_t delta)
{
    return ITTG_TAG_BEGIN | delta << ITTG_TAG_BITS;
}

static inline uint32_t ittg_record_word(uint32_t kind, uint32_t payload_words)
{
    return ITTG_TAG_RECORD | kind << ITTG_TAG_BITS |
           payload_words << (ITTG_TAG_BITS + ITTG_KIND_BITS);
}

/* ---- Records ----
 *
 * A payload is the struct of its kind, then any text or array that its comment names. It is only
 * 4-byte aligned: copy it out. A text ends with a zero byte and need not be valid UTF-8. Readers
 * skip the kinds, enum values and flags that they do not know.
 */

enum ittg_record_kind {
    /* In the stream of definitions. */
    ITTG_RECORD_PROCESS = 1,
    ITTG_RECORD_PROCESS_END = 2,
    ITTG_RECORD_THREAD_NAME = 4,
    ITTG_RECORD_TRACK = 5,
    ITTG_RECORD_CLOCK_PAIR = 7,
    ITTG_RECORD_CODE = 9, /* May also be in a thread's stream. */
    ITTG_RECORD_NAME = 10,
    ITTG_RECORD_CLOCK = 11,
    /* Only two texts: a sentence for the user on what was left out and why, and an item. Notes
     * that share a sentence and have items are shown as one list. */
    ITTG_RECORD_NOTE = 12,
    ITTG_RECORD_SYMBOL = 17,
    ITTG_RECORD_PLACE = 18,
    ITTG_RECORD_SAMPLED_THREAD = 19,
    ITTG_RECORD_STACK = 20,
    ITTG_RECORD_SAMPLING = 21,
    ITTG_RECORD_OBSERVER = 24, /* No payload: the writer is a command of ours, not the program. */
    ITTG_RECORD_ALIVE = 28,
    ITTG_RECORD_INTERRUPTED = 29, /* No payload: the process exits from a handler of a signal. */
    ITTG_RECORD_SOURCE_FRAME = 80,
    ITTG_RECORD_GENERATED_PLACE = 81,
    ITTG_RECORD_MODULE_FAULT = 82,
    ITTG_RECORD_OWN_THREAD = 83,
    ITTG_RECORD_EXPERIMENT = 96,
    ITTG_RECORD_TARGET = 97,
    ITTG_RECORD_DELAYS = 98,
    ITTG_RECORD_ADVICE = 99, /* Only a text: what limited the experiments, and what to try. */

    /* In a thread's stream. */
    ITTG_RECORD_TICKS = 32,
    ITTG_RECORD_INSTANT = 33,
    ITTG_RECORD_FRAME_EDGE = 34,
    ITTG_RECORD_WHOLE_FRAME = 35,
    ITTG_RECORD_SUBMIT = 36,
    ITTG_RECORD_WORK = 37,
    ITTG_RECORD_COMMAND_COUNTS = 38,
    ITTG_RECORD_PAUSED = 39,
    ITTG_RECORD_RESUMED = 40,
    ITTG_RECORD_COUNTER = 41,
    ITTG_RECORD_EDGE = 42,
    ITTG_RECORD_ARGUMENT = 43,
    ITTG_RECORD_IDENTITY = 44,
    ITTG_RECORD_LINK = 45,
    ITTG_RECORD_GPU_WAIT = 46,
    ITTG_RECORD_QUEUE_WAIT = 47,
    ITTG_RECORD_COMPILE = 48,
    ITTG_RECORD_RENAME = 49,
    ITTG_RECORD_DRAWS = 50,
    ITTG_RECORD_STAMP_COST = 51,
    ITTG_RECORD_SUBMIT_TARGET = 57,
    ITTG_RECORD_PRESENTATION = 58,
    ITTG_RECORD_SAMPLE = 64,
    ITTG_RECORD_THREAD_STATE = 65,
    ITTG_RECORD_WAIT = 66,
    ITTG_RECORD_WAKE = 67,
    ITTG_RECORD_THREAD_TOTALS = 68,
    ITTG_RECORD_GLIMPSE = 72,
    ITTG_RECORD_THREAD_TIMES = 88,

    /* Only version 1 wrote these. analysis/load/format1.c turns them into today's. */
    ITTG_RECORD_FORMAT1_NAME = 3,
    ITTG_RECORD_FORMAT1_CLOCK = 6,
    ITTG_RECORD_FORMAT1_NOTE = 8,
};

/* Then a text: the program's name; and perhaps a uint32_t: the inode of its pid namespace, in which
 * all of the writer's pids and tids hold. A writer's first record. */
struct ittg_process_record {
    uint64_t identity; /* The same before and after an exec; different for any other process. */
    uint32_t pid;
    uint32_t parent_pid;
};

/* The process is exiting in good order. Late destructors may still record after it. */
struct ittg_process_end_record {
    uint64_t ticks;
};

/* A process still lived, while a frame was long overdue. In a ring, a writer that tells this of
 * itself adds a struct ittg_awaited_frame for each series, since its last edge may be gone. */
struct ittg_alive_record {
    uint64_t ns;            /* CLOCK_MONOTONIC */
    uint32_t pid;           /* Zero for the writer's own. */
    uint32_t pid_namespace; /* Zero if it is the writer's. */
};

struct ittg_awaited_frame {
    uint64_t since_ns; /* The time of the series' last edge. */
    uint32_t series;
    uint32_t tid; /* The thread that made that edge. */
};

/* What a name stands for. analysis/category.c has a row for each. */
enum ittg_category {
    ITTG_CATEGORY_NONE = 0,   /* Never written. Readers give it to the names that they skip. */
    ITTG_CATEGORY_TASK = 1,   /* Its domain is the ITT domain. */
    ITTG_CATEGORY_API = 2,    /* Its domain is the API, and its number the API's level. */
    ITTG_CATEGORY_MARKER = 3, /* Its domain is the ITT domain. */
    ITTG_CATEGORY_SERIES = 4, /* A series of frames. Its domain and number are as for an API. */
    ITTG_CATEGORY_REGION = 5,
    ITTG_CATEGORY_EVENT = 6,
    ITTG_CATEGORY_SYNC = 7, /* A lock or the like, waited for in EDGEs. Its domain is its type. */
    ITTG_CATEGORY_COUNTER = 8,
    ITTG_CATEGORY_UNIT = 9,   /* Its domain is a counter's unit, and its text the description. */
    ITTG_CATEGORY_TRACK = 10, /* Of the program's making. Its domain is its group. */
    ITTG_CATEGORY_GROUP = 11, /* Of tasks. */
    ITTG_CATEGORY_ARGUMENT = 12,
    ITTG_CATEGORY_RELATION = 13,
    ITTG_CATEGORY_CODE_OWNER = 14, /* Its number is a writer whose generated code this one has. */

    /* Its domain is the path of its module, its number its address in that file, and its text the
     * file's build id. With no address, the text is what to show if it has no symbol.
     * Calls are begins and ends in a stream that holds nothing else, so a thread
     * that has tasks too has two streams. */
    ITTG_CATEGORY_FUNCTION = 15,

    ITTG_CATEGORY_GPU_SUBMIT = 16,
    ITTG_CATEGORY_GPU_COMMAND_BUFFER = 17,
    ITTG_CATEGORY_GPU_LABEL = 18,
    ITTG_CATEGORY_GPU_PASS = 19,
    ITTG_CATEGORY_GPU_DRAW = 20,
    ITTG_CATEGORY_GPU_DISPATCH = 21,

    /* What a WAIT was on, as people know it: a file's path, a lock's symbol, a system call. */
    ITTG_CATEGORY_WAIT_OBJECT = 22,

    /* A pipeline, a GL program or a shader. Its number is a hash of its code, and its domain lists
     * its shaders. */
    ITTG_CATEGORY_PIPELINE = 23,
    ITTG_CATEGORY_COUNT,
};

/* What an API call means for a frame, so that readers need not know any API's function names. */
enum ittg_role {
    ITTG_ROLE_NONE,
    ITTG_ROLE_SUBMIT,
    ITTG_ROLE_PRESENT, /* Presents, and waits for a present. */
    ITTG_ROLE_ACQUIRE,
    ITTG_ROLE_GPU_WAIT,
    ITTG_ROLE_COUNT,
};

/* An API may be built on one of a lower level, as GL is on Vulkan under zink. Both then report the
 * same frames and draws, and readers prefer the higher, which the program itself calls. */
enum ittg_api_level {
    ITTG_API_LEVEL_NONE,     /* The program's own marks. */
    ITTG_API_LEVEL_EXPLICIT, /* Vulkan */
    ITTG_API_LEVEL_MANAGED,  /* GL */
};

enum ittg_name_flags {
    /* Any category: it stands for all the names that came after the writer's limit. */
    ITTG_NAME_OVERFLOW = 1 << 0,

    /* A GPU wait: it waits for all the work so far, and not for what a fence or query selects. */
    ITTG_NAME_WAITS_FOR_ALL_WORK = 1 << 1,

    /* A series: each frame ends as a present returns. */
    ITTG_NAME_PRESENTED = 1 << 2,

    /* A series: the program marks both ends of each frame, so time may lie between frames. */
    ITTG_NAME_BOTH_ENDS_MARKED = 1 << 3,

    /* A counter: it covers the work of all programs on a GPU. */
    ITTG_NAME_WHOLE_DEVICE = 1 << 4,

    /* A unit: each value is an amount within its interval, and not a level. */
    ITTG_NAME_AMOUNT = 1 << 5,

    /* A marker or a task: the program put it there for causal experiments to judge by. */
    ITTG_NAME_PROGRESS_POINT = 1 << 6,

    /* A call: it changes memory that the GPU may be using, and then blocks until that is done. */
    ITTG_NAME_MAY_STALL = 1 << 7,

    /* A submission on the GPU: it is the work of an overlay, and not of the program. */
    ITTG_NAME_OF_OVERLAY = 1 << 8,

    /* A counter: a GPU's clock rate. Its number is the highest allowed, or zero if not known. */
    ITTG_NAME_GPU_CLOCK_RATE = 1 << 9,

    /* A pass: its name only describes its target, so readers number those of a frame in order. */
    ITTG_NAME_NUMBERED_BY_ORDER = 1 << 10,

    /* Such a pass: it only goes on with the queue's last, which the end of a submission cut. */
    ITTG_NAME_RESUMES_PASS = 1 << 11,

    /* A function with no address: it is the code that no function of its module covers. */
    ITTG_NAME_REST_OF_MODULE = 1 << 12,

    ITTG_NAME_KNOWN_FLAGS = (1 << 13) - 1,
};

/* All that readers may conclude from a name. Its texts are only for people, and for telling one
 * name from another. */
struct ittg_name_facts {
    uint16_t category;
    uint16_t role;
    uint32_t flags;
    uint64_t number; /* Zero unless its category says otherwise. */
};

/* Then two texts: the domain and the name. */
struct ittg_name_record {
    struct ittg_name_facts facts;
    uint32_t id;
    uint32_t reserved;
};

enum ittg_thread_name_source {
    ITTG_THREAD_NAMED_BY_SYSTEM,
    ITTG_THREAD_NAMED_BY_PROGRAM, /* Outranks the system's name. Within a rank the last wins. */
};

/* Then a text. */
struct ittg_thread_name_record {
    uint32_t thread; /* Zero for a name given before recording began: the first with this tid. */
    uint32_t tid;
    uint32_t source;
};

enum ittg_queue_kind {
    ITTG_QUEUE_EXPLICIT = 1, /* Its work starts no sooner than the call that submits it. */
    ITTG_QUEUE_CONTEXT = 2, /* A GL context, whose driver may start on the work before that call. */
};

/* Then a text: its name. A second record with the same id renames the track. */
struct ittg_track_record {
    uint32_t id;
    uint32_t kind;       /* An enum ittg_queue_kind. */
    uint32_t clock;      /* Of the spans in its WORK records; zero if it has none. */
    uint32_t valid_bits; /* Their ticks wrap at this many bits. */
};

/* The clock of all fields named *_ticks, unless a comment says otherwise. It is never defined by
 * a record, and is known only from its pairs. */
#define ITTG_CPU_CLOCK 0u

enum ittg_clock_flags {
    ITTG_CLOCK_OF_SOFTWARE_DEVICE = 1 << 0, /* The "GPU" is a driver that draws on the CPU. */
};

/* Then a text: the device's name. */
struct ittg_clock_record {
    double ns_per_tick; /* Nominal. */
    uint32_t id;
    uint32_t valid_bits; /* The ticks of its pairs wrap at this many bits. */
    uint32_t flags;
    uint32_t reserved;
};

/* One moment on two clocks. */
struct ittg_clock_pair_record {
    uint64_t ticks; /* Of `clock`. */
    uint64_t ns;    /* CLOCK_MONOTONIC */
    uint32_t clock;
    uint32_t deviation_ns;
};

/* Sets what the next delta counts from. It may step back a little, when a thread changes core. */
struct ittg_ticks_record {
    uint64_t ticks;
};

/* The thread's events from this time on are left out. */
struct ittg_paused_record {
    uint64_t ns; /* CLOCK_MONOTONIC */
};

/* Then min(depth, ITTG_MAX_LISTED_SPANS) of struct ittg_open_span, as in a chunk's header. Spans
 * that were open before and are not among them ended during the pause. */
struct ittg_resumed_record {
    uint64_t ns; /* CLOCK_MONOTONIC. Spans that began during the pause show from here. */
    uint32_t depth;
    uint32_t reserved;
};

enum ittg_scope {
    ITTG_SCOPE_THREAD,
    ITTG_SCOPE_PROCESS,
    ITTG_SCOPE_GLOBAL,
    ITTG_SCOPE_TASK,
};

struct ittg_instant_record {
    uint64_t ticks;
    uint32_t name;
    uint32_t scope;
};

enum ittg_frame_edge {
    ITTG_FRAME_BEGIN, /* Also ends an open frame that has the same key. */
    ITTG_FRAME_END,   /* Ignored unless a frame with the same key is open. */
    ITTG_FRAME_NEXT,  /* A present: ends a frame and begins the next, which may never end. */
    ITTG_FRAME_BEGIN_REPEATED, /* Repeats a begin that a ring may have overwritten. It ends nothing.
                                */

    /* These two begin and end nothing. They say whether a frame that never ends keeps anyone
     * waiting. A present also shows that the window is open. */
    ITTG_FRAME_WINDOW_CLOSED,
    ITTG_FRAME_WINDOW_REOPENED,
};

struct ittg_frame_key {
    uint64_t parts[3];
};

/* Then a struct ittg_frame_key, unless it is all zero. Any thread of the writer may end a frame. */
struct ittg_frame_edge_record {
    uint64_t ticks;
    uint32_t series; /* A name. */
    uint16_t edge;
    uint16_t pauses; /* So far in the run, wrapping. Edges with a pause between make no frame. */
};

enum ittg_present_mode {
    ITTG_PRESENT_UNKNOWN,
    ITTG_PRESENT_IMMEDIATE, /* Neither of these two waits for a refresh. */
    ITTG_PRESENT_MAILBOX,
    ITTG_PRESENT_FIFO,
    ITTG_PRESENT_FIFO_RELAXED, /* A late frame is shown at once. */
};

/* How the present that the thread's newest FRAME_EDGE stands for is to be shown. Each present has
 * its own, so that no pause or ring can hide a change. */
struct ittg_presentation_record {
    uint32_t refresh_ns; /* Zero if the API does not tell. */
    uint16_t mode;
    uint16_t interval; /* The refreshes that each frame is shown for; zero with vsync off. */
};

/* A frame reported after the fact, on CLOCK_MONOTONIC. */
struct ittg_whole_frame_record {
    uint64_t begin_ns;
    uint64_t end_ns;
    uint32_t series;
    uint32_t pauses; /* So far in the run, when it was reported. */
};

/* Over any run, a thread writes at most one such record in this time. */
#define ITTG_THREAD_TIMES_PERIOD_NS 1000000

#define ITTG_QUEUED_UNKNOWN UINT64_MAX

/* The kernel's totals for the thread, at a frame's edge. */
struct ittg_thread_times_record {
    uint64_t ticks;
    uint64_t running_ns;
    uint64_t queued_ns; /* Able to run, but waiting for a core; or ITTG_QUEUED_UNKNOWN. */
};

/* The thread's newest open span hands work to a queue. It has one for each part of the work that
 * may have to wait by itself. */
struct ittg_submit_record {
    uint32_t track;
    uint32_t number; /* From 1 within the track. */
};

/* The submission draws to this window. It follows SUBMIT, within the same span, and is needed only
 * where there are several. */
struct ittg_submit_target_record {
    uint32_t series; /* A name. */
};

/* What the call's submissions hold. It follows SUBMIT, within the same span. */
struct ittg_command_counts_record {
    uint32_t draws;
    uint32_t dispatches;
};

/* The CPU time that our own stamps have taken since the queue's last such record. It follows
 * COMMAND_COUNTS, within the same span. */
struct ittg_stamp_cost_record {
    uint64_t ticks;
};

enum ittg_compile_flags {
    ITTG_COMPILE_AT_FIRST_USE = 1 << 0, /* The span is its first draw or dispatch. */
};

/* A shader or a pipeline. It is followed, at the end of its record, by the two texts of a name of
 * ITTG_CATEGORY_PIPELINE. A game may make so many that their names would fill a ring's share. */
struct ittg_code_identity {
    uint64_t hash;
    uint32_t object; /* From 1 within the writer. */
    uint32_t reserved;
};

/* The thread's newest open span compiles it, or waits for that. A span that has several such
 * records shares its time evenly. Then `part_count` of uint32_t: the objects that this one is made
 * of, whose numbers are lower. */
struct ittg_compile_record {
    struct ittg_code_identity code;
    uint32_t flags;
    uint32_t part_count;
};

/* The program has labelled it after its COMPILE. The last name holds for all its records. */
struct ittg_rename_record {
    struct ittg_code_identity code;
    uint64_t ticks;
};

/*
 * The thread has waited until a submission was finished, or has found that it was. A wait for
 * several queues has a record for each. With no times, the wait is the thread's newest open span.
 * With times, it is a run of polls with next to nothing between them.
 *
 * Track zero says that no submission held the call up. Its number is then zero, or this:
 */
#define ITTG_GPU_WAIT_FOR_DISPLAY 1u

struct ittg_gpu_wait_record {
    uint64_t begin_ticks;
    uint64_t end_ticks;
    uint32_t track; /* Both as in the submission's SUBMIT record. */
    uint32_t number;
    uint32_t call; /* A name: the call that polled. Zero for a span. */
    uint32_t reserved;
};

/* A submission does not start until one on another queue is finished. Any thread may write it. */
struct ittg_queue_wait_record {
    uint32_t track;
    uint32_t number;
    uint32_t awaited_track;
    uint32_t awaited_number;
};

/* What the time at which a GL stamp was issued says about the work since the stamp before it. */
enum ittg_stamp_kind {
    ITTG_STAMP_UNKNOWN,
    ITTG_STAMP_ISSUED,        /* The driver may hand the stamp to the GPU at any time from then. */
    ITTG_STAMP_FLUSHED,       /* It did so then. */
    ITTG_STAMP_HELD,          /* It did so then, and the work began no sooner. */
    ITTG_STAMP_AFTER_NOTHING, /* There was no work. */
    ITTG_STAMP_KINDS,
};

/* An issue has a stamp's kind in its low bits. Above those is its time, in units of CPU ticks since
 * the `submitted_ticks` of its WORK record. */
#define ITTG_ISSUE_KIND_BITS 3
#define ITTG_ISSUE_UNIT_TICKS 256u

static inline uint32_t ittg_issue_of(enum ittg_stamp_kind kind, uint64_t ticks)
{
    uint64_t units = ticks / ITTG_ISSUE_UNIT_TICKS;
    return units >> (32 - ITTG_ISSUE_KIND_BITS) ? 0
                                                : (uint32_t)units << ITTG_ISSUE_KIND_BITS | kind;
}

struct ittg_work_span {
    uint64_t begin_ticks; /* Both on the track's clock. */
    uint64_t end_ticks;
    uint32_t name;  /* Zero if it is no span, and is there only for its issue. */
    uint32_t issue; /* Of the stamp at its end; or zero. */
};

/*
 * Then an array of struct ittg_work_span: those that ended in one submission, in the order of
 * their ends. A label may have begun in an earlier submission. One submission may take several
 * records, in any thread of the writer. Its ITTG_CATEGORY_GPU_SUBMIT span lies between the two
 * CPU times, which is how a clock with no pairs is placed.
 */
struct ittg_work_record {
    uint64_t submitted_ticks; /* Just before the driver was handed the first of the work. */
    uint64_t seen_ticks;      /* Just after the work was found finished. */
    uint32_t track;
    uint32_t number;
};

enum ittg_draw_unit {
    ITTG_DRAW_UNCOUNTED, /* As when the GPU reads the counts from a buffer. */
    ITTG_DRAW_VERTICES,
    ITTG_DRAW_INDICES,
    ITTG_DRAW_GROUPS, /* Of a dispatch or of mesh tasks. */
    ITTG_DRAW_RAYS,
    ITTG_DRAW_UNITS,
};

/* What is known of a draw or a dispatch, beside its span. */
struct ittg_draw_facts {
    uint32_t pipeline; /* A name, or zero. */
    uint32_t call;     /* A name. */
    uint32_t count;    /* Of the unit, in each instance. It stops at UINT32_MAX. */
    uint32_t instances;
    uint16_t unit;
    uint16_t span; /* Its place in the WORK record, from 0. */
};

/* Then an array of struct ittg_draw_facts. It follows the WORK record that has their spans. */
struct ittg_draws_record {
    uint32_t track; /* Both as in that record. */
    uint32_t number;
};

enum ittg_value_type {
    ITTG_VALUE_NONE,
    ITTG_VALUE_UNSIGNED,
    ITTG_VALUE_SIGNED,
    ITTG_VALUE_REAL,
    ITTG_VALUE_TEXT,
};

union ittg_number {
    uint64_t bits;
    int64_t integer;
    double real;
};

/* The counter's value from this time on. With ITTG_VALUE_NONE it is not known. */
struct ittg_counter_record {
    uint64_t time;
    uint64_t value; /* The bits of a union ittg_number. */
    uint32_t name;
    uint32_t unit; /* A name. */
    uint32_t type;
    uint32_t monotonic; /* 1 if `time` is on CLOCK_MONOTONIC; else it is CPU ticks. */
};

struct ittg_key {
    uint64_t parts[3];
};

enum ittg_edge_kind {
    ITTG_EDGE_BEGIN,
    ITTG_EDGE_END,
    ITTG_EDGE_POINT,   /* An instant. */
    ITTG_EDGE_CANCEL,  /* Ends a wait that did not get its object. */
    ITTG_EDGE_RELEASE, /* Of an object. It is linked to the waits that it lets end. */
};

/* Each has keys of its own, and a rule for a begin whose key is already open. */
enum ittg_pairing {
    ITTG_PAIRING_NESTED,     /* The key is a stack and a depth. The first stays unfinished. */
    ITTG_PAIRING_OVERLAPPED, /* The key is an id. The same. */
    ITTG_PAIRING_REGION,     /* The key is an id. The second is ignored. */
    ITTG_PAIRING_EVENT,      /* They nest, and one that never ends is an instant. */
    ITTG_PAIRING_WAIT,       /* The key is the object, for each thread by itself. As a region. */
};

/* An edge of a span that is not on its thread's stack. Then a struct ittg_key, less the parts at
 * its end that are zero. Any thread of the writer may end a span. */
struct ittg_edge_record {
    uint64_t ticks;
    uint64_t ns;    /* The time that the program gave it, on CLOCK_MONOTONIC; or zero. */
    uint32_t name;  /* Zero is allowed in an end that is not a wait's. */
    uint32_t track; /* A name; or zero, for beside the thread. */
    uint8_t kind;
    uint8_t pairing;
    uint16_t pauses; /* As in a frame's edge. */
    uint32_t scope;  /* If it is an instant. */
};

enum ittg_subject_kind {
    ITTG_SUBJECT_NOTHING,
    ITTG_SUBJECT_PROCESS,
    ITTG_SUBJECT_THREAD,
    ITTG_SUBJECT_SPAN,    /* The thread's newest open one; or the thread, if it has none. */
    ITTG_SUBJECT_INSTANT, /* The same for its newest instant. */
    ITTG_SUBJECT_ID,      /* These three have a key, and mean the last thing that was given it. */
    ITTG_SUBJECT_NESTED,
    ITTG_SUBJECT_EVENT,
};

static inline int ittg_subject_has_key(uint32_t kind)
{
    return kind >= ITTG_SUBJECT_ID;
}

/*
 * Says something about a subject. Then the subject's struct ittg_key if it has one, and then:
 *   ARGUMENT  a text or an array of union ittg_number, by `type`. `name` is the argument's.
 *   IDENTITY  a key: the id that the subject has from now on. With no subject, the id stands for
 *             the group `name`; or if that is zero, for nothing any more.
 *   LINK      a key: the id to which the subject has the relation `name`.
 */
struct ittg_metadata_record {
    uint64_t ticks;
    uint32_t name;
    uint16_t subject;
    uint16_t type;
};

enum ittg_code_action {
    ITTG_CODE_LOAD,   /* Also unloads the other methods whose code it overlaps. */
    ITTG_CODE_INLINE, /* A part of its parent's code. */
    ITTG_CODE_UPDATE, /* A load that keeps the method's names. */
    ITTG_CODE_LINES, /* Adds to the line table of the record that has the same ticks and address. */
    ITTG_CODE_UNLOAD,
    ITTG_CODE_UNLOAD_ALL,
};

struct ittg_code_line {
    uint32_t end; /* Where the line's code ends, from the start of the range. */
    uint32_t line;
};

/* Generated code. For the first three actions, then three texts: the method's name, its module and
 * its source file. For LINES, an array of struct ittg_code_line. */
struct ittg_code_record {
    uint64_t ticks;
    uint64_t address;
    uint32_t size;
    uint32_t compiler; /* Methods are numbered within it. */
    uint32_t method;
    uint32_t parent;
    uint32_t action;
    uint32_t reserved;
};

/* ---- Stack samples and symbols ----
 *
 * Only `itt-trace record` writes these, from its own process. docs/profiling.md describes them.
 */

/* Then two texts: what people call the function, and its source file, which may be empty. */
struct ittg_symbol_record {
    uint32_t function; /* A name. The symbol holds for the equal names of other writers too. */
    uint32_t line;     /* Zero if unknown. */
};

/* Whose code a function is. A cause is put down to the program's own where there is any. */
enum ittg_function_origin {
    ITTG_FUNCTION_OF_PROGRAM, /* Or not known. */
    ITTG_FUNCTION_OF_LIBRARY, /* One of the system's, such as SDL or a graphics driver. */
    ITTG_FUNCTION_OF_RUNTIME, /* Start-up code, a language's standard library, Wine's, or ours. */
};

/* An instruction that was on a sampled stack. Then a text: its source file, which may be empty. */
struct ittg_place_record {
    uint64_t address;  /* In the process, if `function` is zero. */
    uint32_t id;       /* From 1, in the order of the records. */
    uint32_t function; /* A name; zero for code that is in no file, such as a JIT compiler's. */
    uint32_t line;
    uint32_t origin;
};

/* Then a text: its source file, which may be empty. Places with this function and address, in any
 * writer, stand for these frames: a function and the calls that are inlined into it. Level zero is
 * the outermost, and replaces what earlier records said. */
struct ittg_source_frame_record {
    uint64_t address;
    uint32_t place_function; /* Both are names. */
    uint32_t function;
    uint32_t line;
    uint16_t origin;
    uint16_t level;
};

/* An address in a process's generated code is in this function from this time on, as its compiler's
 * perf map or jitdump says. Of two with one time, the later record holds. */
struct ittg_generated_place_record {
    uint64_t address;
    uint64_t ns; /* CLOCK_MONOTONIC */
    uint32_t pid;
    uint32_t pid_namespace; /* Zero if it is the writer's. */
    uint32_t function;      /* A name. */
    uint32_t origin;
};

/* What keeps a file from giving names. */
enum ittg_module_fault {
    ITTG_MODULE_SOUND,
    ITTG_MODULE_LOST, /* It was removed or changed before it could be read. */
    ITTG_MODULE_BROKEN,
    ITTG_MODULE_FOREIGN_DEBUG_FILE, /* The one that it names is broken, or of another build. */
    ITTG_MODULE_NEEDS_LLVM,
    ITTG_MODULE_STRIPPED, /* This is told only of a file that has instrumented functions. */
    ITTG_MODULE_FAULTS,
};

/* Then two texts: the file's path and its build id. The last record for those holds. */
struct ittg_module_fault_record {
    uint32_t fault;
};

/* Then two texts: the names of its process and its own. If its ids are not of the writer's pid
 * namespace, then a uint32_t: the inode of theirs. A later record with this id renames. */
struct ittg_sampled_thread_record {
    uint32_t id; /* From 1, in the order of the records. */
    uint32_t pid;
    uint32_t tid;
};

/* That sampled thread has turned out to be the recorder's. A reader drops what it has of it. */
struct ittg_own_thread_record {
    uint32_t thread;
};

#define ITTG_MAX_SAMPLE_DEPTH 256u

/* Then an array of uint32_t: the ids of the places on the stack, innermost first. */
struct ittg_sample_record {
    uint64_t ns; /* CLOCK_MONOTONIC */
    uint32_t thread;
    uint32_t weight_ns; /* The CPU time that it stands for. */
};

enum ittg_thread_state {
    ITTG_STATE_RUNNING,
    ITTG_STATE_PREEMPTED,
    ITTG_STATE_BLOCKED, /* Until it runs again, so with the wait for a core after its wake-up. */
    ITTG_STATE_COUNT,
};

/* On CLOCK_MONOTONIC. Both ends are given, so that a gap in the file is never taken for a state. */
struct ittg_thread_state_record {
    uint64_t begin_ns;
    uint64_t end_ns;
    uint32_t thread;
    uint32_t state;
};

/* The kernel's totals for a sampled thread. A program that records by itself also writes these,
 * and the SAMPLED_THREAD records for them, from one stream that holds nothing else. */
struct ittg_thread_totals_record {
    uint64_t ns; /* CLOCK_MONOTONIC */
    uint64_t running_ns;
    uint64_t queued_ns; /* Or ITTG_QUEUED_UNKNOWN. */
    uint32_t thread;
    uint32_t reserved;
};

enum ittg_sampling_flags {
    ITTG_SAMPLING_CAUSES = 1 << 0, /* --causes was on. */
    ITTG_SAMPLING_DENSE = 1 << 1,  /* --sample was given. */
};

/* What the command was asked to observe, so that no report advises an option that was used. */
struct ittg_sampling_record {
    uint32_t flags;
};

/* ---- Waits and wakes ----
 *
 * Only `itt-trace record` writes these. Times are on CLOCK_MONOTONIC, and a thread is the id of a
 * SAMPLED_THREAD. docs/causes.md describes them.
 */

/* Then an array of places, as in a sample. */
struct ittg_stack_record {
    uint32_t id; /* From 1, in the order of the records. */
};

/* analysis/wait_kind.c has a row for each. Readers take one that they do not know for UNKNOWN. */
enum ittg_wait_kind {
    ITTG_WAIT_UNKNOWN, /* Its name, if it has one, is that of the system call. */
    ITTG_WAIT_LOCK,    /* Its waker held the object until then. */
    ITTG_WAIT_CONDITION,
    ITTG_WAIT_SEMAPHORE,
    ITTG_WAIT_BARRIER,
    ITTG_WAIT_JOIN, /* For a thread or a process to end. */
    ITTG_WAIT_FUTEX,
    ITTG_WAIT_EVENT, /* An eventfd, or one of Wine's objects. */
    ITTG_WAIT_PIPE,
    ITTG_WAIT_SOCKET,
    ITTG_WAIT_SLEEP, /* Also a poll that timed out. */
    ITTG_WAIT_FILE_READ,
    ITTG_WAIT_FILE_WRITE,
    ITTG_WAIT_FILE_SYNC,
    ITTG_WAIT_FILE_OPEN,
    ITTG_WAIT_PAGE_FAULT, /* Its name is the mapped file's, if there is one. */
    ITTG_WAIT_SPIN,       /* The thread runs, but only until memory changes. */
    ITTG_WAIT_CLOCK_SPIN, /* The same, until a time. */
    ITTG_WAIT_GPU,
    ITTG_WAIT_DISPLAY,
    ITTG_WAIT_KINDS,
};

enum ittg_wait_flags {
    ITTG_WAIT_TIMED_OUT = 1 << 0, /* Or it failed: no wake ended it. */

    /* Its times are from samples or from the watcher. A wait without this flag overrides it. */
    ITTG_WAIT_ESTIMATED = 1 << 1,

    /* A wait or a wake: its object has this key in every process. Other keys are addresses. */
    ITTG_OBJECT_IS_SHARED = 1 << 2,

    ITTG_WAKE_ENDS_ALL = 1 << 3, /* It ends every wait for its object, as a broadcast does. */

    ITTG_WAIT_UNFINISHED = 1 << 4, /* It went on at its end. Only a glimpse has this. */

    /* Its thread does a software driver's drawing, so the wait that it ends was for the "GPU". */
    ITTG_WAKE_BY_RASTERISER = 1 << 5,

    ITTG_WAIT_STARTS_THREAD = 1 << 6, /* Its thread was being created, and did nothing before it. */
};

/* A time in which a thread could not go on. For a condition, then a uint64_t: the key of the lock
 * that it takes again before it returns. Records need not be in the order of time. */
struct ittg_wait_record {
    uint64_t begin_ns;
    uint64_t end_ns;
    uint64_t object; /* A key, or zero. Of several objects, the one that ended the wait. */
    uint32_t thread;
    uint32_t stack; /* Or zero. */
    uint32_t name;  /* Of the object; or zero. */
    uint16_t kind;
    uint16_t flags;
};

/* Where a thread was while a frame was long overdue. All threads of a process are looked at
 * together, and their waits have the same end. One that ran has no ITTG_WAIT_UNFINISHED. */
struct ittg_glimpse_record {
    struct ittg_wait_record wait;
    uint32_t holder; /* The tid that a lock names as its owner, or that a join is for; or zero. */
    uint32_t reserved;
};

/* The thread is about to do what may end a wait for the object. */
struct ittg_wake_record {
    uint64_t ns;
    uint64_t object;
    uint32_t thread;
    uint32_t flags;
};

/* ---- Causal experiments ----
 *
 * Only `itt-trace causal` writes these, among its definitions, so that a ring keeps them.
 * docs/causal.md describes the method.
 */

/* Most experiments are made at this speed-up, and readers rank targets by it where they can. */
#define ITTG_HEADLINE_PCT 50

enum ittg_recorded_point {
    ITTG_RECORDED_FRAMES,
    ITTG_RECORDED_THROUGHPUT,
    ITTG_RECORDED_LATENCY,
    ITTG_RECORDED_POINT_KINDS,
};

enum ittg_recorded_target {
    ITTG_RECORDED_TASK,
    ITTG_RECORDED_FUNCTION,
    ITTG_RECORDED_LINE,
    ITTG_RECORDED_TARGET_KINDS,
};

/* What a progress point saw in one stretch of time. */
struct ittg_visits {
    uint64_t count;
    uint64_t total_ns; /* Between visits, or spent by requests in flight; less the delays. */
};

/* How much a target ran while nothing was delayed. */
struct ittg_presence {
    uint64_t running_ns; /* On all threads together. */
    uint64_t elapsed_ns;
};

/* Two neighbouring stretches in random order, one of them with a virtual speed-up, as one progress
 * point saw them. Then two texts: the names of the point and of the target. */
struct ittg_experiment_record {
    uint64_t end_ns; /* CLOCK_MONOTONIC */
    struct ittg_visits plain;
    struct ittg_visits sped_up;
    struct ittg_presence presence; /* In the plain stretch. */
    uint16_t point_kind;
    uint16_t target_kind;
    uint32_t speedup_pct; /* From 1 to 100. */
};

/* Then a text: the target's name. Written after the last experiment. */
struct ittg_target_record {
    struct ittg_presence presence; /* In all the plain stretches, whatever their target. */
    uint32_t kind;
    uint32_t error_ppm; /* The standard error of that running time, if it was sampled. */
};

/* Threads were made to pause in this time, on CLOCK_MONOTONIC. */
struct ittg_delays_record {
    uint64_t begin_ns;
    uint64_t end_ns;
};

/* ---- Version 1 ---- */

/* Then the two texts of a name record. */
struct ittg_format1_name_record {
    uint32_t id;
    uint16_t category;
    uint16_t role;
};

/* Then the text of a clock record. */
struct ittg_format1_clock_record {
    double ns_per_tick;
    uint32_t id;
    uint32_t valid_bits;
};

#define ITTG_PIN_SIZE(type, bytes) _Static_assert(sizeof(struct type) == (bytes), #type " moved")
ITTG_PIN_SIZE(ittg_file_header, ITTG_BLOCK_SIZE);
ITTG_PIN_SIZE(ittg_chunk_header, 80);
ITTG_PIN_SIZE(ittg_open_span, 16);
ITTG_PIN_SIZE(ittg_process_record, 16);
ITTG_PIN_SIZE(ittg_process_end_record, 8);
ITTG_PIN_SIZE(ittg_name_record, 24);
ITTG_PIN_SIZE(ittg_thread_name_record, 12);
ITTG_PIN_SIZE(ittg_track_record, 16);
ITTG_PIN_SIZE(ittg_clock_record, 24);
ITTG_PIN_SIZE(ittg_clock_pair_record, 24);
ITTG_PIN_SIZE(ittg_ticks_record, 8);
ITTG_PIN_SIZE(ittg_paused_record, 8);
ITTG_PIN_SIZE(ittg_resumed_record, 16);
ITTG_PIN_SIZE(ittg_instant_record, 16);
ITTG_PIN_SIZE(ittg_frame_key, 24);
ITTG_PIN_SIZE(ittg_frame_edge_record, 16);
ITTG_PIN_SIZE(ittg_presentation_record, 8);
ITTG_PIN_SIZE(ittg_whole_frame_record, 24);
ITTG_PIN_SIZE(ittg_submit_record, 8);
ITTG_PIN_SIZE(ittg_submit_target_record, 4);
ITTG_PIN_SIZE(ittg_command_counts_record, 8);
ITTG_PIN_SIZE(ittg_stamp_cost_record, 8);
ITTG_PIN_SIZE(ittg_code_identity, 16);
ITTG_PIN_SIZE(ittg_compile_record, 24);
ITTG_PIN_SIZE(ittg_rename_record, 24);
ITTG_PIN_SIZE(ittg_draw_facts, 20);
ITTG_PIN_SIZE(ittg_draws_record, 8);
ITTG_PIN_SIZE(ittg_work_span, 24);
ITTG_PIN_SIZE(ittg_work_record, 24);
ITTG_PIN_SIZE(ittg_counter_record, 32);
ITTG_PIN_SIZE(ittg_edge_record, 32);
ITTG_PIN_SIZE(ittg_metadata_record, 16);
ITTG_PIN_SIZE(ittg_code_record, 40);
ITTG_PIN_SIZE(ittg_thread_times_record, 24);
ITTG_PIN_SIZE(ittg_symbol_record, 8);
ITTG_PIN_SIZE(ittg_place_record, 24);
ITTG_PIN_SIZE(ittg_source_frame_record, 24);
ITTG_PIN_SIZE(ittg_generated_place_record, 32);
ITTG_PIN_SIZE(ittg_module_fault_record, 4);
ITTG_PIN_SIZE(ittg_sampled_thread_record, 12);
ITTG_PIN_SIZE(ittg_own_thread_record, 4);
ITTG_PIN_SIZE(ittg_sample_record, 16);
ITTG_PIN_SIZE(ittg_thread_state_record, 24);
ITTG_PIN_SIZE(ittg_thread_totals_record, 32);
ITTG_PIN_SIZE(ittg_sampling_record, 4);
ITTG_PIN_SIZE(ittg_stack_record, 4);
ITTG_PIN_SIZE(ittg_wait_record, 40);
ITTG_PIN_SIZE(ittg_glimpse_record, 48);
ITTG_PIN_SIZE(ittg_alive_record, 16);
ITTG_PIN_SIZE(ittg_awaited_frame, 16);
ITTG_PIN_SIZE(ittg_wake_record, 24);
ITTG_PIN_SIZE(ittg_gpu_wait_record, 32);
ITTG_PIN_SIZE(ittg_queue_wait_record, 16);
ITTG_PIN_SIZE(ittg_experiment_record, 64);
ITTG_PIN_SIZE(ittg_target_record, 24);
ITTG_PIN_SIZE(ittg_delays_record, 16);
ITTG_PIN_SIZE(ittg_format1_name_record, 8);
ITTG_PIN_SIZE(ittg_format1_clock_record, 16);
_Static_assert(offsetof(struct ittg_file_header, claimed) == 64 &&
                   offsetof(struct ittg_file_header, lost) == 1024 &&
                   offsetof(struct ittg_chunk_header, state) == 64,
               "fields that are changed atomically must stay 8-byte aligned");

#endif
