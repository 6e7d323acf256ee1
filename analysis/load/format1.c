/* The texts below are those that version 1 wrote. They stay as they are when today's change. */
#include "analysis/load/format1.h"

#include "util/renderer.h"

#include <string.h>

#define AMOUNT_SUFFIX "per sample"

/* `length` leaves out the zero byte, which this adds. */
static void append_text(GString *buffer, const char *text, size_t length)
{
    g_string_append_c(g_string_append_len(buffer, text, (gssize)length), '\0');
}

static enum ittg_api_level api_level(const char *domain)
{
    if (g_str_equal(domain, "gl"))
        return ITTG_API_LEVEL_MANAGED;
    return g_str_equal(domain, "vulkan") ? ITTG_API_LEVEL_EXPLICIT : ITTG_API_LEVEL_NONE;
}

static bool waits_for_all_work(const char *call)
{
    static const char *const patterns[] = {
        "vk*WaitIdle",   "glFinish",       "glXWaitGL",    "eglWaitGL",
        "eglWaitClient", "glRead*Pixels*", "glGet*Image*", "glGet*BufferSubData*"};

    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        if (g_pattern_match_simple(patterns[i], call))
            return true;
    }
    return false;
}

static uint32_t flags_of(const struct ittg_format1_name_record *old, const char *domain,
                         const char *text)
{
    switch (old->category) {
    case ITTG_CATEGORY_API:
        return old->role == ITTG_ROLE_GPU_WAIT && waits_for_all_work(text)
                   ? ITTG_NAME_WAITS_FOR_ALL_WORK
                   : 0;
    case ITTG_CATEGORY_SERIES:
        if (g_str_equal(domain, "itt"))
            return ITTG_NAME_BOTH_ENDS_MARKED;
        return g_str_has_prefix(text, "frame boundary") ? 0 : ITTG_NAME_PRESENTED;
    case ITTG_CATEGORY_COUNTER:
        return g_str_has_prefix(domain, "whole GPU") ? ITTG_NAME_WHOLE_DEVICE : 0;
    case ITTG_CATEGORY_UNIT:
        return g_str_equal(domain, AMOUNT_SUFFIX) || g_str_has_suffix(domain, " " AMOUNT_SUFFIX)
                   ? ITTG_NAME_AMOUNT
                   : 0;
    case ITTG_CATEGORY_TASK:
    case ITTG_CATEGORY_MARKER:
        return g_str_equal(domain, "omnitrace") ? ITTG_NAME_PROGRESS_POINT : 0;
    default:
        return 0;
    }
}

/* Leaves in `text` what is not part of the number. */
static uint64_t take_number(enum ittg_category category, const char *domain, const char **text)
{
    char *rest = NULL;
    uint64_t number = 0;

    if (category == ITTG_CATEGORY_API || category == ITTG_CATEGORY_SERIES)
        number = api_level(domain);
    else if (category == ITTG_CATEGORY_CODE_OWNER)
        number = g_ascii_strtoull(*text, &rest, 10);
    else if (category == ITTG_CATEGORY_FUNCTION && g_str_has_prefix(*text, "0x"))
        number = g_ascii_strtoull(*text, &rest, 16); /* Then come a space and the build id. */
    if (rest)
        *text = rest + (*rest == ' ');
    return number;
}

static bool upgrade_name(struct ittg_event *event, GString *buffer)
{
    struct ittg_format1_name_record old;
    const char *domain = ittg_event_take_with_text(event, &old, sizeof(old));
    const char *text = domain ? ittg_event_take_text(event) : NULL;
    if (!text)
        return false;

    struct ittg_name_record record = {{old.category, old.role, flags_of(&old, domain, text), 0},
                                      .id = old.id};
    if (g_str_has_prefix(text, "(too many names"))
        record.facts.flags |= ITTG_NAME_OVERFLOW;
    record.facts.number = take_number(old.category, domain, &text);
    size_t domain_length = strlen(domain);
    if (record.facts.flags & ITTG_NAME_AMOUNT)
        domain_length -= MIN(domain_length, strlen(" " AMOUNT_SUFFIX));

    event->kind = ITTG_RECORD_NAME;
    g_string_append_len(buffer, (const char *)&record, sizeof(record));
    append_text(buffer, domain, domain_length);
    append_text(buffer, text, strlen(text));
    return true;
}

static bool upgrade_clock(struct ittg_event *event, GString *buffer)
{
    struct ittg_format1_clock_record old;
    const char *device = ittg_event_take_with_text(event, &old, sizeof(old));
    if (!device)
        return false;

    struct ittg_clock_record record = {
        old.ns_per_tick, old.id, old.valid_bits,
        .flags = ittg_renderer_is_software(device) ? ITTG_CLOCK_OF_SOFTWARE_DEVICE : 0};
    event->kind = ITTG_RECORD_CLOCK;
    g_string_append_len(buffer, (const char *)&record, sizeof(record));
    append_text(buffer, device, strlen(device));
    return true;
}

/* A tab stood between a heading and its item. */
static bool upgrade_note(struct ittg_event *event, GString *buffer)
{
    const char *text = ittg_event_take_text(event);
    if (!text)
        return false;

    size_t length = strcspn(text, "\t");
    const char *item = text + length + (text[length] != '\0');
    event->kind = ITTG_RECORD_NOTE;
    append_text(buffer, text, length);
    append_text(buffer, item, strlen(item));
    return true;
}

bool ittg_format1_upgrade(struct ittg_event *event, GString *buffer)
{
    bool well_formed;

    g_string_truncate(buffer, 0);
    if (event->kind == ITTG_RECORD_FORMAT1_NAME)
        well_formed = upgrade_name(event, buffer);
    else if (event->kind == ITTG_RECORD_FORMAT1_CLOCK)
        well_formed = upgrade_clock(event, buffer);
    else if (event->kind == ITTG_RECORD_FORMAT1_NOTE)
        well_formed = upgrade_note(event, buffer);
    else
        return true;
    event->payload = buffer->str;
    event->payload_size = buffer->len;
    return well_formed;
}
