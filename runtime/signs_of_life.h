/* A frozen program writes no events. These tell a reader that it lived on all the same, and did not
 * just die or finish after its last frame. */
#ifndef ITTG_RUNTIME_SIGNS_OF_LIFE_H
#define ITTG_RUNTIME_SIGNS_OF_LIFE_H

#include "runtime/settings.h"

#include <stdbool.h>
#include <stdint.h>

void ittg_signs_of_life_start(const struct ittg_settings *settings);

/* Whether they are worth a background thread. Any thread may call these two. */
bool ittg_signs_of_life_are_wanted(void);
void ittg_signs_of_life_give_up(void);

/* Writes one if a frame is long overdue, and brings `wake_ns` forward to the next. Returns whether
 * any frame is awaited. Only the background thread may call. */
bool ittg_signs_of_life_follow(uint64_t *wake_ns);

/* Call as the process exits, while its frames are still awaited. */
void ittg_signs_of_life_note_exit(void);

#endif
