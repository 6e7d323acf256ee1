#include "hooks/work.h"

#include "hooks/call.h"
#include "hooks/context.h"
#include "util/guest.h"

#include <stdlib.h>
#include <string.h>

/* Without a limit, a compute program that never flushes would have one endless submission. */
#define MAX_DISPATCHES 1024u

static bool is_recording(void)
{
    return !ittg_is_paused() && !ittg_has_finished();
}

static bool can_stamp(const struct ittg_gl_work *work)
{
    return !work->in_primitive && !work->list_mode && !work->why_untimed;
}

static void abandon_open_spans(struct ittg_gl_context *context)
{
    memset(context->timer.open, 0, sizeof(context->timer.open));
}

/* Makes the last stamp the end of all commands so far. False if that cannot be done. */
static bool stamp_commands(struct ittg_gl_context *context)
{
    struct ittg_gl_work *work = &context->work;
    if (work->unstamped && can_stamp(work)) {
        ittg_gl_timer_stamp(&context->timer);
        work->unstamped = false;
    }
    return !work->unstamped;
}

static void end_span(struct ittg_gl_context *context, enum ittg_gl_lane lane, uint32_t name)
{
    struct ittg_gl_timer *timer = &context->timer;
    if (!timer->open[lane])
        return;
    if (!stamp_commands(context))
        ittg_gl_timer_skip_stamp(timer);
    ittg_gl_timer_end(timer, lane, name);
}

static bool make_room(struct ittg_gl_context *context)
{
    if (ittg_gl_timer_has_room(&context->timer))
        return true;
    ittg_note("Some GL work has no GPU time: too many timer queries were in flight.");
    return false;
}

static void open_submission(struct ittg_gl_context *context)
{
    struct ittg_gl_work *work = &context->work;
    work->in_submission = true;
    work->submissions++;
    work->draws = work->dispatches = 0;
    work->timed = work->unstamped = false;

    if (work->why_untimed) {
        ittg_note(work->why_untimed);
    } else if (is_recording()) {
        if (!ittg_gl_timer_has_room(&context->timer))
            ittg_gl_poll_all(context);
        work->timed = can_stamp(work) && make_room(context);
        if (!work->timed)
            ittg_count_lost(2);
    }
    if (work->timed)
        ittg_gl_timer_begin_submission(&context->timer, work->submissions);
    else
        abandon_open_spans(context);
}

/* Begins the submission and the groups that have been waiting for a command, and what is asked. */
static void begin_spans(struct ittg_gl_context *context, bool pass, bool command)
{
    struct ittg_gl_work *work = &context->work;
    struct ittg_gl_timer *timer = &context->timer;
    bool first = !work->in_submission;
    if (first)
        open_submission(context);

    uint32_t group = work->groups_begun;
    work->groups_begun = work->group_depth;
    uint32_t count = work->group_depth - group + pass + command;
    if (!count || !work->timed)
        return;
    if (!first && !(can_stamp(work) && make_room(context))) {
        ittg_count_lost(2 * (uint64_t)count);
        return;
    }

    if (!first)
        ittg_gl_timer_stamp(timer);
    work->unstamped = false;
    for (; group < work->group_depth && group < ITTG_GL_MAX_GROUPS; group++)
        ittg_gl_timer_begin(timer, ITTG_GL_FIRST_GROUP_LANE + group);
    if (pass) {
        work->pass_name = ittg_gl_target_name(&context->targets, work->pass_target);
        ittg_gl_timer_begin(timer, ITTG_GL_PASS_LANE);
    }
    if (command)
        ittg_gl_timer_begin(timer, ITTG_GL_COMMAND_LANE);
}

void ittg_gl_end_pass(struct ittg_gl_context *context)
{
    end_span(context, ITTG_GL_PASS_LANE, context->work.pass_name);
    context->work.in_pass = false;
}

/* A submission needs a call's span to lie in, and this call may have none. */
static void cut_submission(struct ittg_gl_context *context)
{
    struct ittg_name_facts facts = {ITTG_CATEGORY_API, ITTG_ROLE_SUBMIT, 0, ITTG_API_LEVEL_MANAGED};
    ittg_begin(ittg_name_with_facts(facts, ITTG_GL_DOMAIN, "dispatch limit"));
    ittg_gl_submit(context);
    ittg_end();
    ittg_gl_poll_if_due(context);
}

