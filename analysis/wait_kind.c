#include "analysis/wait_kind.h"

const struct ittg_wait_traits ittg_wait_kinds[ITTG_WAIT_KINDS] = {
    [ITTG_WAIT_UNKNOWN] = {"unknown", "something unrecorded", false},
    [ITTG_WAIT_LOCK] = {"lock", "a lock", false},
    [ITTG_WAIT_CONDITION] = {"condition", "a condition", false},
    [ITTG_WAIT_SEMAPHORE] = {"semaphore", "a semaphore", false},
    [ITTG_WAIT_BARRIER] = {"barrier", "a barrier", false},
    [ITTG_WAIT_JOIN] = {"join", "a thread or process to end", false},
    [ITTG_WAIT_FUTEX] = {"futex", "a futex", false},
    [ITTG_WAIT_EVENT] = {"event", "an event", false},
    [ITTG_WAIT_PIPE] = {"pipe", "a pipe", false},
    [ITTG_WAIT_SOCKET] = {"socket", "a socket", false},
    [ITTG_WAIT_SLEEP] = {"sleep", "a time", false},
    [ITTG_WAIT_FILE_READ] = {"read", "read", true},
    [ITTG_WAIT_FILE_WRITE] = {"write", "write", true},
    [ITTG_WAIT_FILE_SYNC] = {"fsync", "fsync", true},
    [ITTG_WAIT_FILE_OPEN] = {"open", "open", true},
    [ITTG_WAIT_PAGE_FAULT] = {"page_fault", "page faults", true},
    [ITTG_WAIT_SPIN] = {"spin", "another thread, by spinning", false},
    [ITTG_WAIT_CLOCK_SPIN] = {"clock_spin", "a time, by spinning", false},
    [ITTG_WAIT_GPU] = {"gpu", "the GPU", false},
    [ITTG_WAIT_DISPLAY] = {"display", "the display", false},
};
