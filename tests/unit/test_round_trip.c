/* Random programs of ITT calls, recorded by the real runtime, are read back as they were made. */
#include "analysis/load/load.h"
#include "analysis/query.h"
#include "tests/unit/unit.h"

#include <glib/gstdio.h>
#include <ittnotify.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAMS 40
#define MAX_THREADS 5
#define MAX_DEPTH 400 /* Well past what a chunk's header lists. */
#define START_NS INT64_C(1000000000000)

enum action {
    BEGIN,
    END,
    MARK,
    COUNT,
    DESCRIBE,
    NEXT_FRAME,
};

struct step {
    enum action action;
    int64_t ns;
    uint64_t value;
    char *text;
};

struct strand {
    char name[16]; /* Of its thread, its domain, its counter and its frames. */
    GArray *steps;
    bool keeps_time; /* With a clock of our own, and not the cycle counter. */
};

/* ---- The clock. A thread that is given a time sees no other. ---- */

static __thread int64_t given_ns;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved.
__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC || !given_ns)
        return (int)syscall(SYS_clock_gettime, clock, time);
    *time = (struct timespec){given_ns / 1000000000, given_ns % 1000000000};
    return 0;
}

/* ---- Inventing ---- */

/* Often at an edge of what a short or a long delta holds. */
static int64_t invent_delta(GRand *random)
{
    switch (g_rand_int_range(random, 0, 16)) {
    case 0:
        return (1 << ITTG_SHORT_DELTA_BITS) + g_rand_int_range(random, -1, 2);
    case 1:
        return (1 << ITTG_DELTA_BITS) + g_rand_int_range(random, -1, 2);
    case 2:
        return (int64_t)g_rand_int(random) * 4 >> g_rand_int_range(random, 0, 32);
    default:
        return g_rand_int_range(random, 0, 4);
    }
}

static char *invent_text(GRand *random, int variety)
{
    static const char *const parts[] = {"", "update", "影", "a,\"b\"\n", "%s"};
    int number = g_rand_int_range(random, 0, variety);
    int padding = number % 211 == 7 ? 4000 : 0;

    return g_strdup_printf("%s%*d", parts[number % G_N_ELEMENTS(parts)], padding, number);
}

static GArray *invent_steps(GRand *random, int count, int variety)
{
    GArray *steps = g_array_new(false, false, sizeof(struct step));
    int depth = 0, wanted_depth = 0;

    for (int64_t ns = START_NS; (int)steps->len < count; ns += invent_delta(random)) {
        struct step step = {.ns = ns, .text = invent_text(random, variety)};
        int choice = g_rand_int_range(random, 0, 20);

        if (depth == wanted_depth)
            wanted_depth = g_rand_int_range(random, 0, choice ? 6 : MAX_DEPTH);
        if (choice > NEXT_FRAME || choice <= END || (choice == DESCRIBE && !depth))
            step.action = depth <= wanted_depth && depth < MAX_DEPTH ? BEGIN : END;
        else
            step.action = choice;
        step.value = (uint64_t)g_rand_int(random) << g_rand_int_range(random, 0, 33);
        depth += (step.action == BEGIN) - (step.action == END);
        g_array_append_val(steps, step);
    }
    return steps;
}

#define FOR_EACH_STEP(step, strand)                                        \
    for (const struct step *(step) = (struct step *)(strand)->steps->data; \
         (step) < (struct step *)(strand)->steps->data + (strand)->steps->len; (step)++)

/* ---- Recording ---- */

static void *perform(void *data)
{
    const struct strand *strand = data;

    given_ns = strand->keeps_time ? START_NS : 0;
    __itt_thread_set_name(strand->name);
    __itt_domain *domain = __itt_domain_create(strand->name);
    __itt_counter counter = __itt_counter_create(strand->name, NULL);
    FOR_EACH_STEP (step, strand) {
        __itt_string_handle *name = __itt_string_handle_create(step->text);
        given_ns = strand->keeps_time ? step->ns : 0;
        if (step->action == BEGIN)
            __itt_task_begin(domain, __itt_null, __itt_null, name);
        else if (step->action == END)
            __itt_task_end(domain);
        else if (step->action == MARK)
            __itt_marker(domain, __itt_null, name, __itt_scope_track);
        else if (step->action == COUNT)
            __itt_counter_set_value(counter, (void *)&step->value);
        else if (step->action == DESCRIBE)
            __itt_metadata_str_add(domain, __itt_null, name, step->text, 0);
        else
            __itt_frame_begin_v3(domain, NULL);
    }
    return NULL;
}

