/* What libFuzzer calls, and what it offers. */
#ifndef ITTG_TESTS_FUZZER_H
#define ITTG_TESTS_FUZZER_H

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* An input as two texts, to be freed: what comes before its first zero, and what follows. They
 * have no spare bytes, so that a read past the end of either is caught. */
static inline void split_input(const uint8_t *data, size_t size, char **first, char **second)
{
    const char *text = (const char *)data;
    size_t length = strnlen(text, size), rest = MIN(length + 1, size);

    *first = g_strndup(text, length);
    *second = g_strndup(text + rest, strnlen(text + rest, size - rest));
}

#endif
