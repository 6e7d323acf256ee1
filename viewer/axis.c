#include "viewer/axis.h"

#include <glib.h>
#include <math.h>

double ittg_axis_step(double value)
{
    if (value <= 1)
        return 1;
    double decade = pow(10, floor(log10(value)));
    return decade * (value <= decade ? 1 : value <= 2 * decade ? 2 : value <= 5 * decade ? 5 : 10);
}

char *ittg_axis_format_time(double ns, double step_ns, double largest_ns)
{
    int exponent = largest_ns >= 1e10 ? 9 : 6;
    int decimals = exponent - (int)floor(log10(MAX(step_ns, 1)));
    return g_strdup_printf("%.*f %s", MAX(decimals, 0), ns / pow(10, exponent),
                           exponent == 9 ? "s" : "ms");
}
