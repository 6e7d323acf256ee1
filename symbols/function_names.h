/* Writes functions' names and symbols to the capture, each once. One thread at a time. */
#ifndef ITTG_SYMBOLS_FUNCTION_NAMES_H
#define ITTG_SYMBOLS_FUNCTION_NAMES_H

#include "symbols/definition_room.h"
#include "symbols/module.h"

/* The room must outlive it. */
struct ittg_function_names *ittg_function_names_new(struct ittg_definition_room *room);
void ittg_function_names_free(struct ittg_function_names *names);

struct ittg_named_function {
    uint32_t id; /* Of its name. */
    enum ittg_function_origin origin;
};

/* A module, and what the capture calls it. */
struct ittg_named_module {
    struct ittg_module *module;
    const char *path;
    const char *build_id;
};

/* `function` is NULL for the code that is in no known function. `begins` may be NULL, if the module
 * is to be asked. A function with no name makes the capture tell of the module's fault. */
struct ittg_named_function ittg_function_names_of_symbol(struct ittg_function_names *names,
                                                         struct ittg_named_module module,
                                                         struct ittg_symbol *function,
                                                         const struct ittg_source_line *begins);

/* For a function that has no address of its own, as an inlined or a generated one. */
struct ittg_named_function ittg_function_names_of_text(struct ittg_function_names *names,
                                                       const char *module_path, const char *text,
                                                       struct ittg_source_line begins);

/* Says what the places stand for that have this function's name and this address. The outermost of
 * the frames is `function`, unless it has a name of its own. */
void ittg_function_names_define_frames(struct ittg_function_names *names, const char *module_path,
                                       struct ittg_source_frame_record place,
                                       struct ittg_named_function function, const GArray *frames);

void ittg_function_names_tell_of_fault(struct ittg_function_names *names, const char *path,
                                       const char *build_id, enum ittg_module_fault fault);

#endif
