/*
 * Follows a share group's shaders and programs, from which runtime/gpu_code.h names them. It asks
 * GL nothing, and takes each call to succeed. Any thread may call: the functions that take a group
 * also take its lock. Those that compile must be called within the call's span.
 */
#ifndef ITTG_HOOKS_CODE_OBJECTS_H
#define ITTG_HOOKS_CODE_OBJECTS_H

#include "hooks/driver.h"
#include "hooks/share_group.h"
#include "runtime/gpu_code.h"
#include "util/vector.h"

#define ITTG_GL_PROGRAM_NOUN "program"

/* A shader or a program. It outlives its deletion while it is attached or in use. */
struct ittg_gl_code_object {
    GLuint name;
    uint32_t references;
    bool is_program;
    bool may_be_compiling; /* The program has not asked about it since its last compile or link. */
    char *label;
    struct ittg_gpu_code *code; /* It is from the last compile or link, or NULL. */
    struct ittg_gpu_shader source;
    ITTG_VECTOR(struct ittg_gl_code_object *) attached;
};

/* The caller of these two holds the group's lock. Each object may be NULL. */
struct ittg_gl_code_object *ittg_gl_code_object_hold(struct ittg_gl_code_object *object);
void ittg_gl_code_object_release(void *object);

/* `type` is a shader's, or zero for a program. */
void ittg_gl_code_create(struct ittg_gl_share_group *group, GLuint name, GLenum type);
void ittg_gl_code_delete(struct ittg_gl_share_group *group, GLuint name);
void ittg_gl_code_attach(struct ittg_gl_share_group *group, GLuint program, GLuint shader);
void ittg_gl_code_detach(struct ittg_gl_share_group *group, GLuint program, GLuint shader);

/* Takes over `label`, which is from malloc or NULL. */
void ittg_gl_code_set_label(struct ittg_gl_share_group *group, GLuint name, char *label);

void ittg_gl_code_set_source(struct ittg_gl_share_group *group, GLuint shader, GLsizei count,
                             const char *const *texts, const GLint *lengths);

/* These compile. The first also links. */
void ittg_gl_code_compile(struct ittg_gl_share_group *group, GLuint name);
void ittg_gl_code_load_shaders(struct ittg_gl_share_group *group, GLsizei count,
                               const GLuint *shaders, const void *binary, GLsizei length);
void ittg_gl_code_specialize(struct ittg_gl_share_group *group, GLuint shader,
                             const char *entry_point, GLuint count, const GLuint *ids,
                             const GLuint *values);
void ittg_gl_code_load_program(struct ittg_gl_share_group *group, GLuint program,
                               const void *binary, GLsizei length);
void ittg_gl_code_compile_assembly(GLenum target, const void *text, GLsizei length);

/* This comes after a call that has made a whole program of one shader. */
void ittg_gl_code_create_linked(struct ittg_gl_share_group *group, GLuint program, GLenum type,
                                GLsizei count, const char *const *texts);

/* A driver that compiles on other threads waits for them when it is first asked about the result.
 */
void ittg_gl_code_ask(struct ittg_gl_share_group *group, GLuint name, GLenum question);

#endif
