/*
 * The JIT profiling API: tell a profiler the names and lines of generated code. Names, values and
 * layouts are Intel's. It is in the same static library as the ITT API.
 *
 * Any thread may call. All that an event points to is copied before the call returns.
 */
#ifndef ITT_TRACE_JITPROFILING_H
#define ITT_TRACE_JITPROFILING_H

#pragma GCC system_header

#ifdef __cplusplus
extern "C" {
#endif

#define JITAPI

/* Each names the struct that goes with it. */
typedef enum iJIT_jvm_event {
    iJVM_EVENT_TYPE_SHUTDOWN = 2,                 /* None. */
    iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED = 13,    /* iJIT_Method_Load */
    iJVM_EVENT_TYPE_METHOD_UNLOAD_START,          /* The same; only the id counts. */
    iJVM_EVENT_TYPE_METHOD_UPDATE,                /* The same; the name stays as it was. */
    iJVM_EVENT_TYPE_METHOD_INLINE_LOAD_FINISHED,  /* iJIT_Method_Inline_Load */
    iJVM_EVENT_TYPE_METHOD_UPDATE_V2,             /* iJIT_Method_Update */
    iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED_V2 = 21, /* iJIT_Method_Load_V2 */
    iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED_V3       /* iJIT_Method_Load_V3 */
} iJIT_JVM_EVENT;

typedef enum _iJIT_IsProfilingActiveFlags {
    iJIT_NOTHING_RUNNING,
    iJIT_SAMPLING_ON
} iJIT_IsProfilingActiveFlags;

typedef enum _iJIT_CodeArchitecture {
    iJIT_CA_NATIVE,
    iJIT_CA_32,
    iJIT_CA_64
} iJIT_CodeArchitecture;

typedef enum _iJIT_SegmentType {
    iJIT_CT_UNKNOWN,
    iJIT_CT_CODE,
    iJIT_CT_DATA,
    iJIT_CT_KEEP,
    iJIT_CT_EOF
} iJIT_SegmentType;

#pragma pack(push, 8)

typedef struct _LineNumberInfo {
    unsigned int Offset; /* Where the line's code ends. The first line's starts at 0. */
    unsigned int LineNumber;
} LineNumberInfo, *pLineNumberInfo;

/* What every kind of load has, after its ids. */
#define ITT_TRACE_JIT_CODE         \
    char *method_name;             \
    void *method_load_address;     \
    unsigned int method_size;      \
    unsigned int line_number_size; \
    pLineNumberInfo line_number_table

/* One id may cover several ranges. A load over an older method's code unloads that method. */
typedef struct _iJIT_Method_Load {
    unsigned int method_id;
    ITT_TRACE_JIT_CODE;
    unsigned int class_id;
    char *class_file_name;
    char *source_file_name;
} iJIT_Method_Load, *piJIT_Method_Load;

typedef struct _iJIT_Method_Load_V2 {
    unsigned int method_id;
    ITT_TRACE_JIT_CODE;
    char *class_file_name;
    char *source_file_name;
    char *module_name;
} iJIT_Method_Load_V2, *piJIT_Method_Load_V2;

typedef struct _iJIT_Method_Load_V3 {
    unsigned int method_id;
    ITT_TRACE_JIT_CODE;
    char *class_file_name;
    char *source_file_name;
    char *module_name;
    iJIT_CodeArchitecture module_arch;
} iJIT_Method_Load_V3, *piJIT_Method_Load_V3;

/* Its code lies within its parent's. */
typedef struct _iJIT_Method_Inline_Load {
    unsigned int method_id;
    unsigned int parent_method_id;
    ITT_TRACE_JIT_CODE;
    char *class_file_name;
    char *source_file_name;
} iJIT_Method_Inline_Load, *piJIT_Method_Inline_Load;

typedef struct _iJIT_Method_Update {
    void *load_address;
    unsigned int size;
    iJIT_SegmentType type;
    const char *data_format;
} iJIT_Method_Update, *piJIT_Method_Update;

#pragma pack(pop)

#pragma GCC visibility push(hidden)

/* Never zero, and unique within the calling module. */
unsigned int iJIT_GetNewMethodID(void);

iJIT_IsProfilingActiveFlags iJIT_IsProfilingActive(void);

/* The profiler's answer, or zero with none. */
int iJIT_NotifyEvent(iJIT_JVM_EVENT event_type, void *data);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
