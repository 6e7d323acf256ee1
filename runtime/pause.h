/* Pausing, from inside a traced process. The producers' half is in runtime.h. Any thread. */
#ifndef ITTG_RUNTIME_PAUSE_H
#define ITTG_RUNTIME_PAUSE_H

#include "capture/control.h"
#include "runtime/process.h"

/* The control word, after carrying out a --delay or --duration that is due. */
uint32_t ittg_pause_word(void);

#endif
