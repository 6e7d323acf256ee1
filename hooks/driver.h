/* What a context can do, and the functions that the preload calls on it. Every call that is made
 * through these is one that the context's version or extensions allow: we never cause an error, and
 * never read one. */
#ifndef ITTG_HOOKS_DRIVER_H
#define ITTG_HOOKS_DRIVER_H

#include <GL/gl.h>
#include <GL/glext.h>
#include <stdbool.h>

/* From GL_EXT_disjoint_timer_query, which the desktop headers lack. */
#define ITTG_GL_GPU_DISJOINT 0x8FBB

enum ittg_gl_system {
    ITTG_GLX,
    ITTG_EGL,
    ITTG_GL_SYSTEM_COUNT,
};

struct ittg_gl_driver {
    char renderer[128];
    long version; /* It is 403 for 4.3, and zero if the context cannot be asked anything. */
    bool embedded;
    bool keeps_work_on_release; /* GL_KHR_context_flush_control: a release does not flush it. */
    bool has_query_buffer, has_pack_buffer; /* GetIntegerv can tell what is bound to each. */
    GLint timestamp_bits; /* Zero if there is no timer; then the rest is not to be used. */
    bool reports_disjoint;
    /* It draws a batch, and takes its stamps, only once it is flushed. It runs dispatches and
     * copies within their calls. */
    bool holds_work;
    bool computes_apart; /* Dispatches go into a batch of their own, which stamps do not follow. */

    void (*GetIntegerv)(GLenum name, GLint *value);
    void (*Flush)(void);
    PFNGLGETINTEGER64VPROC GetInteger64v; /* NULL if the clock cannot be read. */
    PFNGLGENQUERIESPROC GenQueries;
    PFNGLDELETEQUERIESPROC DeleteQueries;
    PFNGLQUERYCOUNTERPROC QueryCounter;
    PFNGLGETQUERYOBJECTUIVPROC GetQueryObjectuiv;
    PFNGLGETQUERYOBJECTUI64VPROC GetQueryObjectui64v;
    PFNGLBINDBUFFERPROC BindBuffer;
    PFNGLISBUFFERPROC IsBuffer;
    PFNGLFENCESYNCPROC FenceSync; /* These four are set only if it computes apart. */
    PFNGLCLIENTWAITSYNCPROC ClientWaitSync;
    PFNGLWAITSYNCPROC WaitSync;
    PFNGLDELETESYNCPROC DeleteSync;
};

/* Whether a list of extensions, which may be NULL, has this one. */
bool ittg_gl_driver_lists(const char *list, const char *word);

/* Call this only just after a make-current that succeeded, since EGL's look-ups clear its error. */
void ittg_gl_driver_probe(struct ittg_gl_driver *driver, enum ittg_gl_system system);

#endif
