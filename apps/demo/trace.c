#include "apps/demo/trace.h"

#include <ittnotify.h>

static __itt_domain *frame_domain;

static struct event {
    const char *domain_name;
    const char *text;
    __itt_domain *domain;
    __itt_string_handle *name;
} events[ITTG_EVENT_COUNT] = {
    [ITTG_TASK_UPDATE] = {"demo", .text = "Update"},
    [ITTG_TASK_MOVE_CAMERA] = {"demo", .text = "Move camera"},
    [ITTG_TASK_CPU_LOAD] = {"demo", .text = ITTG_CPU_LOAD_TASK},
    [ITTG_TASK_HITCH] = {"demo", .text = ITTG_HITCH_TASK},
    [ITTG_TASK_WAIT_FOR_FLOCK] = {"demo", .text = "Wait for flock"},
    [ITTG_TASK_RENDER] = {"demo", .text = "Render"},
    [ITTG_TASK_RECORD] = {"demo", .text = "Record commands"},
    [ITTG_TASK_FLOCK] = {"demo.flock", .text = "Update fireflies"},
    [ITTG_TASK_STEER] = {"demo.flock", .text = "Steer"},
    [ITTG_TASK_FLY] = {"demo.flock", .text = "Fly"},
    [ITTG_MARKER_READY] = {"demo", .text = "Ready"},
    [ITTG_MARKER_SPLASH] = {"demo", .text = "Splash"},
    [ITTG_MARKER_RESIZED] = {"demo", .text = "Resized"},
};

void ittg_trace_init(void)
{
    __itt_thread_set_name("Main");
    frame_domain = __itt_domain_create("demo");
    for (struct event *event = events; event < events + ITTG_EVENT_COUNT; event++) {
        event->domain = __itt_domain_create(event->domain_name);
        event->name = __itt_string_handle_create(event->text);
    }
}

void ittg_trace_begin(enum ittg_event task)
{
    (void)task;
    __itt_task_begin(events[task].domain, __itt_null, __itt_null, events[task].name);
}

void ittg_trace_end(enum ittg_event task)
{
    (void)task;
    __itt_task_end(events[task].domain);
}

void ittg_trace_mark(enum ittg_event marker)
{
    (void)marker;
    __itt_marker(events[marker].domain, __itt_null, events[marker].name, __itt_scope_track);
}

void ittg_trace_frame_begin(void)
{
    __itt_frame_begin_v3(frame_domain, NULL);
}

void ittg_trace_frame_end(void)
{
    __itt_frame_end_v3(frame_domain, NULL);
}
