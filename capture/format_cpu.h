/*
 * The records of --sample and --functions, in the manner of format.h. Only `itt-trace record`
 * writes them, from its own process. docs/profiling.md describes them.
 *
 * A function is a name of ITTG_CATEGORY_FUNCTION. Its domain is the path of its module. Its text is
 * its address in that file and the file's build id, as "0x1f40 9c0ffe", or empty for code of that
 * module that no symbol covers. Calls are begins and ends in a stream that holds nothing else, so a
 * thread that has tasks too has two streams.
 */
#ifndef ITTG_CAPTURE_FORMAT_CPU_H
#define ITTG_CAPTURE_FORMAT_CPU_H

#include "capture/format.h"

enum ittg_cpu_record_kind {
    /* In the stream of definitions. */
    ITTG_RECORD_SYMBOL = 17,
    ITTG_RECORD_PLACE = 18,
    ITTG_RECORD_SAMPLED_THREAD = 19,

    /* In a stream of the command's own. */
    ITTG_RECORD_SAMPLE = 64,
    ITTG_RECORD_THREAD_STATE = 65,
};

/* Then two texts: what people call the function, and its source file, which may be empty. */
struct ittg_symbol_record {
    uint32_t function; /* A name. The symbol holds for the equal names of other writers too. */
    uint32_t line;     /* Zero if unknown. */
};

/* An instruction that was on a sampled stack. Then a text: its source file, which may be empty. */
struct ittg_place_record {
    uint64_t address;  /* In the process, if `function` is zero. */
    uint32_t id;       /* From 1, in the order of the records. */
    uint32_t function; /* A name; zero for code that is in no file, such as a JIT compiler's. */
    uint32_t line;
    uint32_t reserved;
};

/* Then two texts: the names of its process and its own. A later record with this id renames. */
struct ittg_sampled_thread_record {
    uint32_t id; /* From 1, in the order of the records. */
    uint32_t pid;
    uint32_t tid;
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

ITTG_PIN_SIZE(ittg_symbol_record, 8);
ITTG_PIN_SIZE(ittg_place_record, 24);
ITTG_PIN_SIZE(ittg_sampled_thread_record, 12);
ITTG_PIN_SIZE(ittg_sample_record, 16);
ITTG_PIN_SIZE(ittg_thread_state_record, 24);

#endif
