/* Wakes the window when a file is made at a path, and uses no CPU until then. */
#ifndef ITTG_VIEWER_FILE_WATCH_H
#define ITTG_VIEWER_FILE_WATCH_H

/* Returns NULL if the folder cannot be watched. The main thread frees it before the window closes.
 */
struct ittg_file_watch *ittg_file_watch_new(const char *path);
void ittg_file_watch_free(struct ittg_file_watch *watch);

#endif
