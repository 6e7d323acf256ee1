/* The load on OpenGL or OpenGL ES, through EGL. */
#include "apps/self_check/egl.h"
#include "apps/self_check/load.h"

#include <glib.h>

static const char vertex_shader[] = "out vec2 uv;\n"
                                    "void main() {\n"
                                    "    uv = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1);\n"
                                    "    gl_Position = vec4(2.0 * uv - 1.0, 0.0, 1.0);\n"
                                    "}\n";

/* churn.frag has the same. */
static const char fragment_shader[] = "uniform int turns; in vec2 uv; out vec4 color;\n"
                                      "void main() {\n"
                                      "    vec2 point = uv;\n"
                                      "    for (int i = 0; i < turns; i++)\n"
                                      "        point = fract(point.yx * point + 0.37);\n"
                                      "    color = point.xyxy;\n"
                                      "}\n";

static GLuint targets[ITTG_LOAD_PASSES], empty_target;
static GLint turns_location;

/* Looking a function up takes too long to be done within a frame. */
static PFNGLBINDFRAMEBUFFERPROC bind_framebuffer;
static PFNGLCLEARPROC clear;
static PFNGLDRAWARRAYSPROC draw;
static PFNGLFINISHPROC finish;

static void attach(GLuint program, GLenum stage, const char *source)
{
    const char *parts[] = {ittg_egl_is_embedded() ? "#version 300 es\nprecision highp float;\n"
                                                  : "#version 330\n",
                           source};
    GLuint shader = ITTG_GL(glCreateShader)(stage);

    ITTG_GL(glShaderSource)(shader, G_N_ELEMENTS(parts), parts, NULL);
    ITTG_GL(glCompileShader)(shader);
    ITTG_GL(glAttachShader)(program, shader);
}

static void use_shaders(void)
{
    GLuint program = ITTG_GL(glCreateProgram)();
    GLint is_linked = 0;

    attach(program, GL_VERTEX_SHADER, vertex_shader);
    attach(program, GL_FRAGMENT_SHADER, fragment_shader);
    ITTG_GL(glLinkProgram)(program);
    ITTG_GL(glGetProgramiv)(program, GL_LINK_STATUS, &is_linked);
    if (!is_linked)
        ittg_load_give_up("unusable", "the load needs OpenGL 3.3 or OpenGL ES 3");
    ITTG_GL(glUseProgram)(program);
    turns_location = ITTG_GL(glGetUniformLocation)(program, "turns");
}

static GLuint create_target(const char *name, GLsizei side)
{
    GLuint framebuffer, image;

    ITTG_GL(glGenRenderbuffers)(1, &image);
    ITTG_GL(glBindRenderbuffer)(GL_RENDERBUFFER, image);
    ITTG_GL(glRenderbufferStorage)(GL_RENDERBUFFER, GL_RGBA8, side, side);
    ITTG_GL(glGenFramebuffers)(1, &framebuffer);
    bind_framebuffer(GL_FRAMEBUFFER, framebuffer);
    ITTG_GL(glFramebufferRenderbuffer)
    (GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, image);
    if (!ITTG_GL(glObjectLabel))
        ittg_load_give_up("unusable", "the load needs GL_KHR_debug");
    ITTG_GL(glObjectLabel)(GL_FRAMEBUFFER, framebuffer, -1, name);
    return framebuffer;
}

static void open_device(unsigned device)
{
    GLuint vertex_array;

    if (!ittg_egl_open((int)device))
        ittg_load_give_up("unusable", "EGL gives no context on it");
    g_autofree char *driver = g_strdup_printf("%s, %s", ITTG_GL(glGetString)(GL_VENDOR),
                                              ITTG_GL(glGetString)(GL_VERSION));
    ittg_load_describe((const char *)ITTG_GL(glGetString)(GL_RENDERER), driver,
                       ittg_egl_timestamp_bits());

    bind_framebuffer = ITTG_GL(glBindFramebuffer);
    clear = ITTG_GL(glClear);
    draw = ITTG_GL(glDrawArrays);
    finish = ITTG_GL(glFinish);
    use_shaders();
    for (int i = 0; i < ITTG_LOAD_PASSES; i++)
        targets[i] = create_target(ittg_load_passes[i].name, ITTG_LOAD_SIDE);
    empty_target = create_target("empty", 1);
    ITTG_GL(glGenVertexArrays)(1, &vertex_array);
    ITTG_GL(glBindVertexArray)(vertex_array);
    ITTG_GL(glViewport)(0, 0, ITTG_LOAD_SIDE, ITTG_LOAD_SIDE);

    /* Without blending, a tiling GPU would shade only the last draw. */
    ITTG_GL(glEnable)(GL_BLEND);
    ITTG_GL(glBlendFunc)(GL_ONE, GL_ONE);
}

static void prepare(struct ittg_load_size size)
{
    GLenum error = ITTG_GL(glGetError)();

    if (error)
        ittg_load_give_up("failure", "GL gave the error %#x", error);
    ITTG_GL(glUniform1i)(turns_location, (GLint)size.turns);
}

static void run(struct ittg_load_size size)
{
    for (int i = 0; i < ITTG_LOAD_PASSES && size.draws; i++) {
        bind_framebuffer(GL_FRAMEBUFFER, targets[i]);
        for (uint32_t turn = 0; turn < size.draws * ittg_load_passes[i].weight; turn++)
            draw(GL_TRIANGLES, 0, 3);
    }
    if (!size.draws) { /* With no command at all, the driver would not go to the GPU. */
        bind_framebuffer(GL_FRAMEBUFFER, empty_target);
        clear(GL_COLOR_BUFFER_BIT);
    }
    finish();
}

int main(int argc, char **argv)
{
    static const struct ittg_load_api api = {ittg_egl_count_devices, open_device, prepare, run,
                                             ittg_egl_close};
    return ittg_load_main(&api, argc, argv);
}
