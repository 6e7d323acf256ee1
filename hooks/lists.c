#include "hooks/lists.h"

#include "util/guest.h"

/* Contexts share lists, so these two are for all of them. The flag is atomic, and is set once any
 * list holds half a primitive. The set has the names of those lists, and of all that call others.
 */
static bool has_half_primitive;
static struct ittg_handle_map doubtful_lists;

static void doubt_open_list(const struct ittg_gl_commands *commands)
{
    if (ittg_handle_map_find(&doubtful_lists, commands->list))
        return;
    ITTG_AS_GUEST;
    ittg_handle_map_put(&doubtful_lists, commands->list, &doubtful_lists);
}

static void found_half_primitive(const struct ittg_gl_commands *commands)
{
    doubt_open_list(commands);
    __atomic_store_n(&has_half_primitive, true, __ATOMIC_RELAXED);
}

static void give_up_listed_queries(struct ittg_gl_commands *commands)
{
    ittg_gl_queries_give_up_reserved(&commands->stamps.queries, &commands->stamps.driver);
}

/* This is the last chance, should a list be called within the primitive. */
void ittg_gl_lists_before_begin(struct ittg_gl_commands *commands)
{
    if (commands->opens_primitive)
        give_up_listed_queries(commands);
}

void ittg_gl_lists_before_call(struct ittg_gl_commands *commands, GLuint list)
{
    if (commands->list_mode)
        doubt_open_list(commands);
    if (commands->list_mode == GL_COMPILE)
        return;
    if (!commands->in_primitive)
        give_up_listed_queries(commands);

    if (__atomic_load_n(&has_half_primitive, __ATOMIC_RELAXED) &&
        (!list || ittg_handle_map_find(&doubtful_lists, list))) {
        commands->in_primitive = commands->doubts_primitive = true;
        commands->in_command = false;
    }
}

void ittg_gl_lists_leave_primitive(struct ittg_gl_commands *commands)
{
    commands->in_primitive = commands->doubts_primitive = false;
    ittg_gl_commands_end(commands);
}

void ittg_gl_lists_after_end(struct ittg_gl_commands *commands)
{
    if (commands->list_mode && !commands->list_in_primitive)
        found_half_primitive(commands);
    commands->list_in_primitive = false;
    if (commands->list_mode != GL_COMPILE)
        ittg_gl_lists_leave_primitive(commands);
}

void ittg_gl_lists_before_new(struct ittg_gl_commands *commands, GLuint list, GLenum mode)
{
    if (!list || (mode != GL_COMPILE && mode != GL_COMPILE_AND_EXECUTE) || commands->list_mode ||
        commands->in_primitive)
        return;
    ittg_gl_commands_stamp_ahead(commands, mode == GL_COMPILE_AND_EXECUTE);
    commands->list = list;
    commands->list_mode = mode;
}

void ittg_gl_lists_after_end_list(struct ittg_gl_commands *commands)
{
    if (commands->in_primitive)
        return;
    if (commands->list_in_primitive)
        found_half_primitive(commands);
    commands->list_mode = 0;
    commands->list_in_primitive = false;
}

void ittg_gl_lists_before_query(struct ittg_gl_commands *commands, GLsizei count,
                                const GLuint *names, bool compiled)
{
    if (!names || commands->in_primitive)
        return;
    for (GLsizei i = 0; i < count; i++) {
        if (compiled && commands->list_mode)
            ittg_gl_queries_reserve(names[i]);
        ittg_gl_queries_give_up(&commands->stamps.queries, &commands->stamps.driver, names[i]);
    }
}
