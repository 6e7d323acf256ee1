/* Just enough OpenGL for the recipes, with no window. For the main thread. A failure exits. */
#ifndef ITTG_APPS_DEMO_RECIPES_STAGE_H
#define ITTG_APPS_DEMO_RECIPES_STAGE_H

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#define ITTG_STAGE_SIZE 256

struct ittg_picture {
    GLuint framebuffer;
    GLuint texture;
};

#define ITTG_SCREEN ((struct ittg_picture){0, 0})
#define ITTG_NO_SOURCE ITTG_SCREEN

void ittg_stage_open(void);
void ittg_stage_close(void);

/* Ends a frame, and lets the CPU run at most two frames ahead of the GPU. */
void ittg_stage_present(void);

struct ittg_picture ittg_stage_picture(void);

/* From the statements of a fragment shader. They set `colour`, and may use `place`, which runs from
 * 0 to 1, the size of a `pixel` in those units, and the picture `source`. */
GLuint ittg_stage_shader(const char *statements);

/* Covers the target, inside a debug group. */
void ittg_stage_draw(const char *label, GLuint shader, struct ittg_picture source,
                     struct ittg_picture target);

#endif
