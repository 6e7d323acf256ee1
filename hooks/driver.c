#include "hooks/driver.h"

#include "hooks/entries.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VERSION(major, minor) ((major)*100 + (minor))

struct driver_probe {
    struct ittg_gl_driver *driver;
    void *(*get_proc_address)(const char *name);
    bool incomplete; /* A function is missing. */
    const char *(*GetString)(GLenum name);
    const char *(*GetStringi)(GLenum name, GLuint index);
};

static void *need(struct driver_probe *probe, const char *stem, const char *suffix)
{
    char name[ITTG_GL_NAME_SIZE];
    snprintf(name, sizeof(name), "gl%s%s", stem, suffix);
    /* Before EGL 1.5, core functions could only be linked. */
    void *function = probe->get_proc_address ? probe->get_proc_address(name) : NULL;
    if (!function)
        function = ittg_gl_entry_real(name);
    probe->incomplete |= !function;
    return function;
}

/* "4.6 (Core Profile) ...", "OpenGL ES 3.2 ..." or "OpenGL ES-CM 1.1 ...". */
static void read_version(struct driver_probe *probe)
{
    const char *text = probe->GetString(GL_VERSION) ?: "";
    char *rest;
    long major = strtol(text + strcspn(text, "0123456789"), &rest, 10);
    probe->driver->version = VERSION(major, *rest == '.' ? strtol(rest + 1, NULL, 10) : 0);
    probe->driver->embedded = strncmp(text, "OpenGL ES", strlen("OpenGL ES")) == 0;
}

bool ittg_gl_driver_lists(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = list; at && (at = strstr(at, word)); at += length) {
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    }
    return false;
}

static bool has_extension(const struct driver_probe *probe, const char *name)
{
    /* The single string is an error in a core profile. */
    if (!probe->GetStringi)
        return ittg_gl_driver_lists(probe->GetString(GL_EXTENSIONS), name);
    GLint count = 0;
    probe->driver->GetIntegerv(GL_NUM_EXTENSIONS, &count);
    for (GLint i = 0; i < count; i++) {
        if (ittg_gl_driver_lists(probe->GetStringi(GL_EXTENSIONS, i), name))
            return true;
    }
    return false;
}

static bool desktop_has(const struct driver_probe *probe, long version, const char *extension)
{
    return !probe->driver->embedded &&
           (probe->driver->version >= version || has_extension(probe, extension));
}

static bool is_named(const struct ittg_gl_driver *driver, const char *prefix)
{
    return strncmp(driver->renderer, prefix, strlen(prefix)) == 0;
}

static void find_fences(struct driver_probe *probe)
{
    struct ittg_gl_driver *driver = probe->driver;
    driver->FenceSync = need(probe, "FenceSync", "");
    driver->ClientWaitSync = need(probe, "ClientWaitSync", "");
    driver->WaitSync = need(probe, "WaitSync", "");
    driver->DeleteSync = need(probe, "DeleteSync", "");
}

static void find_timer(struct driver_probe *probe)
{
    struct ittg_gl_driver *driver = probe->driver;
    driver->reports_disjoint = driver->embedded && driver->version >= VERSION(2, 0) &&
                               has_extension(probe, "GL_EXT_disjoint_timer_query");
    if (!driver->reports_disjoint && !desktop_has(probe, VERSION(3, 3), "GL_ARB_timer_query"))
        return;

    const char *suffix = driver->embedded ? "EXT" : "";
    PFNGLGETQUERYIVPROC GetQueryiv = need(probe, "GetQueryiv", suffix);
    driver->GenQueries = need(probe, "GenQueries", suffix);
    driver->DeleteQueries = need(probe, "DeleteQueries", suffix);
    driver->QueryCounter = need(probe, "QueryCounter", suffix);
    driver->GetQueryObjectuiv = need(probe, "GetQueryObjectuiv", suffix);
    driver->GetQueryObjectui64v = need(probe, "GetQueryObjectui64v", suffix);
    driver->Flush = need(probe, "Flush", "");
    if (driver->embedded ? driver->version >= VERSION(3, 0)
                         : desktop_has(probe, VERSION(3, 2), "GL_ARB_sync"))
        driver->GetInteger64v = need(probe, "GetInteger64v", "");
    /* That is the habit of iris and crocus. A context that can read the clock has fences too. */
    driver->computes_apart = driver->GetInteger64v && is_named(driver, "Mesa Intel");
    if (driver->computes_apart)
        find_fences(probe);

    if (driver->has_query_buffer) {
        driver->BindBuffer = need(probe, "BindBuffer", "");
        driver->IsBuffer = need(probe, "IsBuffer", "");
    }
    if (!probe->incomplete)
        GetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &driver->timestamp_bits);
    if (driver->timestamp_bits > 64)
        driver->timestamp_bits = 64;
}

void ittg_gl_driver_probe(struct ittg_gl_driver *driver, enum ittg_gl_system system)
{
    struct driver_probe probe = {
        .driver = driver,
        .get_proc_address =
            ittg_gl_entry_real(system == ITTG_EGL ? "eglGetProcAddress" : "glXGetProcAddressARB"),
    };
    probe.GetString = need(&probe, "GetString", "");
    driver->GetIntegerv = need(&probe, "GetIntegerv", "");
    if (probe.incomplete)
        return;

    snprintf(driver->renderer, sizeof(driver->renderer), "%s", probe.GetString(GL_RENDERER) ?: "");
    driver->holds_work = is_named(driver, "llvmpipe");
    read_version(&probe);
    if (driver->version >= VERSION(3, 0))
        probe.GetStringi = need(&probe, "GetStringi", "");
    if (probe.incomplete)
        return;
    driver->has_query_buffer = desktop_has(&probe, VERSION(4, 4), "GL_ARB_query_buffer_object") ||
                               desktop_has(&probe, VERSION(4, 4), "GL_AMD_query_buffer_object");
    driver->has_pack_buffer = driver->version >= (driver->embedded ? VERSION(3, 0) : VERSION(2, 1));
    GLint release = GL_CONTEXT_RELEASE_BEHAVIOR_FLUSH;
    if (has_extension(&probe, "GL_KHR_context_flush_control"))
        driver->GetIntegerv(GL_CONTEXT_RELEASE_BEHAVIOR, &release);
    driver->keeps_work_on_release = release == GL_NONE;
    find_timer(&probe);
}
