/* The demo's use of the ITT API. After ittg_trace_init, any thread may call the rest. */
#ifndef ITTG_APPS_DEMO_TRACE_H
#define ITTG_APPS_DEMO_TRACE_H

#define ITTG_CPU_LOAD_TASK "Busy work"
#define ITTG_HITCH_TASK "Load level on main thread"

enum ittg_event {
    ITTG_TASK_UPDATE,
    ITTG_TASK_MOVE_CAMERA,
    ITTG_TASK_CPU_LOAD,
    ITTG_TASK_HITCH,
    ITTG_TASK_WAIT_FOR_FLOCK,
    ITTG_TASK_RENDER,
    ITTG_TASK_RECORD,
    ITTG_TASK_FLOCK,
    ITTG_TASK_STEER,
    ITTG_TASK_FLY,
    ITTG_MARKER_READY,
    ITTG_MARKER_SPLASH,
    ITTG_MARKER_RESIZED,
    ITTG_EVENT_COUNT,
};

/* Creates the domains and the names, and names the calling thread. */
void ittg_trace_init(void);

void ittg_trace_begin(enum ittg_event task);
void ittg_trace_end(enum ittg_event task);
void ittg_trace_mark(enum ittg_event marker);

void ittg_trace_frame_begin(void);
void ittg_trace_frame_end(void);

#endif
