/* Names a process's generated code from its compiler's perf map or jitdump. Those are read when the
 * process has ended, since compilers hold their entries back, some until they exit. One thread at a
 * time. */
#ifndef ITTG_SYMBOLS_GENERATED_GENERATED_CODE_H
#define ITTG_SYMBOLS_GENERATED_GENERATED_CODE_H

#include "symbols/function_names.h"

#include <sys/types.h>

/* `own_pid` is the id that the process has in its own namespace, which is zero if it is ours. A
 * file from before `started_s` is taken to be an earlier process's. */
struct ittg_generated_code *ittg_generated_code_new(pid_t process, uint32_t pid_namespace,
                                                    uint32_t own_pid, time_t started_s);

/* Writes the names of the addresses that were on stacks, and frees it. */
void ittg_generated_code_finish(struct ittg_generated_code *code, struct ittg_function_names *names,
                                struct ittg_definition_room *room);

/* A compiler maps its jitdump as code, so that profilers hear of it. */
bool ittg_generated_code_is_dump(const char *mapping_name);
void ittg_generated_code_add_dump(struct ittg_generated_code *code, const char *mapping_name);

/* The address was on a stack at this time. */
void ittg_generated_code_add_address(struct ittg_generated_code *code, uint64_t address,
                                     uint64_t ns);

#endif
