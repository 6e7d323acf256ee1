/*
 * Why frames hitched, in the words that the report and the viewer share. Each function appends to
 * `text`, with the program's names made safe and shortened.
 *
 * A newline stands for the space after each sentence or semicolon of ours. A safe name holds none.
 */
#ifndef ITTG_ANALYSIS_ANSWERS_HITCH_TEXT_H
#define ITTG_ANALYSIS_ANSWERS_HITCH_TEXT_H

#include "analysis/answers/findings.h"

#define ITTG_NAME_WIDTH 40

/* "frame 100: 309 ms, usually 24 ms; " and its cause: "Load level +285 ms, in Update". */
struct ittg_explanation ittg_hitch_text_add(GString *text, const struct ittg_explainer *explainer,
                                            const struct ittg_series *series,
                                            const struct ittg_hitch *hitch);

/* The same, after "14 hitches, 1.20 s in all: Load level. The worst is " if it has several. */
void ittg_finding_text_add(GString *text, const struct ittg_timeline *timeline,
                           const struct ittg_series *reported, const struct ittg_finding *finding);

/* Its name; a function's without its parameters. */
void ittg_cause_text_add_name(GString *text, const struct ittg_cause *cause, size_t width);

/* ", in Update > Load", if anything is around the cause. */
void ittg_cause_text_add_surroundings(GString *text, const struct ittg_timeline *timeline,
                                      const struct ittg_cause *cause);

/* An actor's name, with its process or its tid if those tell it from the actor `beside`. */
void ittg_thread_text_add(GString *text, const struct ittg_timeline *timeline, uint32_t thread,
                          uint32_t beside);

#endif
