#include "gpu_perf/fdinfo.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r"
#define LONGEST_LINE 160

struct fdinfo_unit {
    const char *name;
    uint64_t factor;
};

static const struct fdinfo_unit no_unit[] = {{"", 1}, {0}};
static const struct fdinfo_unit time_units[] = {{"ns", 1}, {0}};
static const struct fdinfo_unit size_units[] = {
    {"", 1}, {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}, {0}};

/* A prefix that starts with another comes before it. */
static const struct fdinfo_key {
    const char *prefix;
    enum ittg_fdinfo_use_kind kind;
    enum ittg_fdinfo_use_field field;
    const struct fdinfo_unit *units;
} keys[] = {
    {"drm-engine-capacity-", ITTG_USE_ENGINE, ITTG_USE_CAPACITY, no_unit},
    {"drm-engine-", ITTG_USE_ENGINE, ITTG_USE_BUSY_NS, time_units},
    {"drm-cycles-", ITTG_USE_ENGINE, ITTG_USE_CYCLES, no_unit},
    {"drm-total-cycles-", ITTG_USE_ENGINE, ITTG_USE_TOTAL_CYCLES, no_unit},
    {"drm-total-", ITTG_USE_MEMORY, ITTG_USE_TOTAL_BYTES, size_units},
    {"drm-resident-", ITTG_USE_MEMORY, ITTG_USE_RESIDENT_BYTES, size_units},
    /* Older kernels have this in place of drm-resident-. */
    {"drm-memory-", ITTG_USE_MEMORY, ITTG_USE_RESIDENT_BYTES, size_units},
};

static char *trim(char *text)
{
    size_t length = strlen(text);
    while (length && strchr(BLANKS, text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, BLANKS);
}

static bool parse_number(const char *text, const struct fdinfo_unit *unit, uint64_t *value)
{
    char *end;

    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || errno)
        return false;
    for (end += strspn(end, BLANKS); unit->name; unit++) {
        if (strcmp(end, unit->name) == 0)
            return !__builtin_mul_overflow(number, unit->factor, value);
    }
    return false;
}

static bool copy_name(char *name, const char *text)
{
    size_t length = strlen(text);
    if (!length || length >= ITTG_DRM_TEXT_SIZE)
        return false;
    memcpy(name, text, length + 1);
    return true;
}

const struct ittg_fdinfo_use *ittg_fdinfo_find(const struct ittg_fdinfo *info,
                                               enum ittg_fdinfo_use_kind kind, const char *name)
{
    for (const struct ittg_fdinfo_use *use = info->uses; use < info->uses + info->use_count;
         use++) {
        if (use->kind == kind && strcmp(use->name, name) == 0)
            return use;
    }
    return NULL;
}

static bool parse_use(struct ittg_fdinfo *info, const struct fdinfo_key *key, const char *name,
                      const char *text)
{
    const struct ittg_fdinfo_use *known = ittg_fdinfo_find(info, key->kind, name);
    size_t index = known ? (size_t)(known - info->uses) : info->use_count;
    uint64_t value;

    if (index == ITTG_MAX_USES || !parse_number(text, key->units, &value) ||
        (key->field == ITTG_USE_CAPACITY && !value) || !copy_name(info->uses[index].name, name))
        return false;
    info->use_count += !known;
    info->uses[index].kind = key->kind;
    info->uses[index].has[key->field] = true;
    info->uses[index].values[key->field] = value;
    return true;
}

static bool parse_line(struct ittg_fdinfo *info, char *line)
{
    char *colon = strchr(line, ':');
    if (!colon)
        return false;
    *colon = '\0';
    const char *name = trim(line), *text = trim(colon + 1);

    if (strcmp(name, "drm-driver") == 0)
        return copy_name(info->driver, text);
    if (strcmp(name, "drm-pdev") == 0)
        return copy_name(info->address, text);
    if (strcmp(name, "drm-client-id") == 0) {
        info->is_client = parse_number(text, no_unit, &info->client_id);
        return info->is_client;
    }
    for (const struct fdinfo_key *key = keys; key < keys + sizeof(keys) / sizeof(keys[0]); key++) {
        size_t length = strlen(key->prefix);
        if (strncmp(name, key->prefix, length) == 0)
            return parse_use(info, key, name + length, text);
    }
    return true;
}

bool ittg_fdinfo_parse(struct ittg_fdinfo *info, const char *text, struct ittg_problem *problem)
{
    bool well_formed = true;

    *info = (struct ittg_fdinfo){0};
    for (const char *end; *text; text = *end ? end + 1 : end) {
        char line[LONGEST_LINE];
        end = strchrnul(text, '\n');
        int length = end - text < LONGEST_LINE ? (int)(end - text) : LONGEST_LINE - 1;

        /* A line with no end was cut, perhaps in the middle of its number. */
        snprintf(line, sizeof(line), "%.*s", length, text);
        if (strncmp(line, "drm-", strlen("drm-")) != 0 || (*end && parse_line(info, line)))
            continue;
        if (well_formed)
            ittg_problem_set(problem, "its line \"%.*s\" is malformed, and is left out.", length,
                             text);
        well_formed = false;
    }
    return well_formed;
}

static uint64_t advance(struct ittg_fdinfo_use *use, const struct ittg_fdinfo_use *before,
                        enum ittg_fdinfo_use_field field)
{
    uint64_t earlier = before ? before->values[field] : 0;
    if (use->values[field] < earlier)
        use->values[field] = earlier;
    return use->values[field] - earlier;
}

static bool engine_load(struct ittg_fdinfo_use *use, const struct ittg_fdinfo_use *before,
                        uint64_t elapsed_ns, double *percent)
{
    uint64_t busy, whole;

    if (use->has[ITTG_USE_BUSY_NS]) {
        /* amdgpu lists an engine only once it has been used, so a new one counts from zero. */
        if (before && !before->has[ITTG_USE_BUSY_NS])
            return false;
        busy = advance(use, before, ITTG_USE_BUSY_NS);
        whole = elapsed_ns;
    } else if (before && use->has[ITTG_USE_CYCLES] && use->has[ITTG_USE_TOTAL_CYCLES] &&
               before->has[ITTG_USE_CYCLES] && before->has[ITTG_USE_TOTAL_CYCLES]) {
        busy = advance(use, before, ITTG_USE_CYCLES);
        whole = advance(use, before, ITTG_USE_TOTAL_CYCLES);
    } else {
        return false;
    }
    if (!whole)
        return false;

    /* Some drivers count a job's time only when it ends, all in one interval. */
    double share = (double)busy / (double)whole / (double)(use->values[ITTG_USE_CAPACITY] ?: 1);
    *percent = share < 1 ? 100 * share : 100;
    return true;
}

bool ittg_fdinfo_level(struct ittg_fdinfo_use *use, const struct ittg_fdinfo *before,
                       uint64_t elapsed_ns, double *level)
{
    if (use->kind == ITTG_USE_ENGINE)
        return engine_load(use, ittg_fdinfo_find(before, use->kind, use->name), elapsed_ns, level);
    bool has_resident = use->has[ITTG_USE_RESIDENT_BYTES];
    *level = (double)use->values[has_resident ? ITTG_USE_RESIDENT_BYTES : ITTG_USE_TOTAL_BYTES];
    return true;
}