void ittg_gl_work_begin(struct ittg_gl_context *context, enum ittg_gl_effect effect, GLuint target)
{
    struct ittg_gl_work *work = &context->work;
    if (work->list_mode && effect == ITTG_GL_OPEN_PRIMITIVE)
        work->list_in_primitive = true;
    if (work->detail == ITTG_DETAIL_FRAMES || work->in_primitive || work->list_mode == GL_COMPILE)
        return;

    bool draw = effect >= ITTG_GL_DRAW, dispatch = effect == ITTG_GL_DISPATCH;
    if (dispatch && work->in_submission && work->dispatches >= MAX_DISPATCHES)
        cut_submission(context);
    if (effect >= ITTG_GL_PAINT && target != work->pass_target) {
        ittg_gl_end_pass(context);
        work->pass_target = target;
    }
    bool pass = !work->in_pass && effect >= ITTG_GL_PAINT && work->detail >= ITTG_DETAIL_PASSES;
    bool command = (draw || dispatch) && work->detail == ITTG_DETAIL_CALLS;
    if (dispatch)
        ittg_gl_end_pass(context);
    work->in_pass |= pass;
    if (command)
        work->command_name =
            ittg_gl_gpu_name_of_call(draw ? ITTG_CATEGORY_GPU_DRAW : ITTG_CATEGORY_GPU_DISPATCH);
    if (pass || command || !work->in_submission || work->groups_begun < work->group_depth)
        begin_spans(context, pass, command);

    work->unstamped = work->timed;
    work->draws += draw;
    work->dispatches += dispatch;
    work->in_primitive = effect == ITTG_GL_OPEN_PRIMITIVE;
    work->in_command = command && !work->in_primitive;
}

void ittg_gl_work_end(struct ittg_gl_context *context)
{
    end_span(context, ITTG_GL_COMMAND_LANE, context->work.command_name);
    context->work.in_command = false;
}

void ittg_gl_submit(struct ittg_gl_context *context)
{
    struct ittg_gl_work *work = &context->work;
    if (!work->in_submission || work->in_primitive)
        return;
    ittg_gl_mirror_call();
    ittg_gl_end_pass(context);
    end_span(context, ITTG_GL_SUBMISSION_LANE, ittg_gl_gpu_name_of_call(ITTG_CATEGORY_GPU_SUBMIT));
    work->in_submission = work->unstamped = false;

    ittg_submit(context->track, work->submissions);
    if (work->detail == ITTG_DETAIL_CALLS)
        ittg_command_counts(work->draws, work->dispatches);
}

char *ittg_gl_copy_text(const char *text, GLsizei length)
{
    ITTG_AS_GUEST;
    return text ? strndup(text, length >= 0 && length < ITTG_MAX_TEXT ? length : ITTG_MAX_TEXT)
                : NULL;
}

static uint32_t group_name(const char *text, GLsizei length)
{
    char copy[ITTG_MAX_TEXT + 1];
    if (text && length >= 0) {
        size_t kept = strnlen(text, length < ITTG_MAX_TEXT ? length : ITTG_MAX_TEXT);
        memcpy(copy, text, kept);
        copy[kept] = '\0';
        text = copy;
    }
    return ittg_name(ITTG_CATEGORY_GPU_LABEL, ITTG_GL_DOMAIN, text);
}

void ittg_gl_group_push(const char *text, GLsizei length)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    if (!context)
        return;
    uint32_t depth = context->work.group_depth++;
    if (depth >= ITTG_GL_MAX_GROUPS)
        ittg_count_lost(2);
    else if (is_recording())
        context->work.groups[depth].name = group_name(text, length);
    else
        context->work.groups[depth].text = ittg_gl_copy_text(text, length);
}

void ittg_gl_group_pop(void)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    if (!context || !context->work.group_depth)
        return;
    struct ittg_gl_work *work = &context->work;
    if (work->groups_begun < work->group_depth) /* It is empty, but it is still counted. */
        begin_spans(context, false, false);
    uint32_t depth = work->groups_begun = --work->group_depth;
    if (depth >= ITTG_GL_MAX_GROUPS)
        return;
    struct ittg_gl_group *group = &work->groups[depth];
    enum ittg_gl_lane lane = ITTG_GL_FIRST_GROUP_LANE + depth;
    if (context->timer.open[lane])
        end_span(context, lane, group->name ?: group_name(group->text, -1));
    free(group->text);
    *group = (struct ittg_gl_group){0};
}

