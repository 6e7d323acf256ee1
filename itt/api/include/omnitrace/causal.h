/*
 * Progress points for `itt-trace causal`, with OmniTrace's names. They are in the same static
 * library as the ITT API. With no tracer they do nothing; in a capture they are markers and spans.
 *
 * Each macro is a whole statement, with or without a semicolon after it. Define
 * OMNITRACE_CAUSAL_ENABLED as 0 to compile them out. Any thread; labels are copied.
 */
#ifndef ITT_TRACE_OMNITRACE_CAUSAL_H
#define ITT_TRACE_OMNITRACE_CAUSAL_H

#ifndef OMNITRACE_CAUSAL_ENABLED
#define OMNITRACE_CAUSAL_ENABLED 1
#endif

#define OMNITRACE_CAUSAL_STR2(text) #text
#define OMNITRACE_CAUSAL_STR(macro) OMNITRACE_CAUSAL_STR2(macro)

/* "file:line" */
#ifndef OMNITRACE_CAUSAL_LABEL
#define OMNITRACE_CAUSAL_LABEL __FILE__ ":" OMNITRACE_CAUSAL_STR(__LINE__)
#endif

#if OMNITRACE_CAUSAL_ENABLED > 0

#include "user.h"

/* Throughput: one more unit of work is done. */
#define OMNITRACE_CAUSAL_PROGRESS omnitrace_user_progress(OMNITRACE_CAUSAL_LABEL);
#define OMNITRACE_CAUSAL_PROGRESS_NAMED(label) omnitrace_user_progress(label);

/* Latency: a request arrives, and is done. The two may be on different threads. */
#define OMNITRACE_CAUSAL_BEGIN(label) omnitrace_user_push_region(label);
#define OMNITRACE_CAUSAL_END(label) omnitrace_user_pop_region(label);

#else

#define OMNITRACE_CAUSAL_PROGRESS
#define OMNITRACE_CAUSAL_PROGRESS_NAMED(label)
#define OMNITRACE_CAUSAL_BEGIN(label)
#define OMNITRACE_CAUSAL_END(label)

#endif

#endif
