/* Records the work that has finished by the time that a program exits with a device still alive.
 * It calls no driver, which may be half torn down, and waits for no queue. Any thread. */
#ifndef ITTG_LAYER_EXIT_H
#define ITTG_LAYER_EXIT_H

#include "layer/device.h"

void ittg_vk_exit_watch(struct ittg_vk_device *device);

/* Once this returns, an exit does not touch the device. */
void ittg_vk_exit_forget(struct ittg_vk_device *device);

#endif
