/* The sums behind one capture's amounts, while it is read. One thread at a time may use them. */
#ifndef ITTG_ANALYSIS_COMPARE_TALLIES_H
#define ITTG_ANALYSIS_COMPARE_TALLIES_H

#include "analysis/compare/lasting_names.h"

/* The sums for one figure. */
struct ittg_tally {
    struct ittg_figure_key key;
    double slices_ns[ITTG_SLICES];
    uint64_t events;
    double squares; /* As in struct ittg_amount. */
    double path_ns;
    double crowded_ns; /* How much of it may be due to waiting for a core. */
    const struct ittg_stack_sample *last_sample; /* Of a caller. */

    /* The rest is of threads. */
    double sampled_ns;   /* How much of the work rests on samples. */
    double restless_ns;  /* The waits for a core of those that never rest. */
    double shortfall_ns; /* The work that a deadline may have cut off. */
};

struct ittg_tallies {
    struct ittg_added_run *run;
    struct ittg_lasting_names names;
    GHashTable *all;      /* A set of struct ittg_tally, which it owns. */
    GHashTable *by_place; /* Spares making a wait's name each time. */
};

/* The run must have frames. */
struct ittg_tallies ittg_tallies_new(struct ittg_added_run *run);
void ittg_tallies_clear(struct ittg_tallies *tallies);

/* These make a tally if there is none yet. Equal names in keys must be at one address, and an actor
 * must have a group of threads. */
struct ittg_tally *ittg_tally_of(struct ittg_tallies *tallies, struct ittg_figure_key key);
struct ittg_tally *ittg_tally_of_thread(struct ittg_tallies *tallies, uint32_t actor);
struct ittg_tally *ittg_tally_of_sample(struct ittg_tallies *tallies, uint32_t actor,
                                        const struct ittg_stack_sample *sample);
struct ittg_tally *ittg_tally_of_wait(struct ittg_tallies *tallies, uint32_t actor,
                                      const struct ittg_graph_wait *wait);

/* For something that comes by chance, as a sample or a hitch does. */
void ittg_tally_add_event(struct ittg_tally *tally, size_t slice, double ns);

struct ittg_figure_key ittg_thread_work_key(const struct ittg_thread_group *thread);

#endif
