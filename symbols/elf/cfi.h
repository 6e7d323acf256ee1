/* Unwinds one frame by an ELF file's call frame information. One thread at a time. */
#ifndef ITTG_SYMBOLS_ELF_CFI_H
#define ITTG_SYMBOLS_ELF_CFI_H

#include "symbols/frame_state.h"

#include <elfutils/libdwfl.h>

/* The file must outlive it. Reading .debug_frame loads all of the debug information. */
struct ittg_cfi *ittg_cfi_new(Dwfl_Module *file, bool has_debug_frame);
void ittg_cfi_free(struct ittg_cfi *cfi);

/* `address` is the file's own, within the frame's instruction. */
enum ittg_step_result ittg_cfi_step(struct ittg_cfi *cfi, uint64_t address,
                                    struct ittg_frame_state *state);

#endif
