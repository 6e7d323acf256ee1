#include "apps/itt-trace/capabilities.h"

#include "apps/itt-trace/commands.h"

#include <linux/capability.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PERFMON (UINT64_C(1) << 38) /* Older headers lack CAP_PERFMON. */
#define EVERY_CAPABILITY UINT64_MAX

/* The kernel also takes out of the ambient set whatever is no longer inheritable. */
static void drop_capabilities(uint64_t for_self, uint64_t for_programs)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};

    if (syscall(SYS_capget, &header, sets) != 0)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++, for_self >>= 32, for_programs >>= 32) {
        sets[i].effective &= ~(uint32_t)for_self;
        sets[i].permitted &= ~(uint32_t)for_self;
        sets[i].inheritable &= ~(uint32_t)for_programs;
    }
    syscall(SYS_capset, &header, sets);
}

void ittg_capabilities_confine(void)
{
    /* Any user may run such a file, and drivers and collectors load what variables name. */
    bool is_privileged_file = getauxval(AT_SECURE) && getuid() != 0;

    drop_capabilities(is_privileged_file ? EVERY_CAPABILITY : 0, PERFMON);
    if (is_privileged_file)
        ittg_command_say(
            "warning: this command was started in the loader's secure mode, as after "
            "`setcap`. It uses no capability then, and LD_LIBRARY_PATH, LD_PRELOAD and "
            "TMPDIR do not reach the program. Undo that with `setcap -r`; counters.md "
            "says how to grant CAP_PERFMON for one run.");
}

void ittg_capabilities_drop_perfmon(void)
{
    drop_capabilities(PERFMON, PERFMON);
}
