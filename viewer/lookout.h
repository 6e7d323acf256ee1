/* Wakes the window when a file is made at a path, and uses no CPU until then. */
#ifndef ITTG_VIEWER_LOOKOUT_H
#define ITTG_VIEWER_LOOKOUT_H

/* NULL if the folder cannot be watched. Free it before the window is closed. */
struct ittg_lookout *ittg_lookout_new(const char *path);
void ittg_lookout_free(struct ittg_lookout *lookout);

#endif
