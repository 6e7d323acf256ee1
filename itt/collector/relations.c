/* Ids, groups and relations. Nothing is kept of them here: readers match the ids. */
#include "itt/collector/calls.h"
#include "itt/collector/names.h"
#include "itt/collector/tasks.h"

static const struct ittg_itt_subject nothing = {.kind = ITTG_SUBJECT_NOTHING};

/* Creating an id and destroying it both separate its earlier uses from its later ones. */
static void id_boundary(const __itt_domain *domain, __itt_id id)
{
    if (ittg_itt_keeps_domain(domain))
        ittg_itt_put_identity(nothing, 0, id);
}

static void task_group(const __itt_domain *domain, __itt_id id, __itt_id parent,
                       __itt_string_handle *handle)
{
    if (!ittg_itt_keeps_domain(domain) || ittg_itt_id_is_null(id))
        return;
    ittg_itt_put_identity(nothing, ittg_itt_name(domain, ITTG_CATEGORY_GROUP, handle), id);
    ittg_itt_put_relation(ittg_itt_by_id(id), __itt_relation_is_child_of, parent);
}

static void relation_add(const __itt_domain *domain, __itt_id head, __itt_relation relation,
                         __itt_id tail)
{
    if (ittg_itt_thread_records(domain))
        ittg_itt_put_relation(ittg_itt_id_is_null(head) ? ittg_itt_current_task()
                                                        : ittg_itt_by_id(head),
                              relation, tail);
}

static void relation_add_to_current(const __itt_domain *domain, __itt_relation relation,
                                    __itt_id tail)
{
    relation_add(domain, __itt_null, relation, tail);
}

/* Ids are matched in the order of the calls, so these need not look at their times. */
#define UNUSED_TIME                                    \
    __attribute__((unused)) __itt_clock_domain *clock, \
        __attribute__((unused)) unsigned long long ticks

static void id_boundary_ex(const __itt_domain *domain, UNUSED_TIME, __itt_id id)
{
    id_boundary(domain, id);
}

static void relation_add_ex(const __itt_domain *domain, UNUSED_TIME, __itt_id head,
                            __itt_relation relation, __itt_id tail)
{
    relation_add(domain, head, relation, tail);
}

static void relation_add_to_current_ex(const __itt_domain *domain, UNUSED_TIME,
                                       __itt_relation relation, __itt_id tail)
{
    relation_add_to_current(domain, relation, tail);
}

const struct ittg_itt_call ittg_itt_relation_calls[] = {
    ITTG_ITT_CALL(id_create, id_boundary),
    ITTG_ITT_CALL(id_create_ex, id_boundary_ex),
    ITTG_ITT_CALL(id_destroy, id_boundary),
    ITTG_ITT_CALL(id_destroy_ex, id_boundary_ex),
    ITTG_ITT_CALL(task_group, task_group),
    ITTG_ITT_CALL(relation_add, relation_add),
    ITTG_ITT_CALL(relation_add_ex, relation_add_ex),
    ITTG_ITT_CALL(relation_add_to_current, relation_add_to_current),
    ITTG_ITT_CALL(relation_add_to_current_ex, relation_add_to_current_ex),
    {0},
};
