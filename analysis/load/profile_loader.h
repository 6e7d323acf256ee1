/* The steps of ittg_timeline_load that make the profile. Private to analysis/. */
#ifndef ITTG_ANALYSIS_LOAD_PROFILE_LOADER_H
#define ITTG_ANALYSIS_LOAD_PROFILE_LOADER_H

#include "analysis/load/loader.h"
#include "analysis/profile.h"

#define ITTG_NO_SYMBOL_TEXT "(no symbol)"

/* samples.c: reads what `itt-trace record` wrote, once the program's threads have their tracks and
 * its generated code is mapped. It may add names and processes. */
void ittg_load_profile(struct ittg_loader *loader);

/* functions.c */

/* Makes the names of functions fit to show, before their symbols replace them. */
void ittg_shorten_function_names(struct ittg_loader *loader);

/* Puts each stream of calls beside its thread's other stream, if there is one. */
void ittg_place_function_tracks(struct ittg_loader *loader);

#endif
