/* Runs a seccomp filter, as the kernel would. */
#ifndef ITTG_CPU_PERF_GUEST_SECCOMP_FILTER_H
#define ITTG_CPU_PERF_GUEST_SECCOMP_FILTER_H

#include <linux/filter.h>
#include <stdbool.h>

/* Whether the call is allowed whatever its arguments are. False if that cannot be told. */
bool ittg_seccomp_filter_allows(const struct sock_fprog *filter, long call);

#endif
