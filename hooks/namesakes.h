/*
 * Gives libraries back their own variables and functions that have the names of GL functions.
 *
 * The dynamic linker goes by names alone, so it binds references to those to our exports. They must
 * be bound anew after a library is relocated, and before its constructors use them. At just that
 * moment the _init function, which the linker adds to every library, calls __gmon_start__ if anyone
 * defines it. That is at the program's start, or else under the loader's lock.
 */
#ifndef ITTG_HOOKS_NAMESAKES_H
#define ITTG_HOOKS_NAMESAKES_H

#include "util/export.h"

ITTG_EXPORT void __gmon_start__(void);

#endif
