/* The spans and markers that bear some names, wherever they are. Any thread. Each function takes
 * time in proportion to the timeline unless it says otherwise. */
#ifndef ITTG_ANALYSIS_INSPECT_INSTANCES_H
#define ITTG_ANALYSIS_INSPECT_INSTANCES_H

#include "analysis/selection.h"

/* A span, or a marker, which ends when it begins. */
struct ittg_name_instance {
    struct ittg_place place; /* ITTG_NOWHERE if there is none. */
    int64_t begin_ns;
    int64_t end_ns;
    bool open;
    bool sampled; /* It is a run of samples instead; see below. */
};

#define ITTG_NO_INSTANCE \
    ((struct ittg_name_instance){ITTG_NOWHERE, ITTG_NO_TIME, ITTG_NO_TIME, .open = false})

/* This takes constant time. The place must be a span or a marker. */
struct ittg_name_instance ittg_instance_at(const struct ittg_timeline *timeline,
                                           struct ittg_place place);

typedef void ittg_instance_visitor(void *data, const struct ittg_name_instance *instance);

/* `names` has a flag for each name. The visit goes track by track, and along each lane in time
 * order. The selection holds what it holds for the tables; NULL holds everything. */
void ittg_instances_visit(const struct ittg_timeline *timeline,
                          const struct ittg_selection *selection, const bool *names,
                          ittg_instance_visitor *visit, void *data);

/* The same for runs of one thread's samples that all have such a function on their stacks. A run's
 * place is its first sample: `track` is one of the profile's threads, and `lane` is where the
 * function is in what ittg_profile_stack gives. */
void ittg_instances_visit_sampled(const struct ittg_timeline *timeline,
                                  const struct ittg_selection *selection, const bool *names,
                                  ittg_instance_visitor *visit, void *data);

/* Replaces `longest` if `other` is longer. A finished one beats any that is not, and of equal ones
 * the earlier wins. */
void ittg_instance_keep_longest(struct ittg_name_instance *longest,
                                const struct ittg_name_instance *other);

/* The longest span or marker; or, if there is none or `sampled` asks for it, the longest run. */
struct ittg_name_instance ittg_instances_longest(const struct ittg_timeline *timeline,
                                                 const struct ittg_selection *selection,
                                                 const bool *names, bool sampled);

/* What a span adds to `self_ns` in its table, or ITTG_NO_TIME if that is not known. It takes time
 * in proportion to what the span holds. */
int64_t ittg_span_self_ns(const struct ittg_timeline *timeline, struct ittg_place place);

#endif
