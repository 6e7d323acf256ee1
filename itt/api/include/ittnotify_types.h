/* Part of <ittnotify.h>: its types and constants. Names, values and layouts are those of Intel's
 * ITT API 3.0. Members named extra1, extra2 and *W are the collector's. */
#ifndef ITT_TRACE_ITTNOTIFY_TYPES_H
#define ITT_TRACE_ITTNOTIFY_TYPES_H

#pragma GCC system_header

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define ITT_MAJOR 3
#define ITT_MINOR 0

#define ITTAPI
#define ITTAPI_CALL
#define LIBITTAPI
#define LIBITTAPI_CALL

#define ITT_OS_WIN 1
#define ITT_OS_LINUX 2
#define ITT_OS_MAC 3
#define ITT_OS_FREEBSD 4
#define ITT_OS_OPENBSD 5
#ifndef ITT_OS
#define ITT_OS ITT_OS_LINUX
#endif

#define ITT_PLATFORM_WIN 1
#define ITT_PLATFORM_POSIX 2
#define ITT_PLATFORM_MAC 3
#define ITT_PLATFORM_FREEBSD 4
#define ITT_PLATFORM_OPENBSD 5
#ifndef ITT_PLATFORM
#define ITT_PLATFORM ITT_PLATFORM_POSIX
#endif

/* The layouts must hold in a program that packs its own structs. */
#pragma pack(push, 8)

typedef char __itt_char;

/* ---- Names and ids ---- */

/* A group of tasks and markers, and a series of frames. Set `flags` to 0 to mute it. */
typedef struct ___itt_domain {
    volatile int flags;
    const char *nameA;
    void *nameW;
    int extra1;
    void *extra2;
    struct ___itt_domain *next;
} __itt_domain;

typedef struct ___itt_string_handle {
    const char *strA;
    void *strW;
    int extra1;
    void *extra2;
    struct ___itt_string_handle *next;
} __itt_string_handle;

typedef struct ___itt_id {
    unsigned long long d1, d2, d3; /* d3 is reserved, and zero. */
} __itt_id;

static const __itt_id __itt_null = {0, 0, 0};

static __inline__ __itt_id __itt_id_make(void *address, unsigned long long extra)
{
    __itt_id id = {0, 0, 0};
    id.d1 = (uintptr_t)address;
    id.d2 = extra;
    return id;
}

typedef enum {
    __itt_scope_unknown,
    __itt_scope_global,
    __itt_scope_track_group,
    __itt_scope_track,
    __itt_scope_task,
    __itt_scope_marker
} __itt_scope;

#define __itt_marker_scope_unknown __itt_scope_unknown
#define __itt_marker_scope_global __itt_scope_global
#define __itt_marker_scope_process __itt_scope_track_group
#define __itt_marker_scope_thread __itt_scope_track
#define __itt_marker_scope_task __itt_scope_task

typedef enum {
    __itt_relation_is_unknown,
    __itt_relation_is_dependent_on,
    __itt_relation_is_sibling_of,
    __itt_relation_is_parent_of,
    __itt_relation_is_continuation_of,
    __itt_relation_is_child_of,
    __itt_relation_is_continued_by,
    __itt_relation_is_predecessor_to
} __itt_relation;

typedef int __itt_event;
typedef int __itt_mark_type;
typedef struct __itt_frame_t *__itt_frame;

#define __itt_attr_barrier 1
#define __itt_attr_mutex 2

/* ---- Control ---- */

typedef enum {
    __itt_collection_scope_host = 1,
    __itt_collection_scope_offload = 2,
    __itt_collection_scope_all = 0x7fffffff
} __itt_collection_scope;

typedef enum {
    __itt_collection_uninitialized,
    __itt_collection_init_fail,
    __itt_collection_collector_absent,
    __itt_collection_collector_exists,
    __itt_collection_init_successful
} __itt_collection_state;

typedef enum __itt_error_code {
    __itt_error_success,
    __itt_error_no_module,
    __itt_error_no_symbol,
    __itt_error_unknown_group,
    __itt_error_cant_read_env,
    __itt_error_env_too_long,
    __itt_error_system
} __itt_error_code;

typedef void __itt_error_handler_t(__itt_error_code code, va_list arguments);

/* ---- Time and tracks ---- */

/* In the collector's units; ours are nanoseconds of CLOCK_MONOTONIC. */
typedef unsigned long long __itt_timestamp;
#define __itt_timestamp_none ((__itt_timestamp)-1LL)

typedef struct ___itt_clock_info {
    unsigned long long clock_freq; /* Ticks in a second. */
    unsigned long long clock_base; /* The clock's reading now. */
} __itt_clock_info;

typedef void (*__itt_get_clock_info_fn)(__itt_clock_info *clock_info, void *data);

typedef struct ___itt_clock_domain {
    __itt_clock_info info;
    __itt_get_clock_info_fn fn;
    void *fn_data;
    int extra1;
    void *extra2;
    struct ___itt_clock_domain *next;
} __itt_clock_domain;

typedef enum ___itt_track_group_type {
    __itt_track_group_type_normal
} __itt_track_group_type;

typedef enum ___itt_track_type {
    __itt_track_type_normal,
    __itt_track_type_queue
} __itt_track_type;

