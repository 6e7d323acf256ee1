/* Unwinds one frame by the tables of a 64-bit Windows file. Any thread may call. */
#ifndef ITTG_SYMBOLS_PE_PE_UNWIND_H
#define ITTG_SYMBOLS_PE_PE_UNWIND_H

#include "symbols/frame_state.h"
#include "symbols/pe/pe_file.h"

/* `address` is the file's own, within the frame's instruction. */
enum ittg_step_result ittg_pe_unwind_step(const struct ittg_pe_file *file, uint64_t address,
                                          struct ittg_frame_state *state);

#endif
