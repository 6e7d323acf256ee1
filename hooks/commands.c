#include "hooks/commands.h"

#include "hooks/drawable.h"
#include "hooks/overlay.h"
#include "hooks/thread.h"
#include "runtime/gpu_waits.h"
#include "runtime/overlay_name.h"
#include "util/guest.h"

#include <stdio.h>
#include <string.h>

/* Without a limit, a compute program that never flushes would have one endless submission. */
#define MAX_DISPATCHES 1024u

void ittg_gl_commands_start(struct ittg_gl_commands *commands, enum ittg_gl_system system)
{
    static uint32_t track_count;

    commands->detail = ittg_gl_entries_detail();
    commands->stamps.measures_cost = commands->detail == ITTG_DETAIL_CALLS;
    if (commands->detail == ITTG_DETAIL_FRAMES)
        return;
    ittg_gl_timestamps_start(&commands->stamps, system);
    struct ittg_track_record track = {.kind = ITTG_QUEUE_CONTEXT,
                                      .clock = commands->stamps.clock.id};
    track.valid_bits = track.clock ? commands->stamps.driver.timestamp_bits : 64;
    if (!track.clock)
        commands->why_untimed = "A GL context has no timer queries, so its work has no GPU times. "
                                "They need GL 3.3, GL_ARB_timer_query or "
                                "GL_EXT_disjoint_timer_query.";
    char name[32];
    snprintf(name, sizeof(name), "GL context %u",
             __atomic_fetch_add(&track_count, 1, __ATOMIC_RELAXED));
    ittg_define_queue(&track, name);
    commands->track = track.id;
}

void ittg_gl_commands_finish(struct ittg_gl_commands *commands)
{
    ittg_gl_timestamps_finish(&commands->stamps);
    ittg_gl_framebuffer_names_finish(&commands->framebuffers);
    for (uint32_t depth = 0; depth < ITTG_GL_MAX_GROUPS; depth++)
        free(commands->groups[depth].text);
}

static bool can_stamp(const struct ittg_gl_commands *commands)
{
    return !commands->in_primitive && !commands->list_mode && !commands->why_untimed;
}

/* Makes the last stamp the end of all commands so far. False if that cannot be done. */
static bool stamp_commands(struct ittg_gl_commands *commands)
{
    if (commands->unstamped && can_stamp(commands)) {
        ittg_gl_timestamps_issue(&commands->stamps, true);
        commands->unstamped = false;
    }
    return !commands->unstamped;
}

static void begin_span(struct ittg_gl_commands *commands, bool *open, enum ittg_gpu_span_kind kind)
{
    *open = true;
    ittg_gl_timestamps_begin_span(&commands->stamps, kind);
}

/* False if the span is not open. Else it has its last stamp, and its end must be marked. */
static bool close_span(struct ittg_gl_commands *commands, bool *open)
{
    if (!*open)
        return false;
    *open = false;
    if (!stamp_commands(commands))
        ittg_gl_timestamps_miss(&commands->stamps);
    return true;
}

static void end_span(struct ittg_gl_commands *commands, bool *open, enum ittg_gpu_span_kind kind,
                     uint32_t name)
{
    if (close_span(commands, open))
        ittg_gl_timestamps_end_span(&commands->stamps, kind, name);
}

static void name_pass(struct ittg_gl_commands *commands)
{
    commands->pass_name = ittg_gl_framebuffer_name(&commands->framebuffers, commands->pass_target,
                                                   commands->pass_resumes);
}

static bool make_room(struct ittg_gl_commands *commands)
{
    if (ittg_gl_timestamps_have_room(&commands->stamps))
        return true;
    ittg_define_note("Some GL work has no GPU time: too many timer queries were in flight.");
    return false;
}

/* For a stamp that no span needs. */
static void stamp_if_possible(struct ittg_gl_commands *commands)
{
    if (commands->unstamped && make_room(commands))
        stamp_commands(commands);
}

static void open_submission(struct ittg_gl_commands *commands)
{
    commands->in_submission = true;
    commands->submissions++;
    commands->draws = commands->dispatches = 0;
    commands->timed = commands->unstamped = false;

    if (commands->why_untimed) {
        ittg_define_note(commands->why_untimed);
    } else if (ittg_run_is_recording()) {
        if (!ittg_gl_timestamps_have_room(&commands->stamps) && !commands->in_primitive)
            ittg_gl_timestamps_collect(&commands->stamps, commands->submissions);
        commands->timed = can_stamp(commands) && make_room(commands);
        if (!commands->timed)
            ittg_emit_lost(2);
    }
    commands->open.submission = commands->timed;
    if (commands->timed)
        ittg_gl_timestamps_begin_submission(&commands->stamps, commands->track,
                                            commands->submissions);
    else
        commands->open = (struct ittg_gl_open_spans){0};
}

