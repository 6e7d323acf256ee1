/* For comparison functions. `ITTG_COMPARE(a, b) ?: ITTG_COMPARE(c, d)` orders by two keys. */
#ifndef ITTG_ANALYSIS_ORDER_H
#define ITTG_ANALYSIS_ORDER_H

#define ITTG_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
