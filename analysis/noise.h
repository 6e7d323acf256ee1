/* Tells a change in a time from noise. docs/compare.md gives the model. Any thread. */
#ifndef ITTG_ANALYSIS_NOISE_H
#define ITTG_ANALYSIS_NOISE_H

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A run with fewer samples says nothing about its own noise. */
#define ITTG_MIN_SAMPLES 5
#define ITTG_STRETCHES 10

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
    ITTG_STRETCH_BASES,
    ITTG_BASIS_WHOLE_RUN = ITTG_STRETCH_BASES, /* The statistic, with the run as one stretch. */
};

/* Durations are judged by their logarithms. An amount, which is a time for each frame, may be zero,
 * and is judged as it is. */
enum ittg_figure_form {
    ITTG_FORM_DURATION,
    ITTG_FORM_AMOUNT,
    ITTG_FORM_RARE_AMOUNT, /* Most stretches may have none of it. */
};

/* What one run says about one time. */
struct ittg_run_figure {
    uint64_t samples;
    int64_t value_ns; /* The statistic, of all the samples. */
    /* How much of its level, on the form's scale, may be due to waiting for a core; or zero. */
    double slowdown;
    double steady_slowdown; /* Likewise, where it may lengthen even the quickest samples. */
    double exposed_ns;      /* In a crowded run, all the waits for a core, over the samples. */
    double least_ns;        /* What any two runs may differ by, however small the figure is. */
    double chance_variance; /* What sampling gives the value of an amount. */
    enum ittg_figure_form form;
    unsigned stretch_count; /* One if there are too few samples. */
    float stretches[ITTG_STRETCH_BASES][ITTG_STRETCHES];
};

/* Takes at least one sample, in time order. `run_ns` is the time in which they were taken. Leaves
 * the slowdowns and `exposed_ns` to the caller. */
struct ittg_run_figure ittg_noise_summarise_run(enum ittg_statistic statistic,
                                                const int64_t *samples_ns, size_t count,
                                                int64_t run_ns);

/* A time that was added up over each slice of a run's frames. There is at least one slice. */
struct ittg_amount {
    size_t slice_count;
    const size_t *slice_frames; /* None is zero. */
    const double *slices_ns;
    uint64_t events;
    double squares; /* The sum of the squared times of the events that came by chance. */
    double least_ns;
    bool is_rare;
};

struct ittg_run_figure ittg_noise_summarise_amount(const struct ittg_amount *amount);

/* All of one form. */
struct ittg_runs {
    const struct ittg_run_figure *figures;
    size_t count;
};

/* The mean of their values: every run counts the same. There must be one. */
int64_t ittg_noise_value_ns(struct ittg_runs runs);

/* Whether anything is known of their noise. All that follows needs runs that suffice. */
bool ittg_noise_runs_suffice(struct ittg_runs before, struct ittg_runs after);

/* How much more the figures of a comparison vary between runs than each one's own runs suggest. */
struct ittg_peer_noise {
    double excess_variance; /* Relative. */
    double freedom;
};

GArray *ittg_noise_peers_new(void);
void ittg_noise_peers_add(GArray *peers, struct ittg_runs before, struct ittg_runs after);
struct ittg_peer_noise ittg_noise_of_peers(const GArray *peers);

struct ittg_noise_terms {
    double risk; /* The chance that the interval misses the true ratio. */
    struct ittg_peer_noise peers;
};

/* Ratios of after to before. A value of zero counts as a nanosecond. */
struct ittg_shift {
    double plain;    /* Of the two sides' values. */
    double ordinary; /* Of their levels on the basis, which one long sample cannot move far. */
    double low;      /* The interval, which holds both. */
    double high;
    enum ittg_noise_basis basis; /* Of the last three. */
};

static inline bool ittg_shift_stands_out(struct ittg_shift shift)
{
    return shift.low > 1 || shift.high < 1;
}

struct ittg_shift ittg_noise_estimate_shift(struct ittg_runs before, struct ittg_runs after,
                                            struct ittg_noise_terms terms);

/* The least change of the value that could stand out, however steady the runs were. */
double ittg_noise_least_margin_ns(struct ittg_runs before, struct ittg_runs after, double risk);

/* The size that Student's t exceeds, on either side, with a chance of `risk`. */
double ittg_noise_student_limit(double risk, unsigned freedom);

#endif
