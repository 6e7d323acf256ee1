#include "tests/support/gl/rig.h"

#include <inttypes.h>
#include <stdio.h>

static const GLfloat corners[] = {-1, -1, 3, -1, -1, 3};

/* The second attribute carries the number of rounds, so that a draw needs no uniform. */
static const char vertex_shader[] = "in vec2 corner; in float rounds; out float limit;"
                                    "void main() {"
                                    "    gl_Position = vec4(corner, 0, 1);"
                                    "    limit = rounds;"
                                    "}";
static const char fragment_shader[] = "in float limit; out vec4 colour;"
                                      "void main() {"
                                      "    vec2 v = gl_FragCoord.xy / 64.0;"
                                      "    for (float i = 0.5; i < limit; i++)"
                                      "        v = abs(sin(v.yx * 3.0 + i));"
                                      "    colour = vec4(v, 0.5, 1);"
                                      "}";

static void print_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                          const GLchar *text, const void *data)
{
    (void)source, (void)id, (void)data;
    /* Drivers also remark on where buffers live, and on recompiled shaders. */
    if (severity != GL_DEBUG_SEVERITY_NOTIFICATION && type != GL_DEBUG_TYPE_PERFORMANCE &&
        type != GL_DEBUG_TYPE_OTHER)
        printf("complaint %.*s\n", length, text);
}

static void attach(const struct rig *rig, GLuint program, GLenum stage, const char *body)
{
    const char *version = rig->embedded         ? "#version 300 es\nprecision highp float;"
                          : rig_is(rig, "core") ? "#version 430\n"
                                                : "#version 130\n";
    GLuint shader = CALL(glCreateShader, stage);
    CALL(glShaderSource, shader, 2, (const char *[]){version, body}, NULL);
    CALL(glCompileShader, shader);
    CALL(glAttachShader, program, shader);
}

GLuint scene_link(const struct rig *rig, GLenum stage, const char *body, const char *vertex_body)
{
    GLuint program = CALL(glCreateProgram);
    attach(rig, program, stage, body);
    if (vertex_body)
        attach(rig, program, GL_VERTEX_SHADER, vertex_body);
    CALL(glBindAttribLocation, program, 0, "corner");
    CALL(glBindAttribLocation, program, 1, "rounds");
    CALL(glLinkProgram, program);
    GLint linked = 0;
    CALL(glGetProgramiv, program, GL_LINK_STATUS, &linked);
    require(linked, "linking the shaders");
    return program;
}

GLuint scene_create_target(void)
{
    GLuint texture, framebuffer;
    CALL(glGenTextures, 1, &texture);
    CALL(glBindTexture, GL_TEXTURE_2D, texture);
    CALL(glTexStorage2D, GL_TEXTURE_2D, 1, GL_RGBA8, RIG_SIZE, RIG_SIZE);
    CALL(glGenFramebuffers, 1, &framebuffer);
    CALL(glBindFramebuffer, GL_FRAMEBUFFER, framebuffer);
    CALL(glFramebufferTexture2D, GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    return framebuffer;
}

void scene_prepare(const struct rig *rig)
{
    CALL(glViewport, 0, 0, RIG_SIZE, RIG_SIZE);
    if (rig_is(rig, "es1")) {
        CALL(glVertexPointer, 2, GL_FLOAT, 0, corners);
        CALL(glEnableClientState, GL_VERTEX_ARRAY);
        return;
    }
    CALL(glEnable, GL_DEBUG_OUTPUT_SYNCHRONOUS);
    CALL_EXTENSION(glDebugMessageCallback, print_message, NULL);
    if (!rig->surface)
        scene_create_target();

    GLuint array, buffer;
    GLuint program = scene_link(rig, GL_FRAGMENT_SHADER, fragment_shader, vertex_shader);
    CALL(glUseProgram, program);
    CALL(glGenVertexArrays, 1, &array);
    CALL(glBindVertexArray, array);
    CALL(glGenBuffers, 1, &buffer);
    CALL(glBindBuffer, GL_ARRAY_BUFFER, buffer);
    CALL(glBufferData, GL_ARRAY_BUFFER, sizeof(corners), corners, GL_STATIC_DRAW);
    CALL(glVertexAttribPointer, 0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    CALL(glEnableVertexAttribArray, 0);
}

void scene_clear(void)
{
    CALL(glClearColor, 0.125f, 0.25f, 0.5f, 1);
    CALL(glClear, GL_COLOR_BUFFER_BIT);
}

void scene_draw(const struct rig *rig, int rounds)
{
    if (rig_is(rig, "es1"))
        CALL(glColor4f, 0.25f, 0.5f, 0.75f, 1);
    else
        CALL(glVertexAttrib1f, 1, rounds);
    CALL(glDrawArrays, GL_TRIANGLES, 0, 3);
}

void scene_print_pixels(void)
{
    uint8_t pixels[RIG_SIZE * RIG_SIZE * 4] = {0};
    CALL(glReadPixels, 0, 0, RIG_SIZE, RIG_SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof(pixels); i++)
        hash = hash * 31 + pixels[i];
    require(hash, "something drawn");
    printf("pixels %" PRIu64 "\n", hash);
}

void scene_check_errors(void)
{
    GLenum error = CALL(glGetError);
    if (error)
        printf("complaint error 0x%x\n", error);
}