typedef struct ___itt_track_group {
    __itt_string_handle *name;
    struct ___itt_track *track;
    __itt_track_group_type tgtype;
    int extra1;
    void *extra2;
    struct ___itt_track_group *next;
} __itt_track_group;

typedef struct ___itt_track {
    __itt_string_handle *name;
    __itt_track_group *group;
    __itt_track_type ttype;
    int extra1;
    void *extra2;
    struct ___itt_track *next;
} __itt_track;

/* ---- Metadata and counters ---- */

typedef enum {
    __itt_metadata_unknown,
    __itt_metadata_u64,
    __itt_metadata_s64,
    __itt_metadata_u32,
    __itt_metadata_s32,
    __itt_metadata_u16,
    __itt_metadata_s16,
    __itt_metadata_float,
    __itt_metadata_double
} __itt_metadata_type;

typedef struct ___itt_counter *__itt_counter;

typedef enum {
    __itt_context_unknown,
    __itt_context_nameA,
    __itt_context_nameW,
    __itt_context_deviceA,
    __itt_context_deviceW,
    __itt_context_unitsA,
    __itt_context_unitsW,
    __itt_context_pci_addrA,
    __itt_context_pci_addrW,
    __itt_context_tid,
    __itt_context_max_val,
    __itt_context_bandwidth_flag,
    __itt_context_latency_flag,
    __itt_context_occupancy_flag,
    __itt_context_on_thread_flag,
    __itt_context_is_abs_val_flag,
    __itt_context_cpu_instructions_flag,
    __itt_context_cpu_cycles_flag
} __itt_context_type;

#define __itt_context_name __itt_context_nameA
#define __itt_context_device __itt_context_deviceA
#define __itt_context_units __itt_context_unitsA
#define __itt_context_pci_addr __itt_context_pci_addrA

typedef struct ___itt_context_metadata {
    __itt_context_type type;
    void *value; /* A text; from __itt_context_tid on, a 64-bit number. */
} __itt_context_metadata;

typedef struct ___itt_counter_metadata {
    __itt_counter counter;
    __itt_context_type type;
    const char *str_valueA;
    void *str_valueW;
    unsigned long long value;
    int extra1;
    void *extra2;
    struct ___itt_counter_metadata *next;
} __itt_counter_metadata;

/* ---- For the calls that itt-trace does not show ---- */

typedef struct ___itt_histogram {
    const __itt_domain *domain;
    const char *nameA;
    void *nameW;
    __itt_metadata_type x_type;
    __itt_metadata_type y_type;
    int extra1;
    void *extra2;
    struct ___itt_histogram *next;
} __itt_histogram;

typedef enum {
    __itt_module_type_unknown,
    __itt_module_type_elf,
    __itt_module_type_coff
} __itt_module_type;

typedef enum {
    itt_section_type_unknown,
    itt_section_type_bss,
    itt_section_type_data,
    itt_section_type_text
} __itt_section_type;

#define __itt_section_exec 0x20000000
#define __itt_section_read 0x40000000
#define __itt_section_write 0x80000000

typedef struct ___itt_section_info {
    const char *name;
    __itt_section_type type;
    size_t flags;
    void *start_addr;
    size_t size;
    size_t file_offset;
} __itt_section_info;

typedef struct ___itt_module_object {
    unsigned int version;
    __itt_id module_id;
    __itt_module_type module_type;
    const char *module_name;
    void *module_buffer;
    size_t module_size;
    __itt_section_info *section_array;
    size_t section_number;
} __itt_module_object;

typedef void *__itt_heap_function;
#define __itt_heap_leaks 1
#define __itt_heap_growth 2

typedef unsigned char __itt_pt_region;
typedef struct ___itt_caller *__itt_caller;

typedef enum __itt_suppress_mode {
    __itt_unsuppress_range,
    __itt_suppress_range
} __itt_suppress_mode_t;

#define __itt_suppress_threading_errors 0x000000ff
#define __itt_suppress_memory_errors 0x0000ff00
#define __itt_suppress_all_errors 0x7fffffff

typedef void *__itt_model_site, *__itt_model_site_instance;
typedef void *__itt_model_task, *__itt_model_task_instance;

typedef enum {
    __itt_model_disable_observation,
    __itt_model_disable_collection
} __itt_model_disable;

typedef enum {
    __itt_e_first,
    __itt_e_char = __itt_e_first,
    __itt_e_uchar,
    __itt_e_int16,
    __itt_e_uint16,
    __itt_e_int32,
    __itt_e_uint32,
    __itt_e_int64,
    __itt_e_uint64,
    __itt_e_float,
    __itt_e_double,
    __itt_e_last = __itt_e_double
} __itt_av_data_type;

typedef int __itt_state_t;

typedef enum __itt_obj_state {
    __itt_obj_state_err,
    __itt_obj_state_clr,
    __itt_obj_state_set,
    __itt_obj_state_use
} __itt_obj_state_t;

typedef enum __itt_thr_state {
    __itt_thr_state_err,
    __itt_thr_state_clr,
    __itt_thr_state_set
} __itt_thr_state_t;

typedef enum __itt_obj_prop {
    __itt_obj_prop_watch = 1,
    __itt_obj_prop_ignore,
    __itt_obj_prop_sharable
} __itt_obj_prop_t;

typedef enum __itt_thr_prop {
    __itt_thr_prop_quiet = 1
} __itt_thr_prop_t;

#pragma pack(pop)

#endif
