#include "apps/demo/recipes/gl.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static EGLDisplay display;
static EGLSurface surface;
static GLsync previous_frame;

static void require(bool done, const char *what)
{
    if (!done) {
        fprintf(stderr, "itt-trace-recipe: cannot %s; run `itt-trace doctor`\n", what);
        exit(1);
    }
}

void recipe_gl_open(void)
{
    const EGLint kind[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_SURFACE_TYPE, EGL_PBUFFER_BIT,
                           EGL_NONE};
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    const EGLint size[] = {EGL_WIDTH, RECIPE_GL_SIZE, EGL_HEIGHT, RECIPE_GL_SIZE, EGL_NONE};
    EGLConfig config = NULL;
    EGLint count = 0;
    GLuint vertex_array;

    display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    require(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API) &&
                eglChooseConfig(display, kind, &config, 1, &count) && count,
            "start EGL");
    surface = eglCreatePbufferSurface(display, config, size);
    EGLContext context = eglCreateContext(display, config, NULL, version);
    require(context && eglMakeCurrent(display, surface, surface, context), "get OpenGL 4.3");
    glGenVertexArrays(1, &vertex_array);
    glBindVertexArray(vertex_array);
}

void recipe_gl_close(void)
{
    glFinish();
    eglMakeCurrent(display, NULL, NULL, NULL);
    eglTerminate(display);
}

void recipe_gl_present(void)
{
    GLsync this_frame = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    if (previous_frame) {
        glClientWaitSync(previous_frame, 0, G_MAXINT64);
        glDeleteSync(previous_frame);
    }
    previous_frame = this_frame;
    eglSwapBuffers(display, surface);
}

struct recipe_gl_image recipe_gl_image_create(void)
{
    struct recipe_gl_image picture;

    glGenTextures(1, &picture.texture);
    glBindTexture(GL_TEXTURE_2D, picture.texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, RECIPE_GL_SIZE, RECIPE_GL_SIZE);
    glGenFramebuffers(1, &picture.framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, picture.framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, picture.texture, 0);
    return picture;
}

static void attach(GLuint program, GLenum stage, const char *source)
{
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

GLuint recipe_gl_shader(const char *statements)
{
    g_autofree char *fragment =
        g_strdup_printf("#version 430\nin vec2 place; out vec4 colour; uniform sampler2D source;\n"
                        "const float pixel = 1.0 / %d; void main() { %s }",
                        RECIPE_GL_SIZE, statements);
    GLuint program = glCreateProgram();
    GLint linked = 0;

    attach(program, GL_VERTEX_SHADER,
           "#version 430\nout vec2 place; void main() {\n"
           "place = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2;\n"
           "gl_Position = vec4(place * 2 - 1, 0, 1); }");
    attach(program, GL_FRAGMENT_SHADER, fragment);
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    require(linked, "build a shader");
    return program;
}

void recipe_gl_draw(const char *label, GLuint shader, struct recipe_gl_image source,
                    struct recipe_gl_image target)
{
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, label);
    glBindFramebuffer(GL_FRAMEBUFFER, target.framebuffer);
    glBindTexture(GL_TEXTURE_2D, source.texture);
    glUseProgram(shader);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glPopDebugGroup();
}
