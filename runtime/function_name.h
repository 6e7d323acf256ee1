/* How a function is named in the capture. The traced program and the command must do it alike. */
#ifndef ITTG_RUNTIME_FUNCTION_NAME_H
#define ITTG_RUNTIME_FUNCTION_NAME_H

#include "runtime/runtime.h"

#define ITTG_BUILD_ID_BYTES 32

struct ittg_build_id {
    char text[2 * ITTG_BUILD_ID_BYTES + 1];
};

/* It avoids printf, because a signal handler may be the first to call a function. */
static inline struct ittg_build_id ittg_build_id_format(const uint8_t *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    struct ittg_build_id id = {""};

    for (size_t i = 0; i < size && i < ITTG_BUILD_ID_BYTES; i++) {
        id.text[2 * i] = digits[bytes[i] >> 4];
        id.text[2 * i + 1] = digits[bytes[i] & 15];
    }
    return id;
}

/* Returns the name's id. The address is the file's own, or zero for the code that is in no known
 * function. `path` may be NULL. */
static inline uint32_t ittg_function_name_define(const char *path, const char *build_id,
                                                 uint64_t address)
{
    struct ittg_name_facts facts = {
        ITTG_CATEGORY_FUNCTION, .flags = address ? 0 : ITTG_NAME_REST_OF_MODULE, .number = address};
    return ittg_define_name_with(facts, path, build_id);
}

#endif
