/*
 * Tasks, regions and tracks. A plain task is a span of its thread. One that has times of its own
 * or is on a track cannot be, and is a pair of edges; but the two kinds share the thread's stack,
 * and either kind of end closes either kind of begin.
 */
#include "itt/collector/tasks.h"

#include "itt/collector/calls.h"
#include "itt/collector/clocks.h"
#include "itt/collector/names.h"
#include "runtime/intern.h"
#include "runtime/listener.h"
#include "runtime/thread_events.h"

#define MAX_TIMED_DEPTH 256u

/* Where these few instructions fall among the cache lines is a sixth of a paused task's cost. */
#define HOT_ENTRY __attribute__((aligned(64)))

/* A track's extra2 is its entry. Any thread may set it, so its tasks have a stack of their own. */
struct track {
    struct ittg_interned interned;
    __itt_track itt;
    uint32_t name;
    uint32_t depth;
};

struct track_group {
    struct ittg_interned interned;
    __itt_track_group itt;
};

/* The hot path cannot afford to look at this, so a thread stays cold once it matters. */
static __thread struct {
    struct track *track;
    uint32_t serial;
    uint32_t timed_count;               /* This many of its open tasks are edges. */
    uint8_t timed[MAX_TIMED_DEPTH / 8]; /* These bits say which, by depth. */
    uint32_t ignored_depth;
    bool ignored;
} self __attribute__((tls_model("initial-exec")));

bool ittg_itt_thread_is_ignored(void)
{
    return self.ignored;
}

bool ittg_itt_thread_records(const __itt_domain *domain)
{
    return ittg_itt_keeps_domain(domain) && !self.ignored;
}

uint32_t ittg_itt_thread_serial(void)
{
    static uint32_t count;
    if (!self.serial)
        self.serial = __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
    return self.serial;
}

uint32_t ittg_itt_current_track(void)
{
    return self.track ? __atomic_load_n(&self.track->name, __ATOMIC_RELAXED) : 0;
}

/* ---- The stacks ---- */

/* Returns zero for a domain that a module made itself, until it is first used. */
static uint32_t known_id(const __itt_domain *domain)
{
    return (uint32_t)__atomic_load_n(&domain->extra1, __ATOMIC_RELAXED);
}

static uint32_t id_of(const __itt_domain *domain)
{
    return known_id(domain) ?: known_id(ittg_itt_domain(domain->nameA) ?: domain);
}

static uint32_t thread_depth(void)
{
    return ittg_thread_self()->depth + self.timed_count;
}

static bool newest_is_timed(void)
{
    uint32_t level = thread_depth() - 1;
    return self.timed_count && level < MAX_TIMED_DEPTH && self.timed[level / 8] >> level % 8 & 1;
}

static struct ittg_key nested_key(uint32_t level)
{
    uint64_t stack =
        self.track ? ittg_itt_current_track() * 2 + 1 : (uint64_t)ittg_itt_thread_serial() * 2;
    return (struct ittg_key){{stack, level}};
}

struct ittg_itt_subject ittg_itt_current_task(void)
{
    uint32_t depth = self.track          ? __atomic_load_n(&self.track->depth, __ATOMIC_RELAXED)
                     : newest_is_timed() ? thread_depth()
                                         : 0;
    if (depth)
        return (struct ittg_itt_subject){ITTG_SUBJECT_NESTED, nested_key(depth - 1)};
    return (struct ittg_itt_subject){.kind = self.track ? ITTG_SUBJECT_THREAD : ITTG_SUBJECT_SPAN};
}

static void put_nested_edge(enum ittg_edge_kind kind, uint32_t name, uint64_t ns, uint32_t level)
{
    ittg_itt_put_edge((struct ittg_edge_record){.ns = ns,
                                                .name = name,
                                                .track = ittg_itt_current_track(),
                                                .kind = kind,
                                                .pairing = ITTG_PAIRING_NESTED},
                      nested_key(level));
}

