/*
 * Functions do not nest with tasks, as when one only begins a task, so a thread's calls have a
 * stream of their own. It stands in for the thread's first stream while a hook runs.
 *
 * The compiler's hooks miss the calls that a jump or an exception leaves. A shadow stack finds
 * those: when the preload sees the jump, or else at the next entry or exit further out.
 */
#include "cpu_perf/guest/functions.h"

#include "cpu_perf/guest/function_table.h"
#include "cpu_perf/guest/spare_stack.h"
#include "runtime/process.h"
#include "runtime/thread_events.h"
#include "util/guest.h"

#include <signal.h>
#include <sys/mman.h>

#define FIRST_STACK_SIZE (16u << 10)

struct call {
    void *function;
    void *call_site;
    uintptr_t stack;
    void *hook_site;
};

struct calls {
    struct call *top; /* The first entry is a sentinel, which is never popped. */
    struct call *last;
    struct ittg_thread *stream;
    struct call entries[];
};

static struct ittg_thread no_stream;
static struct calls no_calls = {.stream = &no_stream};

/* This must stay small, because the library may be loaded late: see ittg_thread_self_offset. */
static __thread struct {
    struct calls *calls;              /* NULL until the thread has a stack. */
    struct ittg_thread *first_stream; /* Set while a hook runs, which keeps out nested ones. */
    uintptr_t hook_stack;
} own __attribute__((tls_model("initial-exec")));

static pthread_key_t exit_key;
static bool started, refused;

static inline struct calls *own_calls(void)
{
    return own.calls ?: &no_calls;
}

__attribute__((always_inline)) static inline void claim_thread(void)
{
    own.hook_stack = (uintptr_t)__builtin_dwarf_cfa();
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    own.first_stream = ittg_thread_self();
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline void release_thread(void)
{
    ittg_thread_set_self(own.first_stream);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    own.first_stream = NULL;
}

static size_t size_of(const struct calls *calls)
{
    return (size_t)((const char *)(calls->last + 1) - (const char *)calls);
}

static void set_size(struct calls *calls, size_t size, size_t depth)
{
    calls->top = calls->entries + depth;
    calls->last = calls->entries + (size - sizeof(*calls)) / sizeof(struct call) - 1;
    own.calls = calls;
}

static inline void end_newest(struct calls *calls)
{
    calls->top--;
    ittg_thread_end();
}

/* Runs as a thread ends, since pthread_exit and cancellation leave calls open. */
static void leave_thread(void *unused)
{
    ITTG_HOLD_SIGNALS_IF(true);
    (void)unused;
    ittg_functions_unwind_to(UINTPTR_MAX);

    struct calls *calls = own_calls();
    claim_thread();
    own.calls = NULL;
    ittg_thread_set_self(&ittg_thread_busy);
    if (ittg_thread_is_attached(calls->stream))
        ittg_thread_close(calls->stream);
    if (calls != &no_calls)
        munmap(calls, size_of(calls));
    release_thread();
}

static void start(void)
{
    bool recording = ittg_runtime_start();
    int error =
        recording ? ittg_function_table_start() ?: pthread_key_create(&exit_key, leave_thread) : 0;

    if (error)
        ittg_process_stop(error);
    __atomic_store_n(recording && !error ? &started : &refused, true, __ATOMIC_RELEASE);
}

static void start_once(void *unused)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)unused;
    pthread_once(&once, start);
}

/* Opens a stream for a new thread, or a forked child, whose parent keeps the calls under way. */
static bool attach(void)
{
    if (__atomic_load_n(&refused, __ATOMIC_RELAXED) ||
        (__atomic_load_n(&started, __ATOMIC_ACQUIRE) && ittg_process_has_stopped()))
        return false;

    ITTG_HOLD_SIGNALS_IF(true);
    ITTG_AS_GUEST;
    if (!__atomic_load_n(&started, __ATOMIC_ACQUIRE))
        ittg_spare_stack_call(start_once, NULL);
    if (!__atomic_load_n(&started, __ATOMIC_ACQUIRE))
        return false;

    struct calls *calls = own_calls();
    if (calls == &no_calls) {
        calls = mmap(NULL, FIRST_STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                     -1, 0);
        if (calls == MAP_FAILED)
            return false;
        calls->entries[0].stack = UINTPTR_MAX;
        calls->stream = &no_stream;
        set_size(calls, FIRST_STACK_SIZE, 0);
        pthread_setspecific(exit_key, &no_calls);
    }
    calls->top = calls->entries;
    struct ittg_thread *stream = ittg_thread_open();
    if (stream)
        stream->holds_signals = true;
    calls->stream = stream ?: &no_stream;
    return stream;
}

static bool grow(struct calls *calls)
{
    ITTG_HOLD_SIGNALS_IF(true);
    ITTG_AS_GUEST;
    size_t size = size_of(calls), depth = (size_t)(calls->top - calls->entries);
    struct calls *larger = mremap(calls, size, 2 * size, MREMAP_MAYMOVE);

    if (larger != MAP_FAILED)
        set_size(larger, 2 * size, depth);
    return larger != MAP_FAILED;
}

/* Whether entering this call shows that the earlier one is over. An inlined function shares the
 * frame and the call site of the one that it is in. */
