/* The facts that the texts of a version 1 capture stood for. tests/released has whole captures. */
#include "analysis/load/format1.h"
#include "tests/unit/unit.h"

/* Upgrades a record of a struct and up to two texts. The result lasts until the next call. */
static struct ittg_event upgrade(enum ittg_record_kind kind, const void *fields, size_t size,
                                 const char *first, const char *second)
{
    static GString *buffer;
    g_autoptr(GString) old = g_string_new_len(fields, (gssize)size);

    g_string_append_len(old, first, (gssize)strlen(first) + 1);
    if (second)
        g_string_append_len(old, second, (gssize)strlen(second) + 1);
    struct ittg_event event = {.kind = kind, .payload = old->str, .payload_size = old->len};
    buffer = buffer ?: g_string_new(NULL);
    assert_true(ittg_format1_upgrade(&event, buffer));
    return event;
}

static void names_gain_their_flags_and_numbers(G_GNUC_UNUSED void **state)
{
#define WAIT(api, call, flags, level)                                                           \
    {                                                                                           \
        {ITTG_CATEGORY_API, ITTG_ROLE_GPU_WAIT, flags, ITTG_API_LEVEL_##level}, api, call, api, \
            call                                                                                \
    }
#define NAME(category, flags, number, ...)                        \
    {                                                             \
        {ITTG_CATEGORY_##category, 0, flags, number}, __VA_ARGS__ \
    }
    static const struct {
        struct ittg_name_facts facts;
        const char *old_domain, *old_text, *domain, *text;
    } cases[] = {
        WAIT("vulkan", "vkWaitForFences", 0, EXPLICIT),
        WAIT("vulkan", "vkWaitSemaphoresKHR", 0, EXPLICIT),
        WAIT("vulkan", "vkGetQueryPoolResults", 0, EXPLICIT),
        WAIT("vulkan", "vkQueueWaitIdle", ITTG_NAME_WAITS_FOR_ALL_WORK, EXPLICIT),
        WAIT("vulkan", "vkDeviceWaitIdle", ITTG_NAME_WAITS_FOR_ALL_WORK, EXPLICIT),
        WAIT("gl", "glClientWaitSync", 0, MANAGED),
        WAIT("gl", "eglClientWaitSyncKHR", 0, MANAGED),
        WAIT("gl", "glFinishFenceNV", 0, MANAGED),
        WAIT("gl", "glGetQueryObjectui64v", 0, MANAGED),
        WAIT("gl", "glFinish", ITTG_NAME_WAITS_FOR_ALL_WORK, MANAGED),
        WAIT("gl", "eglWaitClient", ITTG_NAME_WAITS_FOR_ALL_WORK, MANAGED),
        WAIT("gl", "glReadnPixelsARB", ITTG_NAME_WAITS_FOR_ALL_WORK, MANAGED),
        WAIT("gl", "glGetCompressedTextureSubImage", ITTG_NAME_WAITS_FOR_ALL_WORK, MANAGED),
        WAIT("gl", "glGetNamedBufferSubDataEXT", ITTG_NAME_WAITS_FOR_ALL_WORK, MANAGED),
        NAME(SERIES, ITTG_NAME_PRESENTED, ITTG_API_LEVEL_MANAGED, "gl", "window 0", "gl",
             "window 0"),
        NAME(SERIES, 0, ITTG_API_LEVEL_EXPLICIT, "vulkan", "frame boundary 0", "vulkan",
             "frame boundary 0"),
        NAME(SERIES, ITTG_NAME_BOTH_ENDS_MARKED, 0, "itt", "game", "itt", "game"),
        NAME(COUNTER, ITTG_NAME_WHOLE_DEVICE, 0, "whole GPU (card0)", "a", "whole GPU (card0)",
             "a"),
        NAME(COUNTER, 0, 0, "game", "a", "game", "a"),
        NAME(UNIT, ITTG_NAME_AMOUNT, 0, "bytes per sample", "Read", "bytes", "Read"),
        NAME(UNIT, ITTG_NAME_AMOUNT, 0, "per sample", "Threads", "", "Threads"),
        NAME(UNIT, 0, 0, "upper sample", "", "upper sample", ""),
        NAME(MARKER, ITTG_NAME_PROGRESS_POINT, 0, "omnitrace", "done", "omnitrace", "done"),
        NAME(TASK, ITTG_NAME_OVERFLOW, 0, "", "(too many names)", "", "(too many names)"),
        NAME(TASK, 0, 0, "game", "0x10 tiles", "game", "0x10 tiles"),
        NAME(CODE_OWNER, 0, 12, "", "12", "", ""),
        NAME(FUNCTION, 0, 0x1f40, "/opt/game", "0x1f40 9c0ffe", "/opt/game", "9c0ffe"),
        NAME(FUNCTION, 0, 0, "(kernel)", "(unsampled)", "(kernel)", "(unsampled)"),
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct ittg_format1_name_record old = {7, cases[i].facts.category, cases[i].facts.role};
        struct ittg_event event = upgrade(ITTG_RECORD_FORMAT1_NAME, &old, sizeof(old),
                                          cases[i].old_domain, cases[i].old_text);
        struct ittg_name_record record;

        assert_int_equal(event.kind, ITTG_RECORD_NAME);
        assert_true(ittg_event_take(&event, &record, sizeof(record)));
        assert_int_equal(record.id, 7);
        assert_memory_equal(&record.facts, &cases[i].facts, sizeof(record.facts));
        assert_string_equal(ittg_event_take_text(&event), cases[i].domain);
        assert_string_equal(ittg_event_take_text(&event), cases[i].text);
    }
}

static void clocks_of_software_drivers_gain_their_flag(G_GNUC_UNUSED void **state)
{
    const char *const devices[] = {"Intel(R) Arc(tm) A770", "zink (llvmpipe (LLVM 15.0.6))"};

    for (size_t i = 0; i < G_N_ELEMENTS(devices); i++) {
        struct ittg_format1_clock_record old = {2.5, 3, 36};
        struct ittg_clock_record record,
            expected = {2.5, 3, 36, i ? ITTG_CLOCK_OF_SOFTWARE_DEVICE : 0, 0};
        struct ittg_event event =
            upgrade(ITTG_RECORD_FORMAT1_CLOCK, &old, sizeof(old), devices[i], NULL);

        assert_int_equal(event.kind, ITTG_RECORD_CLOCK);
        assert_true(ittg_event_take(&event, &record, sizeof(record)));
        assert_memory_equal(&record, &expected, sizeof(record));
        assert_string_equal(ittg_event_take_text(&event), devices[i]);
    }
}

static void notes_are_split_at_their_tab(G_GNUC_UNUSED void **state)
{
    struct ittg_event event = upgrade(ITTG_RECORD_FORMAT1_NOTE, "", 0, "Left out\taudio", NULL);
    assert_int_equal(event.kind, ITTG_RECORD_NOTE);
    assert_string_equal(ittg_event_take_text(&event), "Left out");
    assert_string_equal(ittg_event_take_text(&event), "audio");

    event = upgrade(ITTG_RECORD_FORMAT1_NOTE, "", 0, "No timestamps.", NULL);
    assert_string_equal(ittg_event_take_text(&event), "No timestamps.");
    assert_string_equal(ittg_event_take_text(&event), "");
}

static void record_that_is_cut_short_is_malformed(G_GNUC_UNUSED void **state)
{
    const enum ittg_record_kind kinds[] = {ITTG_RECORD_FORMAT1_NAME, ITTG_RECORD_FORMAT1_CLOCK,
                                           ITTG_RECORD_FORMAT1_NOTE};
    g_autoptr(GString) buffer = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        struct ittg_event event = {
            .kind = kinds[i], .payload = "a text with no end, at all", .payload_size = 24};
        assert_false(ittg_format1_upgrade(&event, buffer));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_gain_their_flags_and_numbers),
        cmocka_unit_test(clocks_of_software_drivers_gain_their_flag),
        cmocka_unit_test(notes_are_split_at_their_tab),
        cmocka_unit_test(record_that_is_cut_short_is_malformed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