static void record(struct strand *strands, int count, const char *path, bool killed)
{
    GThread *threads[MAX_THREADS];
    int status;

    fflush(NULL);
    pid_t child = fork();
    if (child) {
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, killed ? SIGKILL : 0);
        return;
    }
    given_ns = strands->keeps_time ? START_NS : 0;
    setenv("INTEL_LIBITTNOTIFY64", COLLECTOR, true);
    setenv("ITT_TRACE_OUTPUT", path, true);
    setenv("ITT_TRACE_CLOCK", strands->keeps_time ? "monotonic" : "auto", true);
    for (int i = 0; i < count; i++)
        threads[i] = g_thread_new(NULL, perform, &strands[i]);
    for (int i = 0; i < count; i++)
        g_thread_join(threads[i]);
    if (killed)
        raise(SIGKILL);
    exit(0);
}

/* ---- The model: a stack, and a count of each thing so far ---- */

struct model {
    const struct ittg_timeline *timeline;
    const struct strand *strand;
    const struct ittg_track *thread;
    const struct ittg_counter_track *counter;
    const struct ittg_series *series;
    uint32_t depth;
    size_t spans[MAX_DEPTH], arguments[MAX_DEPTH]; /* The second are of the newest span. */
    size_t markers, values, frame_edges;
};

static void find_parts(struct model *model)
{
    const struct ittg_timeline *timeline = model->timeline;

    for (uint32_t i = 0; i < timeline->track_count; i++) {
        const struct ittg_track *track = &timeline->tracks[i];
        if (track->kind == ITTG_TRACK_THREAD && g_str_equal(track->name, model->strand->name))
            model->thread = track;
        if (track->counter &&
            g_str_equal(timeline->names[track->counter->name].text, model->strand->name))
            model->counter = track->counter;
    }
    for (uint32_t i = 0; i < timeline->series_count; i++) {
        if (g_str_equal(timeline->series[i].name, model->strand->name))
            model->series = &timeline->series[i];
    }
    g_assert(model->thread && model->counter && model->series);
}

static void expect_time(const struct model *model, const struct step *step, int64_t ns)
{
    if (model->strand->keeps_time)
        assert_int_equal(ns, step->ns);
}

static void expect_name(const struct model *model, const struct step *step, uint32_t name)
{
    assert_string_equal(model->timeline->names[name].domain, model->strand->name);
    assert_string_equal(model->timeline->names[name].text, step->text);
}

static const struct ittg_span *newest_span(const struct model *model)
{
    uint32_t lane = model->depth - 1;

    assert_true(lane < model->thread->lane_count);
    assert_true(model->spans[lane] <= model->thread->lanes[lane].span_count);
    return &model->thread->lanes[lane].spans[model->spans[lane] - 1];
}

static void expect_argument(struct model *model, const struct step *step)
{
    uint32_t lane = model->depth - 1;
    struct ittg_place place = {(uint32_t)(model->thread - model->timeline->tracks), lane,
                               model->spans[lane] - 1};
    size_t first, index = model->arguments[lane]++;

    assert_true(index < ittg_timeline_find_arguments(model->timeline, place, &first));
    const struct ittg_argument *argument = &model->timeline->arguments[first + index];
    expect_name(model, step, argument->name);
    expect_time(model, step, argument->time_ns);
    assert_string_equal(argument->value, step->text);
}

