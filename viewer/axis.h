/* Round numbers and their labels, for axes. Any thread. */
#ifndef ITTG_VIEWER_AXIS_H
#define ITTG_VIEWER_AXIS_H

/* The smallest of 1, 2, 5, 10, 20, 50 and so on that is at least `value`. */
double ittg_axis_step(double value);

/* A time since the capture began, with the digits that tell apart times `step_ns` from each other.
 * Times up to `largest_ns` get the same unit. The caller frees the text. */
char *ittg_axis_format_time(double ns, double step_ns, double largest_ns);

#endif
