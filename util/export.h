/* Our libraries hide every symbol that does not have this mark. */
#ifndef ITTG_UTIL_EXPORT_H
#define ITTG_UTIL_EXPORT_H

#define ITTG_EXPORT __attribute__((visibility("default")))

#endif
