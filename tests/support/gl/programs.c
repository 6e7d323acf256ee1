/* The ways in which programs come by their shaders and their render targets. Tests know each draw
 * by its number of vertices. */
#include "tests/support/gl/scenarios.h"

#include <pthread.h>

/* tests/e2e/gl/test_gl_names.py and test_gl_threads.py have the same. */
#define LATE_FRAME 6
#define DRAWS_IN_A_CROWD 200
#define LINKERS 4
#define LINKED_EACH 30

#define HEAD "#version 430\n"
static const char *const vertex = HEAD "out gl_PerVertex { vec4 gl_Position; };"
                                       "void main() { gl_Position = vec4(0, 0, 0, 1); }";
static const char *const red = HEAD "out vec4 c; void main() { c = vec4(1, 0, 0, 1); }";
static const char *const green = HEAD "out vec4 c; void main() { c = vec4(0, 1, 0, 1); }";
static const char *const idle = HEAD "layout(local_size_x = 1) in; void main() {}";

static void draw(GLsizei vertices)
{
    CALL(glDrawArrays, GL_POINTS, 0, vertices);
}

static void label(GLenum type, GLuint object, const char *text)
{
    CALL_EXTENSION(glObjectLabel, type, object, -1, text);
}

static GLuint compile(GLenum type, const char *text)
{
    GLuint shader = CALL(glCreateShader, type);
    CALL(glShaderSource, shader, 1, &text, NULL);
    CALL(glCompileShader, shader);
    return shader;
}

/* The shaders are deleted before the link, as GL allows. */
static GLuint link_with(const char *fragment, const char *fragment_label)
{
    GLuint program = CALL(glCreateProgram);
    GLuint shaders[] = {compile(GL_FRAGMENT_SHADER, fragment), compile(GL_VERTEX_SHADER, vertex)};
    if (fragment_label)
        label(GL_SHADER, shaders[0], fragment_label);
    for (size_t i = 0; i < 2; i++) {
        CALL(glAttachShader, program, shaders[i]);
        CALL(glDeleteShader, shaders[i]);
    }
    CALL(glLinkProgram, program);
    return program;
}

static void use_and_draw(GLuint program, GLsizei vertices)
{
    CALL(glUseProgram, program);
    draw(vertices);
}

/* 1 and 2 are red; 3 is green by a relink of the program in use; 4 is green, and deleted. */
static void draw_with_linked_programs(void)
{
    GLuint program = link_with(red, NULL), shaders[2];
    use_and_draw(program, 1);
    use_and_draw(link_with(red, NULL), 2);

    CALL(glUseProgram, program);
    CALL(glGetAttachedShaders, program, 2, NULL, shaders);
    CALL(glDetachShader, program, shaders[0]);
    CALL(glAttachShader, program, compile(GL_FRAGMENT_SHADER, green));
    CALL(glLinkProgram, program);
    draw(3);

    program = link_with(green, NULL);
    CALL(glUseProgram, program);
    CALL(glDeleteProgram, program);
    draw(4);
}

/* 5 is red and 6 is green, from separate programs. 7 is green with a label. */
static void draw_with_a_pipeline(void)
{
    GLuint pipeline;
    CALL(glUseProgram, 0);
    CALL(glGenProgramPipelines, 1, &pipeline);
    CALL(glBindProgramPipeline, pipeline);
    CALL(glUseProgramStages, pipeline, GL_VERTEX_SHADER_BIT,
         CALL(glCreateShaderProgramv, GL_VERTEX_SHADER, 1, &vertex));
    CALL(glUseProgramStages, pipeline, GL_COMPUTE_SHADER_BIT,
         CALL(glCreateShaderProgramv, GL_COMPUTE_SHADER, 1, &idle));
    for (GLsizei i = 0; i < 2; i++) {
        CALL(glUseProgramStages, pipeline, GL_FRAGMENT_SHADER_BIT,
             CALL(glCreateShaderProgramv, GL_FRAGMENT_SHADER, 1, i ? &green : &red));
        draw(5 + i);
    }
    CALL(glDispatchCompute, 2, 3, 4);
    label(GL_PROGRAM_PIPELINE, pipeline, "grass");
    draw(7);
    CALL(glDeleteProgramPipelines, 1, &pipeline);
}