/* Begins the submission and the groups that have been waiting for a command, and what is asked. */
static void begin_spans(struct ittg_gl_commands *commands, bool pass, bool command)
{
    bool first = !commands->in_submission;
    if (first)
        open_submission(commands);

    uint32_t group = commands->groups_begun;
    commands->groups_begun = commands->group_depth;
    uint32_t count = commands->group_depth - group + pass + command;
    if (!count || !commands->timed)
        return;
    if (!first && !(can_stamp(commands) && make_room(commands))) {
        ittg_emit_lost(2 * (uint64_t)count);
        return;
    }

    if (!first)
        ittg_gl_timestamps_issue(&commands->stamps, commands->unstamped);
    commands->unstamped = false;
    for (; group < commands->group_depth && group < ITTG_GL_MAX_GROUPS; group++)
        begin_span(commands, &commands->open.groups[group], ITTG_GPU_SPAN_LABEL);
    if (pass) {
        commands->pass_resumes = commands->pass_is_cut;
        name_pass(commands);
        begin_span(commands, &commands->open.pass, ITTG_GPU_SPAN_PASS);
    }
    if (command)
        begin_span(commands, &commands->open.command, ITTG_GPU_SPAN_COMMAND);
}

static void end_pass(struct ittg_gl_commands *commands)
{
    end_span(commands, &commands->open.pass, ITTG_GPU_SPAN_PASS, commands->pass_name);
    commands->in_pass = commands->pass_is_cut = false;
}

/* A submission needs a call's span to lie in, and this call may have none. */
static void cut_submission(struct ittg_gl_commands *commands, const char *reason)
{
    struct ittg_name_facts facts = {ITTG_CATEGORY_API, ITTG_ROLE_SUBMIT, 0, ITTG_API_LEVEL_MANAGED};
    ittg_emit_begin(ittg_define_name_with(facts, ITTG_GL_DOMAIN, reason));
    ittg_gl_commands_submit(commands);
    ittg_emit_end();
    ittg_gl_timestamps_collect_if_due(&commands->stamps, commands->submissions - 1);
}

void ittg_gl_commands_set_owner(struct ittg_gl_commands *commands, bool is_overlay)
{
    if (is_overlay == commands->of_overlay || commands->in_primitive)
        return;
    if (commands->in_submission)
        cut_submission(commands, "overlay");
    commands->of_overlay = is_overlay;
}

/* Dispatches get a stamp before other work follows them. That stamp is flushed, and the GPU may
 * then wait long for the next batch. So that batch opens with a stamp too. */
static void keep_compute_apart(struct ittg_gl_commands *commands, bool dispatch, bool will_stamp)
{
    struct ittg_gl_timestamps *stamps = &commands->stamps;
    if (stamps->computing && !dispatch)
        stamp_if_possible(commands);
    if (stamps->flushed && !will_stamp && can_stamp(commands) && make_room(commands))
        ittg_gl_timestamps_issue(stamps, false);
}

static void begin_unpainted_work(struct ittg_gl_commands *commands, bool dispatch)
{
    struct ittg_gl_timestamps *stamps = &commands->stamps;
    stamps->computing |= dispatch && stamps->driver.computes_apart;
    if (stamps->driver.holds_work) {
        commands->in_command = commands->may_block = true;
        ittg_gl_timestamps_before_blocking(stamps);
    }
}

