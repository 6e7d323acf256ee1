/* Where the installed files are. CMakeLists.txt defines each folder's path from that of this
 * command, as LIBRARIES_FROM_EXECUTABLE and the like. Any thread may call these. */
#ifndef ITTG_APPS_ITT_TRACE_INSTALLATION_H
#define ITTG_APPS_ITT_TRACE_INSTALLATION_H

#include <stdbool.h>

#define ITTG_VULKAN_LAYER "VK_LAYER_itt_trace"
#define ITTG_GL_PRELOAD "libitt_trace_gl.so"
#define ITTG_TIMER_PRELOAD "libitt_trace_timer.so"
#define ITTG_WAITS_PRELOAD "libitt_trace_waits.so"
#define ITTG_FUNCTIONS_PRELOAD "libitt_trace_functions.so"
#define ITTG_CAUSAL_PRELOAD "libitt_trace_causal.so"

/* Returns the absolute form of such a path. The caller frees it. */
char *ittg_installation_path(const char *from_executable);

/* Whether this is an installation for x86-64 that cannot trace 32-bit programs. */
bool ittg_installation_lacks_32bit(void);

#endif
