/* The program that group_signal_probe.h describes. */
#include "apps/itt-trace/group_signal_probe.h"

#include <unistd.h>

int main(void)
{
    int number;

    closefrom(STDIN_FILENO + 1);
    while (read(STDIN_FILENO, &number, sizeof(number)) == sizeof(number)) {
        siginfo_t signal;
        sigset_t wanted;
        sigemptyset(&wanted);
        sigaddset(&wanted, number);
        int sender = sigtimedwait(&wanted, &signal, &(struct timespec){0}) > 0
                         ? signal.si_pid
                         : ITTG_GROUP_SIGNAL_NO_SENDER;
        if (write(STDIN_FILENO, &sender, sizeof(sender)) < 0)
            return 1;
    }
    return 0;
}