void ittg_gl_work_finish(struct ittg_gl_work *work)
{
    for (uint32_t depth = 0; depth < ITTG_GL_MAX_GROUPS; depth++)
        free(work->groups[depth].text);
}

/* Atomic. Some display list holds a query, or an unmatched glBegin or glEnd. Contexts share lists,
 * so from then on any glCallList might do what makes our next call an error. */
static bool has_unruly_list;

static const char unruly_list_note[] =
    "A GL context has no more GPU times, because one of the program's display lists holds a query, "
    "or an unmatched glBegin or glEnd.";

/* GL must not be between glBegin and glEnd. */
static void stop_timing(struct ittg_gl_context *context)
{
    struct ittg_gl_timer *timer = &context->timer;
    if (context->work.why_untimed)
        return;
    ittg_gl_timer_collect(timer, context->work.submissions);
    for (uint32_t slot = 0; slot < timer->queries.count; slot++)
        ittg_gl_queries_give_up(&timer->queries, &timer->driver, timer->queries.names[slot]);
    context->work.why_untimed = unruly_list_note;
    ittg_note(unruly_list_note);
}

static void found_unruly_list(void)
{
    __atomic_store_n(&has_unruly_list, true, __ATOMIC_RELAXED);
}

/* The thread's context, if it has one and there is such a list. */
static struct ittg_gl_context *context_at_risk(void)
{
    bool at_risk = __atomic_load_n(&has_unruly_list, __ATOMIC_RELAXED);
    return at_risk && ittg_gl_detail() > ITTG_DETAIL_FRAMES ? ittg_gl_thread.context : NULL;
}

/* The last chance to stop, should a list be called within the primitive. */
void ittg_gl_primitive_opening(void)
{
    struct ittg_gl_context *context = context_at_risk();
    if (context)
        stop_timing(context);
}

void ittg_gl_list_calling(void)
{
    struct ittg_gl_context *context = context_at_risk();
    if (!context)
        return;
    if (!context->work.in_primitive)
        stop_timing(context);
    else if (!context->work.why_untimed)
        context->work.why_untimed = unruly_list_note;
    /* The list may hold the glEnd. With no more stamps to place, a wrong guess does no harm. */
    context->work.in_primitive = false;
}

void ittg_gl_primitive_closed(void)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    if (!context)
        return;
    if (context->work.list_mode && !context->work.list_in_primitive)
        found_unruly_list();
    context->work.list_in_primitive = false;
    if (context->work.list_mode != GL_COMPILE) {
        context->work.in_primitive = false;
        ittg_gl_work_end(context);
    }
}

void ittg_gl_list_opening(GLuint list, GLenum mode)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    if (!context || !list || (mode != GL_COMPILE && mode != GL_COMPILE_AND_EXECUTE) ||
        context->work.list_mode || context->work.in_primitive)
        return;
    /* The last chance for the stamps that a flush within the list will need. */
    if (mode == GL_COMPILE_AND_EXECUTE)
        begin_spans(context, false, false);
    if (context->work.unstamped && make_room(context))
        stamp_commands(context);
    context->work.list_mode = mode;
}

void ittg_gl_list_closed(void)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    if (!context || context->work.in_primitive)
        return;
    if (context->work.list_in_primitive)
        found_unruly_list();
    context->work.list_mode = 0;
    context->work.list_in_primitive = false;
}

void ittg_gl_program_uses_queries(GLsizei count, const GLuint *names, bool compiled)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    if (!context || !names || context->work.in_primitive)
        return;
    if (compiled && context->work.list_mode) {
        found_unruly_list();
        stop_timing(context);
    }
    for (GLsizei i = 0; i < count; i++)
        ittg_gl_queries_give_up(&context->timer.queries, &context->timer.driver, names[i]);
}

bool ittg_gl_share_disjoint(bool seen_by_program)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    if (!context || !context->timer.driver.reports_disjoint)
        return false;
    if (seen_by_program)
        ittg_gl_timer_distrust(&context->timer);
    bool owed = context->timer.owes_disjoint;
    context->timer.owes_disjoint = false;
    return owed;
}
