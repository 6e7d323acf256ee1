#include "hooks/lists.h"

/* It is set, atomically, once a list holds a query or an unmatched glBegin or glEnd. Contexts share
 * lists, so from then on any glCallList might do what makes our next call an error. */
static bool has_unsafe_list;

static const char unsafe_list_note[] =
    "A GL context has no more GPU times, because one of the program's display lists holds a query, "
    "or an unmatched glBegin or glEnd.";

/* GL must not be between glBegin and glEnd. */
static void stop_timing(struct ittg_gl_commands *commands)
{
    if (commands->why_untimed)
        return;
    ittg_gl_timestamps_collect(&commands->stamps, commands->submissions);
    struct ittg_gl_queries *queries = &commands->stamps.queries;
    for (uint32_t slot = 0; slot < queries->names.count; slot++)
        ittg_gl_queries_give_up(queries, &commands->stamps.driver, queries->names.items[slot]);
    commands->why_untimed = unsafe_list_note;
    ittg_define_note(unsafe_list_note);
}

static void found_unsafe_list(void)
{
    __atomic_store_n(&has_unsafe_list, true, __ATOMIC_RELAXED);
}

static bool is_at_risk(const struct ittg_gl_commands *commands)
{
    return __atomic_load_n(&has_unsafe_list, __ATOMIC_RELAXED) &&
           commands->detail > ITTG_DETAIL_FRAMES;
}

/* This is the last chance to stop, should a list be called within the primitive. */
void ittg_gl_lists_before_begin(struct ittg_gl_commands *commands)
{
    if (is_at_risk(commands))
        stop_timing(commands);
}

void ittg_gl_lists_before_call(struct ittg_gl_commands *commands)
{
    if (!is_at_risk(commands))
        return;
    if (!commands->in_primitive)
        stop_timing(commands);
    else if (!commands->why_untimed)
        commands->why_untimed = unsafe_list_note;
    /* The list may hold the glEnd. With no more stamps to place, a wrong guess does no harm. */
    commands->in_primitive = false;
}

void ittg_gl_lists_after_end(struct ittg_gl_commands *commands)
{
    if (commands->list_mode && !commands->list_in_primitive)
        found_unsafe_list();
    commands->list_in_primitive = false;
    if (commands->list_mode != GL_COMPILE) {
        commands->in_primitive = false;
        ittg_gl_commands_end(commands);
    }
}

void ittg_gl_lists_before_new(struct ittg_gl_commands *commands, GLuint list, GLenum mode)
{
    if (!list || (mode != GL_COMPILE && mode != GL_COMPILE_AND_EXECUTE) || commands->list_mode ||
        commands->in_primitive)
        return;
    ittg_gl_commands_stamp_ahead(commands, mode == GL_COMPILE_AND_EXECUTE);
    commands->list_mode = mode;
}

void ittg_gl_lists_after_end_list(struct ittg_gl_commands *commands)
{
    if (commands->in_primitive)
        return;
    if (commands->list_in_primitive)
        found_unsafe_list();
    commands->list_mode = 0;
    commands->list_in_primitive = false;
}

void ittg_gl_lists_before_query(struct ittg_gl_commands *commands, GLsizei count,
                                const GLuint *names, bool compiled)
{
    if (!names || commands->in_primitive)
        return;
    if (compiled && commands->list_mode) {
        found_unsafe_list();
        stop_timing(commands);
    }
    for (GLsizei i = 0; i < count; i++)
        ittg_gl_queries_give_up(&commands->stamps.queries, &commands->stamps.driver, names[i]);
}