static void expect(struct model *model, const struct step *step)
{
    switch (step->action) {
    case BEGIN:
        model->arguments[model->depth] = 0;
        model->spans[model->depth++]++;
        expect_name(model, step, newest_span(model)->name);
        expect_time(model, step, newest_span(model)->begin_ns);
        break;
    case END:
        assert_false(newest_span(model)->open);
        expect_time(model, step, newest_span(model)->end_ns);
        model->depth--;
        break;
    case MARK:
        assert_true(model->markers < model->thread->instant_count);
        expect_name(model, step, model->thread->instants[model->markers].name);
        expect_time(model, step, model->thread->instants[model->markers++].time_ns);
        break;
    case COUNT:
        assert_true(model->values < model->counter->samples.count);
        struct ittg_sample sample =
            ittg_packed_sample_at(&model->counter->samples, model->values++);
        assert_int_equal(sample.value.bits, step->value);
        expect_time(model, step, sample.time_ns);
        break;
    case DESCRIBE:
        expect_argument(model, step);
        break;
    case NEXT_FRAME:
        assert_true(model->frame_edges <= model->series->frame_count);
        if (model->frame_edges > 0)
            expect_time(model, step, model->series->frames[model->frame_edges - 1].end_ns);
        if (model->frame_edges < model->series->frame_count)
            expect_time(model, step, model->series->frames[model->frame_edges].begin_ns);
        model->frame_edges++;
    }
}

/* Returns how many arguments it gave. */
static size_t check_strand(const struct ittg_timeline *timeline, const struct strand *strand)
{
    struct model model = {timeline, .strand = strand};
    size_t arguments = 0;

    find_parts(&model);
    FOR_EACH_STEP (step, strand) {
        expect(&model, step);
        arguments += step->action == DESCRIBE;
    }
    for (; model.depth; model.depth--)
        assert_true(newest_span(&model)->open);

    /* And nothing more. */
    assert_in_range(model.thread->lane_count, 1, MAX_DEPTH);
    for (uint32_t lane = 0; lane < model.thread->lane_count; lane++)
        assert_int_equal(model.thread->lanes[lane].span_count, model.spans[lane]);
    assert_int_equal(model.thread->instant_count, model.markers);
    assert_int_equal(model.counter->samples.count, model.values);
    /* Only a program that was killed can have a frame that never ended. */
    bool froze = ittg_series_is_frozen(model.series);
    assert_false(froze && timeline->complete);
    assert_int_equal(model.series->frame_count - froze + 1, model.frame_edges);
    return arguments;
}

static void check_program(guint32 seed, bool keeps_time)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "capture.bin", NULL);
    struct strand strands[MAX_THREADS] = {0};
    int count = g_rand_int_range(random, 1, MAX_THREADS + 1);
    bool large = seed % 10 == 0, killed = seed % 3 == 0; /* Large ones outgrow the short names. */
    size_t arguments = 0;

    print_message("seed %u\n", seed);
    for (int i = 0; i < count; i++) {
        strands[i].keeps_time = keeps_time;
        strands[i].steps = invent_steps(random, large ? 60000 / count : 2000, large ? 1 << 20 : 40);
        g_snprintf(strands[i].name, sizeof(strands[i].name), "strand %d", i);
    }
    record(strands, count, path, killed);

    struct ittg_timeline *timeline = ittg_timeline_load(path, NULL);
    g_remove(path);
    g_remove(folder);
    g_assert(timeline);
    assert_false(timeline->damaged || timeline->lost_events);
    assert_int_equal(timeline->complete, !killed);
    for (int i = 0; i < count; i++) {
        arguments += check_strand(timeline, &strands[i]);
        FOR_EACH_STEP (step, &strands[i])
            g_free(step->text);
        g_array_unref(strands[i].steps);
    }
    assert_int_equal(timeline->argument_count, arguments);
    ittg_timeline_free(timeline);
}

static void every_event_comes_back_at_its_very_time(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 0; seed < PROGRAMS; seed++)
        check_program(seed, true);
}

/* The hot path reads the cycle counter, whose times no test can choose. */
static void every_event_comes_back_from_the_hot_path(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = PROGRAMS; seed < 2 * PROGRAMS; seed++)
        check_program(seed, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_event_comes_back_at_its_very_time),
        cmocka_unit_test(every_event_comes_back_from_the_hot_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
