/* How the static library's progress points call our collector, from any thread. */
#ifndef ITTG_ITT_API_PROGRESS_H
#define ITTG_ITT_API_PROGRESS_H

/* Programs are linked with these, so they never change. */
#define ITTG_PROGRESS_SYMBOL "ittg_collector_progress"
enum ittg_progress_call {
    ITTG_CALL_PROGRESS,
    ITTG_CALL_PUSH_REGION,
    ITTG_CALL_POP_REGION,
};

typedef void ittg_progress_function(enum ittg_progress_call call, const char *label);

#endif