void ittg_gl_commands_begin(struct ittg_gl_commands *commands, enum ittg_gl_effect effect,
                            GLuint target)
{
    ittg_gpu_polls_interrupt();
    if (effect == ITTG_GL_OPEN_PRIMITIVE) {
        commands->opens_primitive = !commands->in_primitive;
        commands->list_in_primitive = commands->list_mode;
    }
    if (commands->detail == ITTG_DETAIL_FRAMES || commands->in_primitive ||
        commands->list_mode == GL_COMPILE)
        return;

    bool draw = effect >= ITTG_GL_DRAW, dispatch = effect == ITTG_GL_DISPATCH;
    if (dispatch && commands->in_submission && commands->dispatches >= MAX_DISPATCHES)
        cut_submission(commands, "dispatch limit");
    if (effect >= ITTG_GL_PAINT && target != commands->pass_target) {
        end_pass(commands);
        commands->pass_target = target;
    }
    /* An overlay's passes and draws would be taken for the program's. */
    enum ittg_detail detail = commands->of_overlay ? ITTG_DETAIL_SUBMITS : commands->detail;
    bool pass = !commands->in_pass && effect >= ITTG_GL_PAINT && detail >= ITTG_DETAIL_PASSES;
    bool command = (draw || dispatch) && detail == ITTG_DETAIL_CALLS;
    if (dispatch)
        end_pass(commands);
    commands->in_pass |= pass;
    if (command) {
        commands->command_name =
            ittg_gl_thread_gpu_name(draw ? ITTG_CATEGORY_GPU_DRAW : ITTG_CATEGORY_GPU_DISPATCH);
        commands->command_dispatches = dispatch;
        commands->command = (struct ittg_draw_facts){.call = ittg_gl_thread_call_name()};
    }
    bool begins_span = pass || command || !commands->in_submission ||
                       commands->groups_begun < commands->group_depth;
    if (commands->stamps.driver.computes_apart && commands->in_submission && commands->timed)
        keep_compute_apart(commands, dispatch, begins_span);
    if (begins_span)
        begin_spans(commands, pass, command);

    commands->unstamped = commands->timed;
    commands->draws += draw;
    commands->dispatches += dispatch;
    commands->in_primitive = effect == ITTG_GL_OPEN_PRIMITIVE;
    commands->in_command = command && !commands->in_primitive;
    if (effect < ITTG_GL_PAINT && commands->timed)
        begin_unpainted_work(commands, dispatch);
}

void ittg_gl_commands_end(struct ittg_gl_commands *commands)
{
    if (commands->may_block && ittg_gl_timestamps_after_blocking(&commands->stamps))
        stamp_if_possible(commands);
    if (close_span(commands, &commands->open.command)) {
        struct ittg_gpu_code_names code = commands->code_names[commands->command_dispatches];
        commands->command.pipeline = code.pipeline;
        ittg_gl_timestamps_end_draw(&commands->stamps, code.span ?: commands->command_name,
                                    &commands->command);
    }
    commands->in_command = commands->may_block = false;
}

struct ittg_draw_facts ittg_gl_draw_size(enum ittg_draw_unit unit, GLsizei draws,
                                         const GLsizei *counts, GLsizei instances)
{
    uint64_t total = 0;
    for (GLsizei i = 0; counts && i < draws; i++)
        total += counts[i] > 0 ? (uint64_t)counts[i] : 0;
    return ittg_gpu_draw_size(unit, total, instances > 0 ? (uint32_t)instances : 0);
}

void ittg_gl_commands_submit(struct ittg_gl_commands *commands)
{
    if (!commands->in_submission || commands->in_primitive)
        return;
    ittg_gl_thread_begin_foreign_task();
    bool cuts_pass = commands->in_pass || commands->pass_is_cut;
    end_pass(commands);
    commands->pass_is_cut = cuts_pass;
    end_span(commands, &commands->open.submission, ITTG_GPU_SPAN_SUBMIT,
             commands->of_overlay ? ittg_define_overlay_name(ittg_gl_overlay.path)
                                  : ittg_gl_thread_gpu_name(ITTG_CATEGORY_GPU_SUBMIT));
    commands->in_submission = commands->unstamped = false;

    ittg_gpu_polls_note_progress();
    ittg_emit_submit(commands->track, commands->submissions);
    if (__atomic_load_n(&ittg_gl_drawable_count, __ATOMIC_RELAXED) > 1 && commands->window)
        ittg_emit_submit_target(commands->window);
    if (commands->detail == ITTG_DETAIL_CALLS && !commands->of_overlay)
        ittg_emit_command_counts(commands->draws, commands->dispatches,
                                 commands->stamps.cost_ticks);
    commands->stamps.cost_ticks = 0;
    commands->of_overlay = false;
}

static char *copy_text(const char *text, GLsizei length)
{
    ITTG_AS_GUEST;
    return text ? strndup(text, length >= 0 && length < ITTG_MAX_TEXT ? length : ITTG_MAX_TEXT)
                : NULL;
}

char *ittg_gl_copy_label(const char *text, GLsizei length)
{
    return text && length && *text ? copy_text(text, length) : NULL;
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
    return ittg_define_name(ITTG_CATEGORY_GPU_LABEL, ITTG_GL_DOMAIN, text);
}

