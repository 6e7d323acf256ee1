/* Just enough OpenGL for the recipes, with no window. Main thread only. A failure exits. */
#ifndef ITTG_APPS_DEMO_RECIPES_GL_H
#define ITTG_APPS_DEMO_RECIPES_GL_H

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#define RECIPE_GL_SIZE 256

struct recipe_gl_image {
    GLuint framebuffer;
    GLuint texture;
};

#define RECIPE_GL_SCREEN ((struct recipe_gl_image){0, 0})
#define RECIPE_GL_NO_SOURCE RECIPE_GL_SCREEN

void recipe_gl_open(void);
void recipe_gl_close(void);

/* Ends a frame, and lets the CPU run at most two frames ahead of the GPU. */
void recipe_gl_present(void);

struct recipe_gl_image recipe_gl_image_create(void);

/* Builds a program from a fragment shader's statements. They set `colour`, and may use `place`,
 * which runs from 0 to 1, the size of a `pixel` in those units, and the image `source`. */
GLuint recipe_gl_shader(const char *statements);

/* Covers the target, inside a debug group. */
void recipe_gl_draw(const char *label, GLuint shader, struct recipe_gl_image source,
                    struct recipe_gl_image target);

#endif
