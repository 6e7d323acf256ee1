/* Version 1 of the format kept some facts only in its texts. This is the one place that reads them
 * there, so that the rest of analysis/ knows only today's records. Any thread. */
#ifndef ITTG_ANALYSIS_LOAD_FORMAT1_H
#define ITTG_ANALYSIS_LOAD_FORMAT1_H

#include "capture/reader.h"

#include <glib.h>

/* If only version 1 wrote the event's kind, makes it the record that a writer would write today,
 * with its payload in `buffer`. False if it is malformed. */
bool ittg_format1_upgrade(struct ittg_event *event, GString *buffer);

#endif
