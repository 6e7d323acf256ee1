#include "apps/demo/flock.h"

#include "apps/demo/trace.h"

#include <glib.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

#define WORKERS 3
#define SHARE (DEMO_FIREFLIES / WORKERS)
#define SIGHT 2.0f
#define SPEED 0.075f /* A firefly moves this far in a step. */

_Static_assert(DEMO_FIREFLIES % WORKERS == 0, "the workers take equal shares");

struct firefly {
    demo_vec4 position;
    demo_vec4 velocity;
};

struct flock_worker {
    struct demo_flock *flock;
    GThread *thread;
    char name[16];
    int first;
};

struct demo_flock {
    __itt_domain *domain;
    struct flock_worker workers[WORKERS];
    pthread_barrier_t started;
    pthread_barrier_t finished;

    /* A step reads one state and writes the other, so the workers need no lock. */
    struct firefly before[DEMO_FIREFLIES];
    struct firefly after[DEMO_FIREFLIES];
    float time_s;
    demo_vec4 *output; /* NULL tells the workers to end. */
};

static float length_squared(demo_vec4 v)
{
    v *= v;
    return v[0] + v[1] + v[2];
}

static demo_vec4 with_length(demo_vec4 v, float length)
{
    return v * (length / sqrtf(length_squared(v) + 1e-9f));
}

/* Reynolds's rules (keep apart, fly alike, stay together), and a lure that wanders. */
static demo_vec4 next_velocity(const struct firefly *all, int index, float time_s)
{
    const struct firefly *self = &all[index];
    demo_vec4 apart = {0}, alike = {0}, together = {0};
    for (const struct firefly *other = all; other < all + DEMO_FIREFLIES; other++) {
        demo_vec4 offset = other->position - self->position;
        float distance_squared = length_squared(offset);
        if (distance_squared < SIGHT * SIGHT) {
            apart -= offset / (distance_squared + 0.01f);
            alike += other->velocity;
            together += offset;
        }
    }
    float phase = 0.3f * time_s + 2.1f * (index % 3);
    demo_vec4 lure = {10 * sinf(phase), 3, 7 * sinf(2 * phase), 0};
    demo_vec4 to_lure = (lure - self->position) * (demo_vec4){1, 5, 1, 0};
    return with_length(self->velocity + 0.0006f * apart + with_length(alike, 0.002f) +
                           with_length(together, 0.001f) + 0.0002f * to_lure,
                       SPEED);
}

static void steer(struct demo_flock *flock, int first)
{
    DEMO_TASK(flock->domain, "Steer");
    for (int i = first; i < first + SHARE; i++)
        flock->after[i].velocity = next_velocity(flock->before, i, flock->time_s);
}

static void fly(struct demo_flock *flock, int first)
{
    DEMO_TASK(flock->domain, "Fly");
    for (int i = first; i < first + SHARE; i++) {
        flock->after[i].position = flock->before[i].position + flock->after[i].velocity;
        flock->output[i] = flock->after[i].position;
        flock->output[i][3] = 0.1f + powf(0.5f + 0.5f * sinf(2 * flock->time_s + i), 4);
    }
}

static void *work(void *data)
{
    struct flock_worker *worker = data;
    struct demo_flock *flock = worker->flock;

    __itt_thread_set_name(worker->name);
    for (;;) {
        pthread_barrier_wait(&flock->finished);
        pthread_barrier_wait(&flock->started);
        if (!flock->output)
            return NULL;
        DEMO_TASK(flock->domain, "Update fireflies");
        steer(flock, worker->first);
        fly(flock, worker->first);
    }
}

struct demo_flock *demo_flock_create(void)
{
    struct demo_flock *flock = g_aligned_alloc0(1, sizeof(*flock), _Alignof(struct demo_flock));
    flock->domain = __itt_domain_create("demo.flock");
    for (int i = 0; i < DEMO_FIREFLIES; i++) {
        float angle = 2.39996f * i, radius = 0.5f * sqrtf(i); /* A sunflower's spiral. */
        flock->after[i] = (struct firefly){
            .position = {radius * cosf(angle), 3 + 1.5f * sinf(i), radius * sinf(angle), 0},
            .velocity = {-SPEED * sinf(angle), 0, SPEED * cosf(angle), 0},
        };
    }

    pthread_barrier_init(&flock->started, NULL, WORKERS + 1);
    pthread_barrier_init(&flock->finished, NULL, WORKERS + 1);
    for (int i = 0; i < WORKERS; i++) {
        struct flock_worker *worker = &flock->workers[i];
        *worker = (struct flock_worker){.flock = flock, .first = i * SHARE};
        g_snprintf(worker->name, sizeof(worker->name), "Flock worker %d", i + 1);
        worker->thread = g_thread_new("flock", work, worker);
    }
    pthread_barrier_wait(&flock->finished);
    return flock;
}

void demo_flock_start_step(struct demo_flock *flock, float time_s,
                           demo_vec4 fireflies[DEMO_FIREFLIES])
{
    memcpy(flock->before, flock->after, sizeof(flock->before));
    flock->time_s = time_s;
    flock->output = fireflies;
    pthread_barrier_wait(&flock->started);
}

void demo_flock_finish_step(struct demo_flock *flock)
{
    DEMO_TASK(demo_domain, "Wait for flock");
    pthread_barrier_wait(&flock->finished);
}

void demo_flock_destroy(struct demo_flock *flock)
{
    flock->output = NULL;
    pthread_barrier_wait(&flock->started);
    for (int i = 0; i < WORKERS; i++)
        g_thread_join(flock->workers[i].thread);
    pthread_barrier_destroy(&flock->started);
    pthread_barrier_destroy(&flock->finished);
    g_aligned_free(flock);
}
