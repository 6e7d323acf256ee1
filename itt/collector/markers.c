/* Markers, and the older events and marks, which turn out to be instants if they never end. */
#include "itt/collector/calls.h"
#include "itt/collector/clocks.h"
#include "itt/collector/names.h"
#include "itt/collector/tasks.h"

#include <string.h>

/* An event's number is its name. A program may pass any, so these bits say which are events. */
static uint8_t events[ITTG_MAX_ID / 8 + 1];

static enum ittg_scope scope_of(__itt_scope scope)
{
    return scope == __itt_scope_global        ? ITTG_SCOPE_GLOBAL
           : scope == __itt_scope_track_group ? ITTG_SCOPE_PROCESS
           : scope == __itt_scope_task        ? ITTG_SCOPE_TASK
                                              : ITTG_SCOPE_THREAD;
}

static void marker_ex(const __itt_domain *domain, __itt_clock_domain *clock,
                      unsigned long long ticks, __itt_id id, __itt_string_handle *handle,
                      __itt_scope scope)
{
    if (!ittg_itt_thread_records(domain))
        return;
    struct ittg_edge_record point = {
        .ns = ittg_itt_clock_ns(clock, ticks),
        .name = ittg_itt_name(domain, ITTG_CATEGORY_MARKER, handle),
        .track = ittg_itt_current_track(),
        .kind = ITTG_EDGE_POINT,
        .pairing = ITTG_PAIRING_OVERLAPPED,
        .scope = scope_of(scope),
    };
    if (point.ns || point.track) {
        ittg_itt_put_edge(point, ittg_itt_key(id));
    } else {
        ittg_emit_instant(point.name, point.scope);
        ittg_itt_put_identity((struct ittg_itt_subject){.kind = ITTG_SUBJECT_INSTANT}, 0, id);
    }
}

static void marker(const __itt_domain *domain, __itt_id id, __itt_string_handle *handle,
                   __itt_scope scope)
{
    marker_ex(domain, NULL, __itt_timestamp_none, id, handle, scope);
}

static __itt_event event_create(const char *name, int length)
{
    char copy[ITTG_ITT_SHORT_TEXT_SIZE];
    uint32_t event = ittg_define_name(ITTG_CATEGORY_EVENT, NULL,
                                      ittg_itt_text(ittg_itt_counted_text(copy, name, length)));

    __atomic_fetch_or(&events[event / 8], 1u << event % 8, __ATOMIC_RELAXED);
    return (__itt_event)event;
}

static int put_event(uint32_t event, enum ittg_edge_kind kind, enum ittg_scope scope,
                     const char *parameter)
{
    if (event > ITTG_MAX_ID ||
        !(__atomic_load_n(&events[event / 8], __ATOMIC_RELAXED) >> event % 8 & 1)) {
        ittg_define_note(
            "Some ITT events were used that were not created while recording, and are left out.");
        return 0;
    }
    if (ittg_itt_thread_is_ignored())
        return 0;

    uint64_t thread = scope == ITTG_SCOPE_THREAD ? ittg_itt_thread_serial() : 0;
    struct ittg_key key = {{thread << 32 | event}};
    ittg_itt_put_edge((struct ittg_edge_record){.name = event,
                                                .track = ittg_itt_current_track(),
                                                .kind = kind,
                                                .pairing = ITTG_PAIRING_EVENT,
                                                .scope = scope},
                      key);
    if (parameter)
        ittg_itt_put_argument((struct ittg_itt_subject){ITTG_SUBJECT_EVENT, key},
                              ittg_define_name(ITTG_CATEGORY_ARGUMENT, NULL, "parameter"),
                              ITTG_VALUE_TEXT, parameter, strnlen(parameter, ITTG_MAX_TEXT));
    return 0;
}

static __itt_mark_type mark_create(const char *name)
{
    return event_create(name, 0);
}

static int mark(__itt_mark_type type, const char *parameter)
{
    return put_event((uint32_t)type, ITTG_EDGE_BEGIN, ITTG_SCOPE_THREAD, parameter);
}

static int event_start(__itt_event event)
{
    return mark(event, NULL);
}

static int event_end(__itt_event event)
{
    return put_event((uint32_t)event, ITTG_EDGE_END, ITTG_SCOPE_THREAD, NULL);
}

static int mark_global(__itt_mark_type type, const char *parameter)
{
    return put_event((uint32_t)type, ITTG_EDGE_BEGIN, ITTG_SCOPE_GLOBAL, parameter);
}

static int mark_global_off(__itt_mark_type type)
{
    return put_event((uint32_t)type, ITTG_EDGE_END, ITTG_SCOPE_GLOBAL, NULL);
}

const struct ittg_itt_call ittg_itt_marker_calls[] = {
    ITTG_ITT_CALL(marker, marker),
    ITTG_ITT_CALL(marker_ex, marker_ex),
    ITTG_ITT_CALL(event_create, event_create),
    ITTG_ITT_CALL(event_start, event_start),
    ITTG_ITT_CALL(event_end, event_end),
    ITTG_ITT_CALL(mark_create, mark_create),
    ITTG_ITT_CALL(mark, mark),
    ITTG_ITT_CALL(mark_off, event_end),
    ITTG_ITT_CALL(mark_global, mark_global),
    ITTG_ITT_CALL(mark_global_off, mark_global_off),
    {0},
};
