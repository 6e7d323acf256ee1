/* An open file that someone else may cut or write over while we have it mapped, as a build or a
 * hot reload does. One thread at a time may use one. */
#ifndef ITTG_SYMBOLS_HELD_FILE_H
#define ITTG_SYMBOLS_HELD_FILE_H

#include <stdbool.h>
#include <sys/stat.h>

struct ittg_held_file {
    int descriptor;     /* Or -1. */
    struct stat status; /* Of the original, when it was opened. */
    bool is_copy;
};

/* Opens only a regular file, and never blocks. Returns the descriptor, or -1. */
int ittg_regular_file_open(const char *path);

/* Takes the descriptor, which may be -1. From the first call on, a part of any mapping that its
 * file has lost reads as zeros, and raises no signal. */
struct ittg_held_file ittg_held_file_of(int descriptor);
void ittg_held_file_close(struct ittg_held_file *file);

/* Goes on with a copy in memory, which nobody can change, unless that would take too much. */
void ittg_held_file_make_private(struct ittg_held_file *file);

/* Whether it still has what it had when it was opened. */
bool ittg_held_file_is_intact(const struct ittg_held_file *file);

bool ittg_file_was_rewritten(const struct stat *before, const struct stat *now);

#endif
