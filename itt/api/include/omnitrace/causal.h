/*
 * Progress points for `itt-trace causal`, with OmniTrace's names. They are in the same static
 * library as the ITT API. With no tracer they do nothing; in a capture they are markers and spans.
 *
 * Each macro is a whole statement that brings its own semicolon, as OmniTrace's do. Another one is
 * harmless, except before an `else`: there, leave it out or use braces.
 *
 * Define OMNITRACE_CAUSAL_ENABLED as 0 to compile them out. They are then still statements, but do
 * not evaluate their labels. Any thread; labels are copied.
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

/* Not empty, or an `if` before one would take the next statement for its own. */
#define OMNITRACE_CAUSAL_PROGRESS (void)0;
#define OMNITRACE_CAUSAL_PROGRESS_NAMED(label) (void)0;
#define OMNITRACE_CAUSAL_BEGIN(label) (void)0;
#define OMNITRACE_CAUSAL_END(label) (void)0;

#endif

#endif
