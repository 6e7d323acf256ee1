#include "apps/itt-trace/doctor_child.h"

#include <glib.h>
#include <signal.h>
#include <sys/wait.h>

#define LONGEST_US (20 * G_TIME_SPAN_SECOND)
#define POLL_US 5000

int ittg_doctor_wait_for(pid_t child)
{
    int status = 0;

    /* Counting naps leaves out any time for which we were stopped or the machine slept. */
    for (int naps = 0; naps < LONGEST_US / POLL_US; naps++) {
        if (waitpid(child, &status, WNOHANG) == child)
            return status;
        g_usleep(POLL_US);
    }
    /* It is not waited for, since even this does not end a process that hangs in the kernel. */
    kill(child, SIGKILL);
    return ITTG_DOCTOR_HUNG;
}
