/* Two readings of a client's fdinfo, and the levels between them. */
#include "gpu_perf/fdinfo.h"

#include "tests/fuzz/fuzzer.h"

static void parse(struct ittg_fdinfo *info, const char *text)
{
    struct ittg_problem problem = {""};
    bool well_formed = ittg_fdinfo_parse(info, text, &problem);

    g_assert_true(well_formed == !*problem.text);
    g_assert_cmpuint(info->use_count, <=, ITTG_MAX_USES);
    for (const struct ittg_fdinfo_use *use = info->uses; use < info->uses + info->use_count; use++)
        g_assert_true(*use->name && ittg_fdinfo_find(info, use->kind, use->name) == use);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *earlier = NULL, *later = NULL;
    struct ittg_fdinfo before, after;

    split_input(data, size, &earlier, &later);
    parse(&before, earlier);
    parse(&after, later);
    for (struct ittg_fdinfo_use *use = after.uses; use < after.uses + after.use_count; use++) {
        double level;
        if (ittg_fdinfo_level(use, &before, size % 3 * 1000000, &level))
            g_assert_true(level >= 0 && level <= (use->kind == ITTG_USE_ENGINE ? 100 : 0x1p64));
    }
    return 0;
}
