/*
 * Gives the null driver a GPU whose work takes a stated time, and the habits of real drivers. One
 * thread may draw.
 *
 * GL_TEST_DRIVER is a list such as "draw-us=2000,refresh-hz=60". Each setting is 0 by default:
 *
 *   draw-us      the GPU time of each draw. As on iris, none starts before a flush
 *   refresh-hz   with a swap interval above 0, a window shows one of its three buffers per refresh
 *   compile-us   the first draw with each program blocks for that long; with thread-us, it makes
 *                the driver's thread do so
 *   stamp-us     the CPU time of each timestamp query
 *   lazy-stamps  1 takes all stamps of a batch but the first when the batch ends, as a tiler may
 *   late-wait    1 waits for a free buffer in the first clear or draw, as Mesa does on X11, and
 *                not in the swap
 *   thread-us    each clear and draw costs a thread of the driver's that much CPU time, and a swap
 *                waits for that thread, as with Mesa's glthread
 */
#ifndef TESTS_SUPPORT_GL_TIMED_DRIVER_H
#define TESTS_SUPPORT_GL_TIMED_DRIVER_H

/* NULL for a function that it leaves to the null driver, which is all of them with no settings. */
void *timed_driver_function(const char *name);

#endif
