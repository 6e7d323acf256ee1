/* ITT's frames. Each domain is a series. */
#include "itt/collector/calls.h"
#include "itt/collector/names.h"

static uint32_t series_of(const __itt_domain *domain)
{
    struct ittg_name_facts facts = {ITTG_CATEGORY_SERIES, .flags = ITTG_NAME_BOTH_ENDS_MARKED};
    return ittg_define_name_with(facts, "itt", domain->nameA);
}

static void frame_edge(const __itt_domain *domain, const __itt_id *id, enum ittg_frame_edge edge)
{
    if (ittg_itt_keeps_domain(domain))
        ittg_emit_frame_edge(series_of(domain), edge,
                             id ? &(struct ittg_frame_key){{id->d1, id->d2, id->d3}} : NULL);
}

static void frame_begin(const __itt_domain *domain, __itt_id *id)
{
    frame_edge(domain, id, ITTG_FRAME_BEGIN);
}

static void frame_end(const __itt_domain *domain, __itt_id *id)
{
    frame_edge(domain, id, ITTG_FRAME_END);
}

static void frame_submit(const __itt_domain *domain, __itt_id *id, __itt_timestamp begin,
                         __itt_timestamp end)
{
    (void)id;
    /* Zero is what __itt_get_timestamp gave before the module was bound. */
    if (begin && ittg_itt_keeps_domain(domain))
        ittg_emit_whole_frame(series_of(domain), begin,
                              end == __itt_timestamp_none ? ittg_monotonic_ns() : end);
}

/* The old API's frame object is its domain. */
static __itt_frame old_frame_create(const char *domain)
{
    return (__itt_frame)ittg_itt_domain(domain);
}

static void old_frame_begin(__itt_frame frame)
{
    frame_begin((const __itt_domain *)frame, NULL);
}

static void old_frame_end(__itt_frame frame)
{
    frame_end((const __itt_domain *)frame, NULL);
}

const struct ittg_itt_call ittg_itt_frame_calls[] = {
    ITTG_ITT_CALL(frame_begin_v3, frame_begin),
    ITTG_ITT_CALL(frame_end_v3, frame_end),
    ITTG_ITT_CALL(frame_submit_v3, frame_submit),
    ITTG_ITT_CALL(frame_create, old_frame_create),
    ITTG_ITT_CALL(frame_begin, old_frame_begin),
    ITTG_ITT_CALL(frame_end, old_frame_end),
    {0},
};
