/* Our other libraries, which lie in the recorder's folder wherever that has been moved. */
#ifndef ITTG_RUNTIME_SIBLING_H
#define ITTG_RUNTIME_SIBLING_H

/* As dlopen, outside the global scope. Any thread. */
void *ittg_open_sibling(const char *name);

#endif
