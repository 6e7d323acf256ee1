/* The functions that the test programs call, fetched by whichever route the test asks for. */
#ifndef TESTS_SUPPORT_GL_FUNCTIONS_H
#define TESTS_SUPPORT_GL_FUNCTIONS_H

#define GL_GLEXT_PROTOTYPES
#define GLX_GLXEXT_PROTOTYPES
#define EGL_EGLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>
#include <stdbool.h>

/* From GL_EXT_disjoint_timer_query, which the desktop headers lack. */
#define GPU_DISJOINT 0x8FBB

/*
 * linked        the address that the dynamic linker gives
 * linked-proc   from a GetProcAddress that is linked
 * dlsym         from a handle that was opened privately
 * dlsym-proc    from a GetProcAddress that came from such a handle
 * global        from RTLD_DEFAULT
 *
 * The libraries are those to open for the window system and for GL itself.
 */
void functions_open(const char *route, const char *system_library, const char *gl_library);
void functions_close(void);

struct function {
    const char *name;
    bool is_extension; /* Then only GetProcAddress has it. */
    void (*linked)(void);
    void *address;
    unsigned calls;
    struct function *next;
};

/* Counts a call. It takes no lock, which would hide races from ThreadSanitizer. */
void *function_use(struct function *function);

/* "call NAME COUNT" for each place that has made one. */
void functions_print_calls(void);

#define FUNCTION(symbol, ...)                                             \
    ({                                                                    \
        static struct function function = {.name = #symbol, __VA_ARGS__}; \
        (__typeof__(symbol) *)function_use(&function);                    \
    })

/* The reference is weak, so that one set of objects links with any GL library, or with none. */
#define CALL(symbol, ...)                                                  \
    ({                                                                     \
        __asm__(".weak " #symbol);                                         \
        FUNCTION(symbol, .linked = (void (*)(void))(symbol))(__VA_ARGS__); \
    })
#define CALL_EXTENSION(symbol, ...) FUNCTION(symbol, .is_extension = true)(__VA_ARGS__)

/* Ends the program with a message, unless the condition holds. */
void require(bool condition, const char *what);

#endif
