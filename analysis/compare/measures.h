/* What a comparison keeps of its captures: a few numbers for each figure of each run. One thread at
 * a time may use them. */
#ifndef ITTG_ANALYSIS_COMPARE_MEASURES_H
#define ITTG_ANALYSIS_COMPARE_MEASURES_H

#include "analysis/compare/slices.h"

/* One run's part in a measure. */
struct ittg_measured {
    struct ittg_run_figure figure;
    struct ittg_course *course; /* It is owned. NULL if there are too few samples. */
    double path_ns;             /* Of an amount, for each frame. */
    unsigned run;               /* Into the side's runs. */
};

struct ittg_measure {
    struct ittg_figure_key key;
    GArray *runs[ITTG_SIDES]; /* Of struct ittg_measured: those that have any of it. */
};

struct ittg_run_facts {
    size_t frames;
    double frame_ns; /* The mean, with the time between frames. */
    /* The kinds of amount that it would show. One that it lacks is then zero, and not unknown. */
    bool shows[ITTG_CHANGE_KINDS];
    const char *bound; /* NULL unless one holds for most of the time. */
    const struct ittg_thread_group *critical_thread;
};

struct ittg_measures {
    GTree *by_key;            /* Of struct ittg_measure. */
    GArray *runs[ITTG_SIDES]; /* Of struct ittg_run_facts. */
    GHashTable *threads;      /* From its key to each struct ittg_thread_group. */
    GStringChunk *texts;
};

struct ittg_measures ittg_measures_new(void);
void ittg_measures_clear(struct ittg_measures *measures);

/* For g_tree_new_full, with keys of struct ittg_figure_key. */
int ittg_figure_key_compare(const void *left, const void *right, void *unused);

/* One capture, while it is added. */
struct ittg_added_run {
    struct ittg_measures *measures;
    enum ittg_comparison_side side;
    const struct ittg_wait_graph *graph;
    const struct ittg_selection *selection;
    struct ittg_slices slices;
    struct ittg_run_facts facts;
};

/* It copies the key's texts. Each key may come once from a run. */
void ittg_measures_add(const struct ittg_added_run *run, struct ittg_figure_key key,
                       struct ittg_measured measured);

#endif