/* 8 is red, and was linked by another context. 9 has the same number in a context of its own. */
static void draw_in_other_contexts(struct rig *rig)
{
    GLuint array, program = link_with(red, NULL);
    void *alone = rig_create_context(rig);
    rig->shared = rig->context;
    void *sharing = rig_create_context(rig);
    rig->shared = NULL;

    for (GLsizei i = 0; i < 2; i++) {
        CALL(glFinish);
        rig_make_current(rig, i ? alone : sharing, rig->surface);
        CALL(glGenVertexArrays, 1, &array);
        CALL(glBindVertexArray, array);
        while (i && CALL(glCreateProgram) < program - 1)
            continue;
        require(!i || link_with(green, NULL) == program, "the same number");
        use_and_draw(program, 8 + i);
    }
    CALL(glFinish);
    rig_make_current(rig, rig->context, rig->surface);
    rig_destroy_context(rig, sharing);
    rig_destroy_context(rig, alone);
}

void play_program_routes(struct rig *rig)
{
    CALL(glDisableVertexAttribArray, 0);
    draw_with_linked_programs();
    draw_with_a_pipeline();
    draw_in_other_contexts(rig);

    GLuint named = link_with(red, "rust.frag");
    label(GL_PROGRAM, named, "barrel");
    use_and_draw(named, 10);
}

/* It suits only the null driver, which takes any binary. */
void play_program_binaries(struct rig *rig)
{
    (void)rig;
    for (GLsizei i = 0; i < 3; i++) {
        GLuint program = CALL(glCreateProgram);
        CALL(glProgramBinary, program, 1, i < 2 ? "one" : "two", 3);
        use_and_draw(program, 1 + i);
    }
    for (GLsizei i = 0; i < 3; i++) {
        GLuint program = CALL(glCreateProgram), shader = CALL(glCreateShader, GL_VERTEX_SHADER);
        CALL(glShaderBinary, 1, &shader, GL_SHADER_BINARY_FORMAT_SPIR_V, "code", 4);
        CALL(glSpecializeShader, shader, "main", 1, &(GLuint){0}, &(GLuint){i < 2});
        CALL(glAttachShader, program, shader);
        CALL(glLinkProgram, program);
        use_and_draw(program, 4 + i);
    }
}

void play_draw_counts(struct rig *rig)
{
    const GLsizei counts[] = {30, 12};
    CALL(glDrawArraysInstanced, GL_TRIANGLES, 1, 6, 2);
    CALL(glDrawElementsInstancedBaseVertex, GL_TRIANGLES, 36, GL_UNSIGNED_INT, NULL, 500, 1);
    CALL(glDrawRangeElements, GL_TRIANGLES, 1, 2, 9, GL_UNSIGNED_INT, NULL);
    CALL(glMultiDrawArrays, GL_TRIANGLES, (const GLint[]){1, 2}, counts, 2);
    CALL(glDrawArraysIndirect, GL_TRIANGLES, NULL);
    rig_swap(rig, rig->surface);

    /* It is newer than Debian 12's headers, and takes what the plain one does. */
    static struct function layers = {.name = "glBlitFramebufferLayersEXT", .is_extension = true};
    PFNGLBLITFRAMEBUFFERPROC blit = function_use(&layers);
    blit(0, 0, 1, 1, 0, 0, 1, 1, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    rig_swap(rig, rig->surface);
}

/* The second program is linked at the start, and first used between two draws of a later frame. */
void play_late_program(struct rig *rig)
{
    GLuint usual = link_with(red, NULL), late = link_with(green, NULL);
    for (int frame = 0; frame < FRAMES; frame++) {
        use_and_draw(usual, 1);
        use_and_draw(frame < LATE_FRAME ? usual : late, 2);
        use_and_draw(usual, 3);
        CALL(glFinish);
        rig_swap(rig, rig->surface);
    }
}

void play_crowd(struct rig *rig)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < DRAWS_IN_A_CROWD; i++)
            draw(3);
        rig_swap(rig, rig->surface);
    }
}

static GLuint create_texture(GLenum format, GLsizei width, GLsizei height)
{
    GLuint texture;
    CALL(glGenTextures, 1, &texture);
    CALL(glBindTexture, GL_TEXTURE_2D, texture);
    CALL(glTexStorage2D, GL_TEXTURE_2D, 3, format, width, height);
    return texture;
}

