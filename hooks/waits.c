#include "hooks/waits.h"

#include "hooks/context.h"
#include "hooks/fences.h"
#include "hooks/thread.h"

#include <string.h>

/* No buffer is this large, so a greater number is a pointer. */
#define MAX_OFFSET (UINT64_C(1) << 40)

#define NAMED_FENCE_BIT (UINT64_C(1) << 63)
#define QUERY_BIT (UINT64_C(1) << 62)

/* NULL unless the thread has a context whose submissions are recorded. */
static struct ittg_gl_context *tracked_context(void)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    return context && context->commands.track ? context : NULL;
}

static ittg_submission newest_of(const struct ittg_gl_context *context)
{
    return ittg_submission_of(context->commands.track, context->commands.submissions);
}

/* The other calls here can only poll. */
static bool is_wait(void)
{
    return ittg_gl_entries[ittg_gl_thread.index].role == ITTG_ROLE_GPU_WAIT;
}

static void begin(struct ittg_gpu_wait_call *wait, uint64_t object, uint64_t timeout_ns)
{
    ittg_gpu_wait_begin(wait, object, timeout_ns);
    if ((is_wait() && !wait->quiet) || ittg_gl_entries_detail() == ITTG_DETAIL_CALLS)
        ittg_gl_thread_begin_span();
}

static void end(const struct ittg_gpu_wait_call *wait, bool known)
{
    if (known && ittg_gl_thread.in_span && is_wait())
        ittg_gpu_wait_write_call(wait);
    ittg_gl_thread_end_span();
    ITTG_GPU_WAIT_WRITE_RUN(wait, ittg_gl_thread_call_name());
}

/* ---- Fences ---- */

uint64_t ittg_gl_waits_named_fence(GLuint name)
{
    const struct ittg_gl_context *context = ittg_gl_thread.context;
    return NAMED_FENCE_BIT | (uint64_t)(context ? context->commands.track : 0) << 32 | name;
}

void ittg_gl_waits_fence_made(uint64_t fence, bool follows_work)
{
    const struct ittg_gl_context *context = tracked_context();
    if (fence)
        ittg_gl_fences_put(fence, context && follows_work ? newest_of(context) : 0);
}

/* The work so far does not wait, so it must not share a submission with the work that does. */
void ittg_gl_waits_hold_context(uint64_t fence)
{
    struct ittg_gl_context *context = tracked_context();
    ittg_submission awaited = 0;
    if (!context || !ittg_gl_fences_find(fence, &awaited) ||
        !ittg_submission_write_wait(
            ittg_submission_of(context->commands.track, context->commands.submissions + 1),
            awaited))
        return;
    ittg_gl_commands_submit(&context->commands);
}

void ittg_gl_waits_before_fence(struct ittg_gpu_wait_call *wait, uint64_t fence,
                                uint64_t timeout_ns)
{
    begin(wait, fence, timeout_ns);
}

void ittg_gl_waits_after_fence(struct ittg_gpu_wait_call *wait, bool signalled)
{
    ittg_submission submission = 0;
    bool known = signalled && ittg_gl_fences_find(wait->object, &submission);
    if (ittg_gpu_wait_end(wait, signalled))
        ittg_gpu_wait_add(wait, submission);
    end(wait, known);

    struct ittg_gl_context *context = tracked_context();
    if (!context || !signalled)
        return;
    if (ittg_submission_track(submission) == context->commands.track)
        ittg_gl_polling_collect_through(&context->polling, (uint32_t)submission);
    else
        ittg_gl_polling_collect_if_due(&context->polling);
}

/* ---- Queries ---- */

/* Whether the call writes to memory of the program's, and so cannot return before the GPU. */
static bool is_pointer(const struct ittg_gl_context *context, const void *argument,
                       bool has_buffers, GLenum binding)
{
    GLint buffer = 0;
    uint64_t address = (uintptr_t)argument;
    if (address > MAX_OFFSET)
        return true;
    if (!argument || !context || context->commands.in_primitive)
        return false;
    if (has_buffers)
        context->commands.stamps.driver.GetIntegerv(binding, &buffer);
    return !buffer;
}

void ittg_gl_waits_before_query(struct ittg_gpu_wait_call *wait, GLuint query, GLenum question,
                                const void *answer)
{
    struct ittg_gl_context *context = tracked_context();
    bool blocks = question == GL_QUERY_RESULT;
    bool waits = context && (blocks || question == GL_QUERY_RESULT_AVAILABLE) &&
                 is_pointer(context, answer, context->commands.stamps.driver.has_query_buffer,
                            GL_QUERY_BUFFER_BINDING);
    begin(wait, waits ? QUERY_BIT | query : 0, waits && blocks ? UINT64_MAX : 0);

    /* The driver must flush to answer. A program that looks once and draws on is left its pass. */
    uint32_t submission;
    if (waits && (blocks || wait->repeats) && ittg_gl_thread.in_span &&
        ittg_gl_program_queries_find(&context->queries, query, &submission) &&
        submission == context->commands.submissions)
        ittg_gl_commands_submit(&context->commands);
}

void ittg_gl_waits_after_query(struct ittg_gpu_wait_call *wait, const void *answer, size_t size)
{
    struct ittg_gl_context *context = tracked_context();
    uint64_t available = !wait->object || wait->timeout_ns;
    uint32_t submission = 0;

    if (!available)
        memcpy(&available, answer, size);
    bool known = !wait->object ||
                 (available && ittg_gl_program_queries_find(&context->queries, (GLuint)wait->object,
                                                            &submission));
    if (ittg_gpu_wait_end(wait, available))
        ittg_gpu_wait_add(wait, ittg_submission_of(context->commands.track, submission));
    end(wait, known);
    if (submission && submission == context->commands.submissions)
        ittg_gl_polling_collect_if_due(&context->polling);
}

/* ---- Waits for all work, and read-backs ---- */

static void write_wait(ittg_submission submission)
{
    struct ittg_gpu_wait_call wait;
    ittg_gpu_wait_begin(&wait, 0, UINT64_MAX);
    ittg_gpu_wait_end(&wait, true);
    ittg_gpu_wait_add(&wait, submission);
    ittg_gpu_wait_write_call(&wait);
}

void ittg_gl_waits_for_all_work(void)
{
    const struct ittg_gl_context *context = tracked_context();
    if (context)
        write_wait(newest_of(context));
}

/* It waits only for the work that wrote what it reads. We do not know which that is, but it is
 * among the work that is finished by now. */
void ittg_gl_waits_after_read(void)
{
    struct ittg_gl_context *context = tracked_context();
    if (!context)
        return;
    ittg_gl_polling_collect_all(&context->polling);
    const struct ittg_gl_timestamps *stamps = &context->commands.stamps;
    write_wait(stamps->ended_count
                   ? ittg_submission_of(context->commands.track,
                                        stamps->submissions.items[0].work.number - 1)
                   : newest_of(context));
}

void ittg_gl_waits_after_pixels(const void *pixels, bool of_framebuffer)
{
    const struct ittg_gl_context *context = tracked_context();
    if (!context)
        return;
    if (!is_pointer(context, pixels, context->commands.stamps.driver.has_pack_buffer,
                    GL_PIXEL_PACK_BUFFER_BINDING))
        write_wait(0);
    else if (of_framebuffer)
        write_wait(newest_of(context));
    else
        ittg_gl_waits_after_read();
}
