#include "symbols/build_id.h"

#include "capture/checksum.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

#define CHECKSUM_PREFIX "sum-"

/* A change further on moves the targets of calls in this part, or else moves no function. */
#define SUMMED_BYTES (1u << 20)

struct ittg_build_id ittg_build_id_of_code(const uint8_t *code, size_t size)
{
    struct ittg_build_id id = {""};

    if (code)
        g_snprintf(id.text, sizeof(id.text), CHECKSUM_PREFIX "%016" PRIx64,
                   ittg_checksum(size, code, MIN(size, SUMMED_BYTES) / 4 * 4));
    return id;
}

bool ittg_build_id_is_linkers(const char *id)
{
    return *id && !id[strspn(id, "0123456789abcdef")];
}

char *ittg_build_id_installed_path(const char *id)
{
    return ittg_build_id_is_linkers(id) && id[1]
               ? g_strdup_printf(ITTG_DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2)
               : NULL;
}

bool ittg_build_id_matches(const char *recorded, const char *id)
{
    const size_t format1_length = 16;

    return *recorded && (strlen(recorded) == format1_length ? g_str_has_prefix(id, recorded)
                                                            : g_str_equal(id, recorded));
}
