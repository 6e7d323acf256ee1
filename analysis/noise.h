/* Tells a change in a time from noise. docs/compare.md gives the model. Any thread. */
#ifndef ITTG_ANALYSIS_NOISE_H
#define ITTG_ANALYSIS_NOISE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A run with fewer samples says nothing about its own noise. */
#define ITTG_MIN_SAMPLES 5

enum ittg_statistic {
    ITTG_STATISTIC_MEAN,
    ITTG_STATISTIC_MEDIAN,
};

/* What is taken from each stretch of a run. A busy machine adds time to some samples and takes it
 * from none, so the quickest can show a change that the noise in the statistic hides. A change
 * in one scene leaves the ordinary stretches alone, and shows only in the whole run. */
enum ittg_noise_basis {
    ITTG_BASIS_STATISTIC,
    ITTG_BASIS_QUICKEST,
    ITTG_BASIS_WHOLE_RUN, /* The statistic, with the run as one stretch. */
    ITTG_BASES,
};

/* A run's level, in the logarithm of a time. */
struct ittg_noise_level {
    double centre;         /* In an ordinary stretch of the run. */
    double variance;       /* Between stretches. */
    double least_variance; /* What any two runs are taken to have, however steady each one is. */
};

/* What one run says about one time. */
struct ittg_run_figure {
    uint64_t samples;
    int64_t value_ns;    /* The statistic, of all the samples. */
    double log_slowdown; /* How much waiting for a core slowed the run, as a logarithm; or zero. */
    struct ittg_noise_level levels[ITTG_BASES];
    unsigned freedom; /* Of their variances; zero if there are too few samples. */
};

/* Takes at least one sample, in time order. `run_ns` is the time in which they were taken. Leaves
 * `log_slowdown` to the caller. */
struct ittg_run_figure ittg_noise_summarise_run(enum ittg_statistic statistic,
                                                const int64_t *samples_ns, size_t count,
                                                int64_t run_ns);

struct ittg_runs {
    const struct ittg_run_figure *figures;
    size_t count;
};

/* The mean of their values: every run counts the same. There must be one. */
int64_t ittg_noise_value_ns(struct ittg_runs runs);

/* Whether anything is known of their noise. */
bool ittg_noise_runs_suffice(struct ittg_runs before, struct ittg_runs after);

/* Ratios of after to before. */
struct ittg_shift {
    double plain;    /* Of the two sides' values. */
    double ordinary; /* Of their levels on the basis, which one long sample cannot move far. */
    double low;      /* The interval, which holds both. */
    double high;
    enum ittg_noise_basis basis; /* Of the last three. */
};

/* The runs must suffice. `risk` is the chance that the interval misses the true ratio. */
struct ittg_shift ittg_noise_estimate_shift(struct ittg_runs before, struct ittg_runs after,
                                            double risk);

/* The size that Student's t exceeds, on either side, with a chance of `risk`. */
double ittg_noise_student_limit(double risk, unsigned freedom);

#endif