void ittg_gl_commands_push_group(struct ittg_gl_commands *commands, const char *text,
                                 GLsizei length)
{
    uint32_t depth = commands->group_depth++;
    if (depth >= ITTG_GL_MAX_GROUPS)
        ittg_emit_lost(2);
    else if (ittg_run_is_recording())
        commands->groups[depth].name = group_name(text, length);
    else
        commands->groups[depth].text = copy_text(text, length);
}

void ittg_gl_commands_pop_group(struct ittg_gl_commands *commands)
{
    if (!commands->group_depth)
        return;
    if (commands->groups_begun < commands->group_depth) /* It is empty, but it is still counted. */
        begin_spans(commands, false, false);
    uint32_t depth = commands->groups_begun = --commands->group_depth;
    if (depth >= ITTG_GL_MAX_GROUPS)
        return;
    struct ittg_gl_group *group = &commands->groups[depth];
    bool *open = &commands->open.groups[depth];
    if (*open)
        end_span(commands, open, ITTG_GPU_SPAN_LABEL, group->name ?: group_name(group->text, -1));
    free(group->text);
    *group = (struct ittg_gl_group){0};
}

void ittg_gl_commands_stamp_ahead(struct ittg_gl_commands *commands, bool list_executes)
{
    if (list_executes)
        begin_spans(commands, false, false);
    stamp_if_possible(commands);
}

static bool is_for_drawing(GLenum target)
{
    return target == GL_FRAMEBUFFER || target == GL_DRAW_FRAMEBUFFER;
}

void ittg_gl_commands_bind(struct ittg_gl_commands *commands, GLenum target, GLuint framebuffer)
{
    if (target == GL_FRAMEBUFFER || target == GL_READ_FRAMEBUFFER)
        commands->read_framebuffer = framebuffer;
    if (!is_for_drawing(target))
        return;
    if (framebuffer != commands->pass_target)
        end_pass(commands);
    /* The driver will start on the work so far, and no pass's stamp says when. */
    if (commands->stamps.driver.holds_work && commands->detail == ITTG_DETAIL_SUBMITS &&
        framebuffer != commands->bound_framebuffer)
        stamp_if_possible(commands);
    commands->bound_framebuffer = framebuffer;
}

static void end_pass_on(struct ittg_gl_commands *commands, GLuint framebuffer)
{
    if (framebuffer == commands->pass_target)
        end_pass(commands);
}

void ittg_gl_commands_attach(struct ittg_gl_commands *commands, GLuint framebuffer,
                             GLenum attachment, ittg_gl_image image, GLint level)
{
    end_pass_on(commands, framebuffer);
    ittg_gl_framebuffer_attach(&commands->framebuffers, framebuffer, attachment, image,
                               (GLuint)level);
}

void ittg_gl_commands_attach_to_bound(struct ittg_gl_commands *commands, GLenum target,
                                      GLenum attachment, ittg_gl_image image, GLint level)
{
    if (is_for_drawing(target) || target == GL_READ_FRAMEBUFFER)
        ittg_gl_commands_attach(commands,
                                is_for_drawing(target) ? commands->bound_framebuffer
                                                       : commands->read_framebuffer,
                                attachment, image, level);
}

void ittg_gl_commands_delete_framebuffers(struct ittg_gl_commands *commands, GLsizei count,
                                          const GLuint *framebuffers)
{
    for (GLsizei i = 0; framebuffers && i < count; i++) {
        if (!framebuffers[i])
            continue;
        end_pass_on(commands, framebuffers[i]);
        if (framebuffers[i] == commands->bound_framebuffer)
            ittg_gl_commands_bind(commands, GL_DRAW_FRAMEBUFFER, 0);
        if (framebuffers[i] == commands->read_framebuffer)
            commands->read_framebuffer = 0;
        ittg_gl_framebuffer_forget(&commands->framebuffers, framebuffers[i]);
    }
}

void ittg_gl_commands_label_object(struct ittg_gl_commands *commands, GLenum type, GLuint object,
                                   const char *text, GLsizei length)
{
    if (type != GL_FRAMEBUFFER)
        return;
    ittg_gl_framebuffer_set_label(&commands->framebuffers, object,
                                  ittg_gl_copy_label(text, length));
    if (object == commands->pass_target && commands->open.pass)
        name_pass(commands);
}
