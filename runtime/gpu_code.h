/*
 * Shaders, pipelines and GL programs, and what the capture calls them, for any graphics API.
 *
 * The name is the program's label, or else a noun and a hash of the shaders' code. The hash takes
 * no account of their order or of how they were brought together, so a pipeline has the same name
 * whether it is made at once, from libraries or from shader objects. A name enters the capture only
 * when a record needs it.
 *
 * Nothing here takes a lock: one thread at a time may use a code and its parts, except where a
 * comment says otherwise. A code that is NULL for lack of memory may be passed anywhere.
 */
#ifndef ITTG_RUNTIME_GPU_CODE_H
#define ITTG_RUNTIME_GPU_CODE_H

#include "util/atomic.h"
#include "util/handle_map.h"

/* Further shaders count in the hash, but are not listed. Further parts keep their own times. */
#define ITTG_GPU_LISTED_SHADERS 5
#define ITTG_GPU_MAX_PARTS 16

/* These numbers are hashed, so they must never change. */
enum ittg_gpu_stage {
    ITTG_GPU_STAGE_UNKNOWN,
    ITTG_GPU_STAGE_VERTEX,
    ITTG_GPU_STAGE_TESS_CONTROL,
    ITTG_GPU_STAGE_TESS_EVALUATION,
    ITTG_GPU_STAGE_GEOMETRY,
    ITTG_GPU_STAGE_TASK,
    ITTG_GPU_STAGE_MESH,
    ITTG_GPU_STAGE_FRAGMENT,
    ITTG_GPU_STAGE_COMPUTE,
    ITTG_GPU_STAGE_RAY,
    ITTG_GPU_STAGE_BINARY, /* A whole program in a driver's own form. */
    ITTG_GPU_STAGES,
};

struct ittg_gpu_shader {
    uint64_t code_hash;
    uint64_t variant_hash; /* It stands for the entry point and the specialization constants. */
    enum ittg_gpu_stage stage;
};

/* What a draw or a dispatch is recorded with. Both are zero if its code is not known. */
struct ittg_gpu_code_names {
    uint32_t span, pipeline;
};

struct ittg_gpu_code {
    const char *noun; /* It is NULL for a shader. */
    char *label;
    uint64_t hash;
    uint32_t object; /* Its number in the capture. */
    bool is_recorded, has_run;
    uint32_t shader_count, part_count;
    struct ittg_gpu_listed_shader {
        struct ittg_gpu_shader shader;
        char *label;
    } listed[ITTG_GPU_LISTED_SHADERS];
    uint32_t parts[ITTG_GPU_MAX_PARTS];
    ittg_aligned_u64 names[2]; /* These atomic caches are for a draw and for a dispatch. */
};

/* The noun must last. A code starts with no shader, and has no name until it gets one. */
struct ittg_gpu_code *ittg_gpu_code_new(const char *noun);
struct ittg_gpu_code *ittg_gpu_code_new_shader(struct ittg_gpu_shader shader);
void ittg_gpu_code_free(void *code);

/* Adds a shader. If it comes from a module, that becomes a part and gives it its code, and its
 * label unless it has one. Both pointers may be NULL. */
void ittg_gpu_code_add_shader(struct ittg_gpu_code *code, struct ittg_gpu_shader shader,
                              const struct ittg_gpu_code *module, const char *label);

/* Adds the shaders that a part has now. Readers charge a part's time to the first code that has it.
 */
void ittg_gpu_code_add_part(struct ittg_gpu_code *code, const struct ittg_gpu_code *part);

/* The text is copied. NULL takes the label away. */
void ittg_gpu_code_set_label(struct ittg_gpu_code *code, const char *text);

/* Records that the thread's newest open span works on the code. See enum ittg_compile_flags. */
void ittg_gpu_code_record_compile(struct ittg_gpu_code *code, uint32_t flags);

struct ittg_gpu_code_names ittg_gpu_code_names(struct ittg_gpu_code *code, bool of_dispatch);

/* The same if that has been asked since the last label, and else zeros. Any thread may call. */
static inline struct ittg_gpu_code_names ittg_gpu_code_known_names(const struct ittg_gpu_code *code,
                                                                   bool of_dispatch)
{
    uint64_t both = code ? __atomic_load_n(&code->names[of_dispatch], __ATOMIC_RELAXED) : 0;
    return (struct ittg_gpu_code_names){(uint32_t)both, (uint32_t)(both >> 32)};
}

/* The code of parts that are bound side by side. Any of them may be NULL or repeated, and so may
 * the label be NULL. It is the only part, or else belongs to `known`, whose values are freed as
 * codes. */
struct ittg_gpu_code *ittg_gpu_code_combine(struct ittg_handle_map *known, const char *noun,
                                            const char *label, struct ittg_gpu_code *const *parts,
                                            size_t count);

#endif
