/* The functions behind omnitrace/causal.h. Any thread; labels are copied, and errno is kept. */
#ifndef ITT_TRACE_OMNITRACE_USER_H
#define ITT_TRACE_OMNITRACE_USER_H

#ifdef __cplusplus
extern "C" {
#endif

enum OMNITRACE_USER_ERROR {
    OMNITRACE_USER_SUCCESS,
    OMNITRACE_USER_ERROR_NO_BINDING, /* No tracer is attached. */
    OMNITRACE_USER_ERROR_BAD_VALUE   /* The label is NULL. */
};

/* Each returns one of the above. */
int omnitrace_user_progress(const char *label);
int omnitrace_user_push_region(const char *label);

/* Ends the calling thread's newest region with this label; or else the oldest of any thread. */
int omnitrace_user_pop_region(const char *label);

#ifdef __cplusplus
}
#endif

#endif