static inline bool was_left(const struct call *earlier, const struct call *entered)
{
    if (ITTG_LIKELY(earlier->stack > entered->stack))
        return false;
    return earlier->stack == entered->stack ? earlier->hook_site == entered->hook_site
                                            : earlier->call_site != entered->call_site;
}

/* A signal stack's addresses say nothing about the calls on the thread's usual stack. */
static bool is_on_signal_stack(void)
{
    stack_t stack;
    return sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_ONSTACK);
}

/* A signal handler or the program's malloc may have interrupted the recorder. */
static inline bool is_reentered(void)
{
    return own.first_stream || ittg_thread_self() == &ittg_thread_busy || ittg_process_lock_is_mine;
}

static void count_lost_call(void)
{
    if (__atomic_load_n(&started, __ATOMIC_ACQUIRE))
        ittg_emit_lost(2);
}

__attribute__((noinline)) static void enter_slowly(void *function, void *call_site, uintptr_t stack,
                                                   void *hook_site)
{
    struct call call = {function, call_site, stack, hook_site};

    if (is_reentered()) {
        count_lost_call();
        return;
    }
    claim_thread();
    if ((ittg_thread_is_attached(own_calls()->stream) || attach()) &&
        (own.calls->top < own.calls->last || grow(own.calls))) {
        struct calls *calls = own_calls();
        ittg_thread_set_self(calls->stream);
        if (was_left(calls->top, &call) && !is_on_signal_stack()) {
            while (was_left(calls->top, &call))
                end_newest(calls);
        }
        uint32_t name = ittg_function_table_name(function);
        *++calls->top = call;
        ittg_thread_begin(name);
    } else {
        count_lost_call();
    }
    release_thread();
}

void ittg_functions_enter(void *function, void *call_site, uintptr_t stack, void *hook_site)
{
    struct call call = {function, call_site, stack, hook_site};

    if (ITTG_LIKELY(!is_reentered())) {
        claim_thread();
        struct calls *calls = own_calls();
        uintptr_t address = (uintptr_t)function;
        bool usual = ittg_thread_is_attached(calls->stream) && calls->top < calls->last &&
                     !was_left(calls->top, &call);
        uint32_t name =
            usual ? ittg_function_slot_name(ittg_function_table_slot(address, 0), address) : 0;
        if (ITTG_LIKELY(name)) {
            *++calls->top = call;
            ittg_thread_set_self(calls->stream);
            ittg_thread_begin(name);
            release_thread();
            return;
        }
        release_thread();
    }
    enter_slowly(function, call_site, stack, hook_site);
}

/* A function that is not on the shadow stack began before a fork, or on another fibre. */
__attribute__((noinline)) static void end_through(struct calls *calls, const void *function)
{
    struct call *call = calls->top;
    while (call > calls->entries && call->function != function)
        call--;
    while (call > calls->entries && calls->top >= call)
        end_newest(calls);
}

void ittg_functions_exit(void *function)
{
    if (!ITTG_LIKELY(!is_reentered()))
        return;
    claim_thread();
    struct calls *calls = own_calls();
    if (ITTG_LIKELY(ittg_thread_is_attached(calls->stream))) {
        ittg_thread_set_self(calls->stream);
        if (ITTG_LIKELY(calls->top->function == function))
            end_newest(calls);
        else
            end_through(calls, function);
    }
    release_thread();
}

/* A signal stack may lie above the usual one. A jump from it leaves all the calls on it. */
static bool is_left_for(const struct call *call, uintptr_t stack)
{
    stack_t signal_stack;

    if (call->stack < stack)
        return true;
    if ((uintptr_t)__builtin_frame_address(0) < stack || sigaltstack(NULL, &signal_stack) != 0)
        return false;
    return call->stack - (uintptr_t)signal_stack.ss_sp < signal_stack.ss_size;
}

/* A handler that jumps out of a hook may leave half an event. A new chunk tells readers which calls
 * go on, and the others stay open. */
static void recover_from_hook(struct calls *calls, uintptr_t stack)
{
    ITTG_HOLD_SIGNALS_IF(true);
    ITTG_AS_GUEST;
    struct ittg_thread *stream = calls->stream;

    if (ittg_thread_is_attached(stream)) {
        while (calls->top > calls->entries + stream->depth ||
               (calls->top > calls->entries && is_left_for(calls->top, stack)))
            calls->top--;
        stream->depth = (uint32_t)(calls->top - calls->entries);
        ittg_thread_set_self(&ittg_thread_busy);
        ittg_thread_close_hot_path(stream);
        ittg_stream_seal(&stream->stream);
    }
    release_thread();
}

void ittg_functions_unwind_to(uintptr_t stack)
{
    struct calls *calls = own_calls();

    if (own.first_stream && stack >= own.hook_stack && !ittg_process_lock_is_mine)
        recover_from_hook(calls, stack);
    if (is_reentered() || !ittg_thread_is_attached(calls->stream))
        return;

    claim_thread();
    ittg_thread_set_self(calls->stream);
    while (calls->top > calls->entries && is_left_for(calls->top, stack))
        end_newest(calls);
    release_thread();
}
