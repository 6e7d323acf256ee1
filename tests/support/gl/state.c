/* Scenarios that check, for themselves, that their GL state is left alone. */
#include "tests/support/gl/scenarios.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#define INVENTED_NAMES 64

static void require_full_count(GLuint query)
{
    GLuint samples = 0;
    CALL(glGetQueryObjectuiv, query, GL_QUERY_RESULT, &samples);
    require(samples == RIG_SIZE * RIG_SIZE, "the count of samples");
}

static void draw_counted(const struct rig *rig, GLuint query)
{
    CALL(glBeginQuery, GL_SAMPLES_PASSED, query);
    scene_draw(rig, LIGHT);
    CALL(glEndQuery, GL_SAMPLES_PASSED);
}

void play_errors(struct rig *rig)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        draw_frame(rig);
        scene_check_errors();
    }
    if (!rig_is(rig, "es1"))
        CALL(glDisable, GL_DEBUG_OUTPUT);
    CALL(glEnable, 0);
    draw_frame(rig);
    CALL(glFinish);
    require(CALL(glGetError) == GL_INVALID_ENUM, "the planted GL error");
    if (rig->on_glx)
        return;

    /* Twice, since looking a function up for the first time clears the error. */
    for (int round = 0; round < 2; round++) {
        scene_draw(rig, LIGHT);
        require(!CALL(eglSwapBuffers, rig->egl_display, EGL_NO_SURFACE), "a failed swap");
        EGLint of_swap = CALL(eglGetError);
        require(!CALL(eglMakeCurrent, rig->egl_display, NULL, NULL, (void *)rig),
                "a failed switch");
        EGLint of_switch = CALL(eglGetError);
        require(!round || (of_swap != EGL_SUCCESS && of_switch != EGL_SUCCESS), "the EGL errors");
    }
    draw_frame(rig);
}

/* GL finds fault with the names, and so never follows the pointers. */
void play_refused_code(struct rig *rig)
{
    const void *nowhere = (const void *)8;
    const GLuint no_object = 12345;

    CALL(glDisable, GL_DEBUG_OUTPUT);
    CALL(glShaderSource, no_object, 1, nowhere, NULL);
    CALL(glShaderSource, CALL(glCreateProgram), 1, nowhere, NULL);
    CALL(glShaderBinary, 1, &no_object, GL_SHADER_BINARY_FORMAT_SPIR_V, nowhere, 64);
    CALL(glProgramBinary, no_object, 0, nowhere, 64);
    require(CALL(glGetError) == GL_INVALID_VALUE, "the first error");
    draw_frame(rig);
}

void play_query_buffer(struct rig *rig)
{
    static const char filling[] = "what the program left here";
    char found[sizeof(filling)];
    GLuint buffer;
    GLint bound = 0;
    CALL(glGenBuffers, 1, &buffer);
    CALL(glBindBuffer, GL_QUERY_BUFFER, buffer);
    CALL(glBufferData, GL_QUERY_BUFFER, sizeof(filling), filling, GL_DYNAMIC_READ);
    for (int frame = 0; frame < FRAMES; frame++)
        draw_frame(rig);
    CALL(glFinish);
    CALL(glGetIntegerv, GL_QUERY_BUFFER_BINDING, &bound);
    CALL(glGetBufferSubData, GL_QUERY_BUFFER, 0, sizeof(found), found);
    require((GLuint)bound == buffer, "the binding");
    require(memcmp(found, filling, sizeof(found)) == 0, "the buffer's contents");
}

void play_invented_names(struct rig *rig)
{
    draw_frame(rig);
    CALL(glFinish);
    require(!CALL(glIsQuery, 1), "a name that is no query yet");
    CALL(glDeleteQueries, 1, &(GLuint){2});
    for (int frame = 0; frame < FRAMES; frame++) {
        for (GLuint query = 1; query <= INVENTED_NAMES; query++)
            draw_counted(rig, query);
        rig_swap(rig, rig->surface);
        for (GLuint query = 1; query <= INVENTED_NAMES; query++)
            require_full_count(query);
    }
}

void play_query_in_list(struct rig *rig)
{
    draw_frame(rig);
    CALL(glFinish);
    CALL(glNewList, 1, GL_COMPILE);
    draw_counted(rig, 1);
    CALL(glEndList);
    for (int frame = 0; frame < FRAMES; frame++) {
        draw_frame(rig);
        CALL(glCallList, 1);
        require_full_count(1);
    }
}

void play_begin_in_shared_list(struct rig *rig)
{
    CALL(glNewList, 1, GL_COMPILE);
    CALL(glBegin, GL_POINTS);
    CALL(glEndList);
    void *sharing = CALL(eglCreateContext, rig->egl_display, rig->config, rig->context, NULL);
    rig_make_current(rig, sharing, rig->surface);
    for (int frame = 0; frame < FRAMES; frame++) {
        CALL(glRecti, 0, 0, 1, 1);
        CALL(glCallList, 1);
        CALL(glVertex2f, 0, 0);
        CALL(glEnd);
        rig_swap(rig, rig->surface);
        scene_check_errors();
    }
    CALL(glFinish);
    rig_make_current(rig, rig->context, rig->surface);
}

void play_end_in_list(struct rig *rig)
{
    CALL(glNewList, 1, GL_COMPILE);
    CALL(glVertex2f, 0, 0);
    CALL(glEnd);
    CALL(glEndList);
    for (int frame = 0; frame < FRAMES; frame++) {
        CALL(glBegin, GL_POINTS);
        CALL(glCallList, 1);
        draw_frame(rig);
        scene_check_errors();
    }
}

