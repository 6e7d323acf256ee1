/* Coz's profile, as its viewer reads it. The format holds experiments, so each estimate is written
 * as one experiment that has that result. */
#include "analysis/causal/causal.h"
#include "analysis/export/export.h"
#include "analysis/text.h"

#include <inttypes.h>
#include <math.h>

#define VIEWERS_MINIMUM_POINTS 10

/* The format has no escapes, so what a reader would take for syntax is spelt out. */
static void print_name(FILE *out, const char *name)
{
    g_autofree char *safe = ittg_text_escape(*name ? name : "(unnamed)");

    for (const char *at = safe; *at; at++) {
        if (*at == '=' || *at == '<')
            fprintf(out, "\\x%02x", *at);
        else
            fputc(*at, out);
    }
}

/* A reader pools all that has one name, so the kind is a part of it.
 * A source line needs none, as its form shows what it is. */
static void print_estimate(FILE *out, const struct ittg_curve *curve,
                           const struct ittg_estimate *estimate)
{
    uint64_t visits = MAX(estimate->visits, 1);
    long speedup_pct = lround(estimate->speedup_pct);

    fputs("experiment\tselected=", out);
    if (curve->kind != ITTG_CURVE_LINE)
        fprintf(out, "%s ", ittg_curve_kind_name(curve->kind));
    print_name(out, curve->name);
    fprintf(out, "\tspeedup=%ld.%02ld\tduration=%.0f\tselected-samples=0\n", speedup_pct / 100,
            speedup_pct % 100,
            curve->baseline_ns * (1 - estimate->gain_pct / 100) * (double)visits);

    fputs(curve->point_kind == ITTG_POINT_LATENCY ? "latency-point\tname="
                                                  : "throughput-point\tname=",
          out);
    print_name(out, curve->point);
    /* By Little's law, with one request under way the latency is the time per arrival. */
    if (curve->point_kind == ITTG_POINT_LATENCY)
        fprintf(out, "\tarrivals=%" PRIu64 "\tdepartures=%" PRIu64 "\tdifference=1\n", visits,
                visits);
    else
        fprintf(out, "\tdelta=%" PRIu64 "\n", visits);
}

static void print_profile(const struct ittg_export *export, const GPtrArray *curves)
{
    const struct ittg_timeline *timeline = export->timeline;

    fprintf(export->out, "startup\ttime=%" PRId64 "\n", timeline->begin_ns);
    for (guint c = 0; c < curves->len && !ferror(export->out); c++) {
        const struct ittg_curve *curve = curves->pdata[c];
        for (guint e = 0; e < curve->estimates->len; e++)
            print_estimate(export->out, curve,
                           &g_array_index(curve->estimates, struct ittg_estimate, e));
    }
    fprintf(export->out, "runtime\ttime=%" PRId64 "\n", timeline->end_ns - timeline->begin_ns);
}

static void advise_on_short_curves(const struct ittg_export *export, const GPtrArray *curves)
{
    guint fewest = G_MAXUINT;

    for (guint c = 0; c < curves->len; c++)
        fewest = MIN(fewest, ((const struct ittg_curve *)curves->pdata[c])->estimates->len);
    if (export->advise && fewest < VIEWERS_MINIMUM_POINTS)
        export->advise("Coz's viewer hides curves with under %d points. To see all of these, lower "
                       "Minimum Points to %u there.",
                       VIEWERS_MINIMUM_POINTS, fewest);
}

bool ittg_export_coz(const struct ittg_export *export, GError **error)
{
    struct ittg_causal *causal = ittg_causal_profile(export->timeline, export->selection);
    bool has_curves = causal->curves->len;

    if (has_curves)
        print_profile(export, causal->curves);
    else
        g_set_error(error, ITTG_ERROR, 0, "there is no causal profile to export. %s",
                    (const char *)causal->reasons->pdata[0]);
    advise_on_short_curves(export, causal->curves);
    ittg_causal_free(causal);
    return has_curves;
}