static void push(const __itt_domain *domain, uint32_t name, uint64_t ns)
{
    uint32_t level = thread_depth();
    bool timed = ns && level < MAX_TIMED_DEPTH;

    if (self.track) {
        put_nested_edge(ITTG_EDGE_BEGIN, name, ns,
                        __atomic_fetch_add(&self.track->depth, 1, __ATOMIC_RELAXED));
        return;
    }
    if (level < MAX_TIMED_DEPTH)
        self.timed[level / 8] = (self.timed[level / 8] & ~(1u << level % 8)) | timed << level % 8;
    if (timed) {
        ittg_thread_stay_cold();
        self.timed_count++;
        put_nested_edge(ITTG_EDGE_BEGIN, name, ns, level);
    } else {
        ittg_thread_begin_owned(name, id_of(domain));
    }
}

static void pop_from_track(uint64_t ns)
{
    uint32_t depth = __atomic_load_n(&self.track->depth, __ATOMIC_RELAXED);
    while (depth && !__atomic_compare_exchange_n(&self.track->depth, &depth, depth - 1, true,
                                                 __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    /* With none open, no begin has this level, and readers count a stray end. */
    put_nested_edge(ITTG_EDGE_END, 0, ns, depth - 1);
}

/* ---- Nested tasks ---- */

static bool admit_begin(const __itt_domain *domain)
{
    if (!ittg_itt_keeps_domain(domain)) {
        ittg_thread_stay_cold(); /* Its end may come too, and must not close another task. */
        return false;
    }
    self.ignored_depth += self.ignored;
    return !self.ignored;
}

static void begin(const __itt_domain *domain, uint32_t name, uint64_t ns, __itt_id id,
                  __itt_id parent)
{
    ITTG_TELL_LISTENER(task_begin(name));
    push(domain, name, ns);
    if (ittg_itt_id_is_null(id) && ittg_itt_id_is_null(parent))
        return;
    struct ittg_itt_subject task = ittg_itt_current_task();
    ittg_itt_put_identity(task, 0, id);
    ittg_itt_put_relation(task, __itt_relation_is_child_of, parent);
}

/* Returns the domain of the span at that depth, or zero if there is none or it is no task. */
static uint32_t owner_at(uint32_t depth)
{
    return depth ? ittg_thread_self()->owners[depth - 1] & ~ITTG_CUT_BY_PAUSE : 0;
}

/* An end closes the newest task of its own domain. Muting one half-way through a task, or an end
 * with no begin, then spoils no task of another. */
static void pop_from_thread(const __itt_domain *domain)
{
    const struct ittg_thread *thread = ittg_thread_self();
    uint32_t depth = thread->depth;

    if (domain && depth <= ITTG_MAX_LISTED_SPANS && !self.timed_count) {
        while (owner_at(depth) && owner_at(depth) != id_of(domain))
            depth--;
        /* An API call that is under way is not for a task to end. */
        if (thread->depth && !owner_at(depth)) {
            put_nested_edge(ITTG_EDGE_END, 0, 0, UINT32_MAX); /* Readers count a stray end. */
            return;
        }
        if (depth < thread->depth)
            ittg_thread_abandon(depth);
    }
    ittg_thread_end();
}

__attribute__((noinline)) static void end(const __itt_domain *domain, uint64_t ns)
{
    if (domain && !ittg_itt_keeps_domain(domain))
        return;
    if (self.ignored_depth) {
        self.ignored_depth--;
        return;
    }
    ITTG_TELL_LISTENER(task_end());
    if (self.track) {
        pop_from_track(ns);
    } else if (newest_is_timed()) {
        self.timed_count--;
        put_nested_edge(ITTG_EDGE_END, 0, ns, thread_depth());
    } else {
        pop_from_thread(domain);
    }
}

/* With the same signature as this, task_begin can just jump here. */
__attribute__((noinline, used)) static void begin_any_task(const __itt_domain *domain, __itt_id id,
                                                           __itt_id parent,
                                                           __itt_string_handle *handle)
{
    if (admit_begin(domain))
        begin(domain, ittg_itt_task_name(domain, handle), 0, id, parent);
}

HOT_ENTRY static void task_begin(const __itt_domain *domain, __itt_id id, __itt_id parent,
                                 __itt_string_handle *handle)
{
    struct ittg_thread *thread = ittg_thread_self();
    if (ITTG_LIKELY(handle) &&
        ITTG_LIKELY(__atomic_load_n(&handle->extra2, __ATOMIC_ACQUIRE) == domain) &&
        ITTG_LIKELY(!(id.d1 | id.d2 | parent.d1 | parent.d2))) {
        uint32_t name = (uint32_t)__atomic_load_n(&handle->extra1, __ATOMIC_RELAXED);
        if (ITTG_LIKELY(ittg_thread_is_hot(thread))) {
            ittg_thread_begin_hot(thread, name, known_id(domain));
            return;
        }
        if (ittg_thread_is_still_paused(thread)) {
            ittg_thread_push(thread, 0, name, known_id(domain) | ITTG_CUT_BY_PAUSE);
            return;
        }
        if (!ittg_thread_all_are_cold()) {
            ittg_thread_begin_slowly(name, known_id(domain));
            return;
        }
    }
    begin_any_task(domain, id, parent, handle);
}

HOT_ENTRY static void task_end(const __itt_domain *domain)
{
    struct ittg_thread *thread = ittg_thread_self();
    if (!ITTG_LIKELY(domain))
        end(NULL, 0);
    else if (ittg_thread_is_hot(thread) && ittg_thread_newest_is_owned_by(thread, known_id(domain)))
        ittg_thread_end_hot(thread);
    else if (ittg_thread_is_still_paused(thread) &&
             ittg_thread_newest_is_owned_by(thread, known_id(domain) | ITTG_CUT_BY_PAUSE))
        thread->depth--;
    else
        end(domain, 0);
}

/* This never returns zero, so an _ex task is a pair of edges even if it was given no time. */
static uint64_t begin_ns(const __itt_clock_domain *clock, uint64_t ticks)
{
    return ittg_itt_clock_ns(clock, ticks) ?: ittg_monotonic_ns();
}

static void task_begin_ex(const __itt_domain *domain, __itt_clock_domain *clock,
                          unsigned long long ticks, __itt_id id, __itt_id parent,
                          __itt_string_handle *handle)
{
    if (admit_begin(domain))
        begin(domain, ittg_itt_task_name(domain, handle), begin_ns(clock, ticks), id, parent);
}

static void task_begin_fn(const __itt_domain *domain, __itt_id id, __itt_id parent, void *function)
{
    if (admit_begin(domain))
        begin(domain, ittg_itt_function_name(domain, function), 0, id, parent);
}

static void task_begin_fn_ex(const __itt_domain *domain, __itt_clock_domain *clock,
                             unsigned long long ticks, __itt_id id, __itt_id parent, void *function)
{
    if (admit_begin(domain))
        begin(domain, ittg_itt_function_name(domain, function), begin_ns(clock, ticks), id, parent);
}

static void task_end_ex(const __itt_domain *domain, __itt_clock_domain *clock,
                        unsigned long long ticks)
{
    end(domain, ittg_itt_clock_ns(clock, ticks));
}

/* ---- Overlapped tasks and regions ---- */

/* Readers count those with a null id, and leave them out. */
static void begin_by_id(enum ittg_pairing pairing, uint32_t name, uint64_t ns, __itt_id id,
                        __itt_id parent)
{
    ittg_itt_put_edge((struct ittg_edge_record){.ns = ns,
                                                .name = name,
                                                .track = ittg_itt_current_track(),
                                                .kind = ITTG_EDGE_BEGIN,
                                                .pairing = pairing},
                      ittg_itt_key(id));
    if (!ittg_itt_id_is_null(id))
        ittg_itt_put_relation(ittg_itt_by_id(id), __itt_relation_is_child_of, parent);
}

/* An ignored thread may end what another one began. */
static void end_by_id(const __itt_domain *domain, enum ittg_pairing pairing, uint64_t ns,
                      __itt_id id)
{
    if (ittg_itt_keeps_domain(domain))
        ittg_itt_put_edge(
            (struct ittg_edge_record){.ns = ns, .kind = ITTG_EDGE_END, .pairing = pairing},
            ittg_itt_key(id));
}

static void overlapped_begin_ex(const __itt_domain *domain, __itt_clock_domain *clock,
                                unsigned long long ticks, __itt_id id, __itt_id parent,
                                __itt_string_handle *handle)
{
    if (ittg_itt_thread_records(domain))
        begin_by_id(ITTG_PAIRING_OVERLAPPED, ittg_itt_task_name(domain, handle),
                    ittg_itt_clock_ns(clock, ticks), id, parent);
}

static void overlapped_end_ex(const __itt_domain *domain, __itt_clock_domain *clock,
                              unsigned long long ticks, __itt_id id)
{
    end_by_id(domain, ITTG_PAIRING_OVERLAPPED, ittg_itt_clock_ns(clock, ticks), id);
}

static void overlapped_begin(const __itt_domain *domain, __itt_id id, __itt_id parent,
                             __itt_string_handle *handle)
{
    overlapped_begin_ex(domain, NULL, __itt_timestamp_none, id, parent, handle);
}

static void overlapped_end(const __itt_domain *domain, __itt_id id)
{
    end_by_id(domain, ITTG_PAIRING_OVERLAPPED, 0, id);
}

static void region_begin(const __itt_domain *domain, __itt_id id, __itt_id parent,
                         __itt_string_handle *handle)
{
    if (ittg_itt_thread_records(domain))
        begin_by_id(ITTG_PAIRING_REGION, ittg_itt_name(domain, ITTG_CATEGORY_REGION, handle), 0, id,
                    parent);
}

static void region_end(const __itt_domain *domain, __itt_id id)
{
    end_by_id(domain, ITTG_PAIRING_REGION, 0, id);
}

/* ---- Tracks ---- */

static void set_up_group(struct ittg_interned *entry)
{
    ((struct track_group *)entry)->itt.extra2 = entry;
}

static void set_up_track(struct ittg_interned *entry)
{
    ((struct track *)entry)->itt.extra2 = entry;
}

static struct ittg_intern_table groups = {.entry_size = sizeof(struct track_group),
                                          .added = set_up_group};
static struct ittg_intern_table tracks = {.entry_size = sizeof(struct track),
                                          .added = set_up_track};

static __itt_track_group *track_group_create(__itt_string_handle *handle,
                                             __itt_track_group_type type)
{
    const char *text = ittg_itt_handle_text(handle);
    struct track_group *group = (struct track_group *)ittg_intern(&groups, 0, NULL, text);
    if (!group)
        return NULL;
    group->itt.name = ittg_itt_string(text);
    group->itt.tgtype = type;
    return &group->itt;
}

static __itt_track *track_create(__itt_track_group *group, __itt_string_handle *handle,
                                 __itt_track_type type)
{
    const char *group_text = group && group->name ? group->name->strA : NULL;
    const char *text = ittg_itt_handle_text(handle);
    struct track *track = (struct track *)ittg_intern(&tracks, 0, group_text, text);
    if (!track)
        return NULL;
    track->itt.name = ittg_itt_string(text);
    track->itt.group = group;
    track->itt.ttype = type;
    __atomic_store_n(&track->name, ittg_define_name(ITTG_CATEGORY_TRACK, group_text, text),
                     __ATOMIC_RELAXED);
    return &track->itt;
}

static void set_track(__itt_track *track)
{
    if (track)
        ittg_thread_stay_cold();
    self.track = track ? track->extra2 : NULL;
}

static void thread_ignore(void)
{
    ittg_thread_stay_cold();
    self.ignored = true;
}

const struct ittg_itt_call ittg_itt_task_calls[] = {
    ITTG_ITT_CALL(task_begin, task_begin),
    ITTG_ITT_CALL(task_begin_ex, task_begin_ex),
    ITTG_ITT_CALL(task_begin_fn, task_begin_fn),
    ITTG_ITT_CALL(task_begin_fn_ex, task_begin_fn_ex),
    ITTG_ITT_CALL(task_end, task_end),
    ITTG_ITT_CALL(task_end_ex, task_end_ex),
    ITTG_ITT_CALL(task_begin_overlapped, overlapped_begin),
    ITTG_ITT_CALL(task_begin_overlapped_ex, overlapped_begin_ex),
    ITTG_ITT_CALL(task_end_overlapped, overlapped_end),
    ITTG_ITT_CALL(task_end_overlapped_ex, overlapped_end_ex),
    ITTG_ITT_CALL(region_begin, region_begin),
    ITTG_ITT_CALL(region_end, region_end),
    ITTG_ITT_CALL(track_group_create, track_group_create),
    ITTG_ITT_CALL(track_create, track_create),
    ITTG_ITT_CALL(set_track, set_track),
    ITTG_ITT_CALL(thread_ignore, thread_ignore),
    ITTG_ITT_CALL(thr_ignore, thread_ignore),
    {0},
};
