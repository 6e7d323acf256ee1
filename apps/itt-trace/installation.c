#include "apps/itt-trace/installation.h"

#include <glib.h>

/* The tree may have been moved since it was installed. */
char *ittg_installation_path(const char *from_executable)
{
    g_autofree char *executable = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(executable ?: "/");

    return g_canonicalize_filename(from_executable, folder);
}

bool ittg_installation_lacks_32bit(void)
{
#ifdef PLATFORMS_FROM_EXECUTABLE
    g_autofree char *path =
        ittg_installation_path(PLATFORMS_FROM_EXECUTABLE "/both/for-i686/" ITTG_GL_PRELOAD);
    return !g_file_test(path, G_FILE_TEST_EXISTS);
#else
    return false;
#endif
}