/* The other context has made the list, with a name that is ours in this one. */
void play_query_in_shared_list(struct rig *rig)
{
    draw_frame(rig);
    CALL(glFinish);
    rig->shared = rig->context;
    rig_make_current(rig, rig_create_context(rig), rig->surface);
    CALL(glNewList, 1, GL_COMPILE);
    for (GLuint query = 1; query <= INVENTED_NAMES; query++) {
        CALL(glBeginQuery, GL_SAMPLES_PASSED, query);
        CALL(glEndQuery, GL_SAMPLES_PASSED);
    }
    CALL(glEndList);
    rig_make_current(rig, rig->context, rig->surface);
    for (int frame = 0; frame < FRAMES; frame++) {
        CALL(glCallList, 1);
        draw_frame(rig);
        scene_check_errors();
    }
}

/* A list calls one that gets its glBegin only later. The last list is an ordinary one. */
void play_nested_half_primitives(struct rig *rig)
{
    enum {
        OUTER = 1,
        BEGIN,
        END,
        WHOLE
    };
    CALL(glNewList, OUTER, GL_COMPILE);
    CALL(glCallList, BEGIN);
    CALL(glEndList);
    CALL(glNewList, BEGIN, GL_COMPILE);
    CALL(glBegin, GL_POINTS);
    CALL(glEndList);
    CALL(glNewList, END, GL_COMPILE);
    CALL(glEnd);
    CALL(glEndList);
    CALL(glNewList, WHOLE, GL_COMPILE);
    CALL(glRecti, 0, 0, 1, 1);
    CALL(glEndList);
    for (int frame = 0; frame < FRAMES; frame++) {
        CALL(glCallList, WHOLE);
        CALL(glCallList, WHOLE);
        CALL(glCallList, OUTER);
        CALL(glVertex2f, 0, 0);
        CALL(glCallLists, 1, GL_UNSIGNED_BYTE, &(GLubyte){END});
        rig_swap(rig, rig->surface);
        scene_check_errors();
    }
}

static GLubyte read_red(void)
{
    GLubyte pixel[4];
    CALL(glReadPixels, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    return pixel[0];
}

static void paint_red(float red)
{
    CALL(glClearColor, red, 0, 0, 1);
    CALL(glClear, GL_COLOR_BUFFER_BIT);
}

/* Prints "red" and what one context sees of another's work: before that is flushed, and after. */
void play_release_without_flush(struct rig *rig)
{
    rig->keeps_work = true;
    void *first = rig_create_context(rig), *second = rig_create_context(rig);
    rig_make_current(rig, first, rig->surface);
    paint_red(1);
    rig_make_current(rig, second, rig->surface);
    paint_red(0);
    printf("red %d\n", read_red());
    rig_make_current(rig, first, rig->surface);
    CALL(glFinish);
    printf("red %d\n", read_red());
    rig_make_current(rig, rig->context, rig->surface);
}

/* Its own query for elapsed time is active across each swap. */
void play_own_timers(struct rig *rig)
{
    GLuint queries[3];
    CALL(glGenQueries, 3, queries);
    for (int frame = 0; frame < FRAMES; frame++) {
        GLuint64 results[3] = {0};
        CALL(glQueryCounter, queries[0], GL_TIMESTAMP);
        CALL(glBeginQuery, GL_TIME_ELAPSED, queries[1]);
        draw_frame(rig);
        CALL(glEndQuery, GL_TIME_ELAPSED);
        CALL(glQueryCounter, queries[2], GL_TIMESTAMP);
        for (int i = 0; i < 3; i++)
            CALL(glGetQueryObjectui64v, queries[i], GL_QUERY_RESULT, &results[i]);
        require(results[0] && results[0] < results[2], "the program's own stamps");
    }
}

/* Prints the flag after each frame. Odd frames also read it before they finish. */
void play_disjoint(struct rig *rig)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        GLint early = 0;
        GLboolean late = 0;
        scene_draw(rig, LIGHT);
        if (frame % 2)
            CALL(glGetIntegerv, GPU_DISJOINT, &early);
        CALL(glFinish);
        CALL(glGetBooleanv, GPU_DISJOINT, &late);
        printf("disjoint %d\n", early + late);
    }
}

static jmp_buf after_error;

static void jump_on_error(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                          const GLchar *text, const void *data)
{
    (void)source, (void)id, (void)severity, (void)length, (void)text, (void)data;
    if (type == GL_DEBUG_TYPE_ERROR)
        longjmp(after_error, 1);
}

/* As an exception would. The calls that follow the first kind are all deeper on the stack. */
static void leave_a_call_by_a_jump(const struct rig *rig, int kind)
{
    if (setjmp(after_error) == 0) {
        scene_draw(rig, LIGHT);
        if (kind)
            CALL(glDrawArrays, GL_TRIANGLES, 0, -1);
        else
            CALL(glBufferData, GL_ARRAY_BUFFER, -1, NULL, GL_STATIC_DRAW);
        require(false, "a message for an error");
    }
    if (kind) {
        CALL(glFlush);
    } else {
        void *other = rig_create_context(rig);
        rig_make_current(rig, other, rig->surface);
        scene_clear();
        rig_swap(rig, rig->surface);
        scene_check_errors();
        rig_make_current(rig, rig->context, rig->surface);
        rig_destroy_context(rig, other);
    }
    draw_frame(rig);
}

void play_jumps(struct rig *rig)
{
    CALL(glEnable, GL_DEBUG_OUTPUT);
    CALL_EXTENSION(glDebugMessageCallback, jump_on_error, NULL);
    for (int frame = 0; frame < FRAMES; frame++)
        leave_a_call_by_a_jump(rig, frame % 2);
}