static GLuint create_framebuffer(GLenum target)
{
    GLuint framebuffer;
    CALL(glGenFramebuffers, 1, &framebuffer);
    CALL(glBindFramebuffer, target, framebuffer);
    return framebuffer;
}

static void clear(GLuint framebuffer)
{
    CALL(glBindFramebuffer, GL_FRAMEBUFFER, framebuffer);
    CALL(glClear, GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

void play_attachments(struct rig *rig)
{
    GLuint depth, resized, smooth, cube;
    GLuint shadow = create_framebuffer(GL_READ_FRAMEBUFFER);
    CALL(glFramebufferTexture2D, GL_READ_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D,
         create_texture(GL_DEPTH_COMPONENT24, 256, 256), 0);

    GLuint scene = create_framebuffer(GL_FRAMEBUFFER);
    for (GLenum i = 0; i < 3; i++)
        CALL(glFramebufferTexture, GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + i,
             create_texture(i ? GL_RG8 : GL_RGBA16F, 160, 120), 1);
    CALL(glGenRenderbuffers, 1, &depth);
    CALL(glBindRenderbuffer, GL_RENDERBUFFER, depth);
    CALL(glRenderbufferStorage, GL_RENDERBUFFER, GL_DEPTH24_STENCIL8, 80, 60);
    CALL(glFramebufferRenderbuffer, GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_RENDERBUFFER,
         depth);

    GLuint by_name = create_framebuffer(GL_FRAMEBUFFER);
    CALL_EXTENSION(glCreateRenderbuffers, 1, &smooth);
    CALL_EXTENSION(glNamedRenderbufferStorageMultisample, smooth, 4, GL_SRGB8_ALPHA8, 32, 16);
    CALL_EXTENSION(glNamedFramebufferRenderbuffer, by_name, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                   smooth);

    GLuint face = create_framebuffer(GL_FRAMEBUFFER);
    CALL(glGenTextures, 1, &cube);
    CALL(glBindTexture, GL_TEXTURE_CUBE_MAP, cube);
    for (GLenum i = 0; i < 6; i++)
        CALL(glTexImage2D, GL_TEXTURE_CUBE_MAP_POSITIVE_X + i, 0, GL_R32F, 8, 8, 0, GL_RED,
             GL_FLOAT, NULL);
    CALL(glFramebufferTexture2D, GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
         GL_TEXTURE_CUBE_MAP_NEGATIVE_Y, cube, 0);

    GLuint window_sized = create_framebuffer(GL_FRAMEBUFFER);
    CALL(glGenTextures, 1, &resized);
    CALL(glBindTexture, GL_TEXTURE_2D, resized);
    CALL(glFramebufferTexture2D, GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, resized, 0);

    /* The flush in odd frames cuts a pass in two, and must not move the numbers of the rest. */
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame == 0 || frame == LATE_FRAME)
            CALL(glTexImage2D, GL_TEXTURE_2D, 0, GL_RGBA8, 40 + frame, 30, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, NULL);
        clear(shadow);
        if (frame % 2) {
            CALL(glFlush);
            clear(shadow);
        }
        const GLuint others[] = {scene, shadow, by_name, face, window_sized, 0};
        for (size_t i = 0; i < sizeof(others) / sizeof(others[0]); i++)
            clear(others[i]);
        rig_swap(rig, rig->surface);
    }
}

static void *link_and_draw(void *argument)
{
    struct rig *rig = argument;
    rig_make_current(rig, rig->context, 0);
    for (int i = 0; i < LINKED_EACH; i++) {
        GLuint program = link_with(i % 2 ? red : green, NULL), target = scene_create_target();
        use_and_draw(program, 1);
        CALL(glDeleteProgram, program);
        CALL(glDeleteFramebuffers, 1, &target);
    }
    CALL(glFinish);
    rig_make_current(rig, NULL, 0);
    rig_destroy_context(rig, rig->context);
    return NULL;
}

void play_sharing_threads(struct rig *rig)
{
    static struct rig rigs[LINKERS];
    pthread_t threads[LINKERS];
    for (size_t i = 0; i < LINKERS; i++) {
        rigs[i] = *rig;
        rigs[i].shared = rig->context;
        rigs[i].context = rig_create_context(&rigs[i]);
        require(pthread_create(&threads[i], NULL, link_and_draw, &rigs[i]) == 0, "a thread");
    }
    for (size_t i = 0; i < LINKERS; i++)
        pthread_join(threads[i], NULL);
}
