/* Gives addresses in code, and stacks of them, their ids in the capture, and defines each on first
 * use. When room is short, an address stands for its whole function, and then for its module. One
 * thread at a time. */
#ifndef ITTG_SYMBOLS_PLACES_H
#define ITTG_SYMBOLS_PLACES_H

#include "symbols/function_names.h"
#include "symbols/unwinder.h"

/* The names and the room must outlive it. */
struct ittg_places *ittg_places_new(struct ittg_function_names *names,
                                    struct ittg_definition_room *room);
void ittg_places_free(struct ittg_places *places);

/* Ids count from 1, with no gaps. */
uint32_t ittg_places_define(struct ittg_places *places, struct ittg_code_address code);

void ittg_places_define_all(struct ittg_places *places, const struct ittg_unwound_stack *stack,
                            uint32_t ids[ITTG_MAX_SAMPLE_DEPTH]);

/* Defines a new place that is not in any code. */
uint32_t ittg_places_define_named(struct ittg_places *places, const char *module, const char *text);

/* Equal stacks get the same id. It is zero if there is no room for another. */
uint32_t ittg_places_define_stack(struct ittg_places *places, const uint32_t *ids, size_t depth);

#endif
