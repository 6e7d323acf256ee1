#include "gpu_perf/drm_clients.h"

#include "capture/format.h"
#include "gpu_perf/kernel_file.h"
#include "runtime/definitions.h"
#include "util/time.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NODE_FOLDER "/dev/dri/"
#define DEEPEST_PROCESS 64

/* An open DRM file, through one of the descriptors that share it. */
struct drm_client {
    struct drm_client *next;
    pid_t pid;
    int descriptor;
    size_t device;
    struct ittg_fdinfo info;
    int64_t read_ns;
};

/* The sum over a process's clients, for one engine or region of one GPU. */
struct drm_client_track {
    struct drm_client_track *next;
    pid_t pid;
    size_t device;
    struct ittg_fdinfo_use use;
    struct ittg_gpu_track track;
    bool has_level;
    double level;
};

/* Returns the index of the descriptor's GPU, or the number of GPUs if it is some other file. */
static size_t device_of(const struct ittg_drm_devices *devices, pid_t pid, int descriptor)
{
    char path[64], target[PATH_MAX];

    /* Unlike stat, this cannot hang on a file of a remote file system. */
    snprintf(path, sizeof(path), "/proc/%d/fd/%d", pid, descriptor);
    ssize_t length = readlink(path, target, sizeof(target) - 1);
    target[length > 0 ? length : 0] = '\0';
    const char *name = strstr(target, NODE_FOLDER) ? basename(target) : NULL;

    for (size_t i = 0; name && i < devices->count; i++) {
        const struct ittg_drm_device *device = &devices->each[i];
        if (strcmp(name, basename(device->node)) == 0 || strcmp(name, device->card) == 0)
            return i;
    }
    return devices->count;
}

static bool read_client(struct ittg_drm_clients *clients, struct drm_client *client)
{
    char path[64], text[8192];
    struct ittg_problem problem;

    snprintf(path, sizeof(path), "/proc/%d/fdinfo/%d", client->pid, client->descriptor);
    if (!ittg_kernel_file_read(path, text, sizeof(text)))
        return false;
    client->read_ns = (int64_t)ittg_monotonic_ns();
    if (!ittg_fdinfo_parse(&client->info, text, &problem) && !*clients->problem.text)
        ittg_problem_set(&clients->problem, "The %s driver's fdinfo is odd: %s",
                         clients->devices->each[client->device].driver, problem.text);
    return true;
}

/* Descriptors that were duplicated or inherited repeat a client. */
static bool is_same(const struct drm_client *a, const struct drm_client *b)
{
    return a->device == b->device && a->info.is_client == b->info.is_client &&
           a->info.client_id == b->info.client_id;
}

static void add_if_client(struct ittg_drm_clients *clients, pid_t pid, int descriptor)
{
    size_t device = device_of(clients->devices, pid, descriptor);
    if (device == clients->devices->count || clients->idle[device].reading == ITTG_READING_NONE)
        return;

    struct drm_client found = {clients->first, pid, descriptor, .device = device};
    if (!read_client(clients, &found))
        return;
    for (const struct drm_client *known = clients->first; known; known = known->next) {
        if (is_same(known, &found))
            return;
    }
    struct drm_client *client = malloc(sizeof(*client));
    if (client) {
        *client = found;
        clients->first = client;
        clients->idle[device].used_ns = found.read_ns;
    }
}

static DIR *open_folder(pid_t pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
    return opendir(path);
}

/* Returns the next numbered entry. At the end it closes the folder, and returns -1. */
static int next_number(DIR *folder)
{
    if (!folder)
        return -1;
    for (struct dirent *entry; (entry = readdir(folder));) {
        if (*entry->d_name != '.')
            return (int)strtol(entry->d_name, NULL, 10);
    }
    closedir(folder);
    return -1;
}

static void search_process(struct ittg_drm_clients *clients, pid_t pid, bool with_itself, int depth)
{
    DIR *descriptors = with_itself ? open_folder(pid, "fd") : NULL;
    for (int descriptor; (descriptor = next_number(descriptors)) >= 0;)
        add_if_client(clients, pid, descriptor);

    DIR *threads = depth < DEEPEST_PROCESS ? open_folder(pid, "task") : NULL;
    for (int thread; (thread = next_number(threads)) >= 0;) {
        char path[64], children[4096], *cursor = children;
        snprintf(path, sizeof(path), "/proc/%d/task/%d/children", pid, thread);
        ittg_kernel_file_read(path, children, sizeof(children));

        /* A space follows each number, unless the list was too long and this one is cut. */
        for (long child; (child = strtol(cursor, &cursor, 10)) > 0 && *cursor == ' ';)
            search_process(clients, (pid_t)child, true, depth + 1);
    }
}

bool ittg_drm_clients_begin_round(struct ittg_drm_clients *clients, int64_t now_ns)
{
    bool ends_gap = false;

    for (size_t i = 0; i < clients->devices->count; i++) {
        const struct drm_client *client = clients->first;
        while (client && client->device != i)
            client = client->next;
        if (!client)
            clients->idle[i].used_ns = now_ns;
        ittg_idle_gpu_begin_round(&clients->idle[i], &clients->devices->each[i], now_ns);
        ends_gap |= clients->idle[i].reading == ITTG_READING_AFTER_GAP;
    }
    return ends_gap;
}

void ittg_drm_clients_search(struct ittg_drm_clients *clients, bool with_self)
{
    search_process(clients, getpid(), with_self, 0);
}

static struct ittg_counter define_use(const struct ittg_drm_device *device, pid_t pid,
                                      const struct ittg_fdinfo_use *use)
{
    bool is_engine = use->kind == ITTG_USE_ENGINE;
    char path[64], program[32], domain[128], name[64];

    snprintf(path, sizeof(path), "/proc/%d/comm", pid);
    ittg_kernel_file_read(path, program, sizeof(program));
    program[strcspn(program, "\n")] = '\0';
    snprintf(domain, sizeof(domain), "%s (pid %d) on %s", program, pid, device->card);
    snprintf(name, sizeof(name), "%s %s", use->name, is_engine ? "load" : "memory");
    return ittg_counter_define(domain, name, is_engine ? "%" : "bytes",
                               is_engine ? "The share of the engine's time that this process used."
                                         : "The buffers of this process in this region of memory.",
                               0);
}

static void add_level(struct ittg_drm_clients *clients, const struct drm_client *client,
                      const struct ittg_fdinfo_use *use, double level)
{
    struct drm_client_track *sum = clients->first_track;

    while (sum && !(sum->pid == client->pid && sum->device == client->device &&
                    sum->use.kind == use->kind && strcmp(sum->use.name, use->name) == 0))
        sum = sum->next;
    /* Drivers list many engines and regions that a program never uses. */
    if (!sum && level > 0 && (sum = malloc(sizeof(*sum)))) {
        *sum = (struct drm_client_track){
            clients->first_track, client->pid, client->device, *use,
            .track.counter = define_use(&clients->devices->each[client->device], client->pid, use)};
        clients->first_track = sum;
    }
    if (sum) {
        sum->has_level = true;
        sum->level += level;
    }
}

static bool shows_use(const struct ittg_fdinfo_use *use, const struct ittg_fdinfo *before,
                      double level)
{
    if (use->kind == ITTG_USE_ENGINE)
        return level > 0;
    const struct ittg_fdinfo_use *earlier = ittg_fdinfo_find(before, use->kind, use->name);
    return !earlier || memcmp(earlier->values, use->values, sizeof(use->values)) != 0;
}

/* Returns false if the program has closed the descriptor. */
static bool sample_client(struct ittg_drm_clients *clients, struct drm_client *client)
{
    const struct drm_client before = *client;
    struct ittg_idle_gpu *idle = &clients->idle[client->device];

    if (device_of(clients->devices, client->pid, client->descriptor) != client->device)
        return false;
    if (idle->reading == ITTG_READING_NONE)
        return true;
    if (!read_client(clients, client) || !is_same(client, &before))
        return false;

    uint64_t elapsed_ns = (uint64_t)(client->read_ns - before.read_ns);
    for (size_t i = 0; i < client->info.use_count; i++) {
        struct ittg_fdinfo_use *use = &client->info.uses[i];
        double level;
        if (!ittg_fdinfo_level(use, &before.info, elapsed_ns, &level))
            continue;
        if (shows_use(use, &before.info, level))
            idle->used_ns = client->read_ns;
        if (idle->reading == ITTG_READING_USUAL)
            add_level(clients, client, use, level);
        if (use->kind == ITTG_USE_ENGINE)
            clients->busy_ns[client->device] += level / 100 * (double)elapsed_ns;
    }
    return true;
}

/* Programs open every GPU to list them, and asking one that is asleep may wake it. */
static bool is_in_use(const struct ittg_drm_clients *clients, size_t device)
{
    for (const struct drm_client *client = clients->first; client; client = client->next) {
        if (client->device == device && (clients->busy_ns[device] > 0 || !client->info.is_client))
            return true;
    }
    return false;
}

static void put_frequency(struct ittg_drm_clients *clients, size_t index, int64_t end_ns)
{
    const struct ittg_drm_device *device = &clients->devices->each[index];
    struct ittg_gpu_track *track = &clients->frequencies[index];
    uint64_t hz;

    if (!is_in_use(clients, index) || !ittg_drm_device_read_frequency(device, &hz))
        return;
    if (!track->counter.name) {
        char domain[64];
        snprintf(domain, sizeof(domain), ITTG_WHOLE_GPU_DOMAIN " (%s)", device->card);
        struct ittg_name_facts facts = {ITTG_CATEGORY_COUNTER,
                                        .flags = ITTG_NAME_WHOLE_DEVICE | ITTG_NAME_GPU_CLOCK_RATE,
                                        .number = ittg_drm_device_top_frequency(device)};
        track->counter = (struct ittg_counter){
            ittg_define_name_with(facts, domain, "frequency"),
            ittg_define_name(ITTG_CATEGORY_UNIT, "Hz",
                             "The GPU's clock. Some drivers give 0 while it idles.")};
    }
    ittg_gpu_track_put(track, clients->sampled_ns, end_ns, (double)hz);
}

void ittg_drm_clients_sample(struct ittg_drm_clients *clients, struct ittg_pauses *pauses)
{
    for (struct drm_client **link = &clients->first, *client; (client = *link);) {
        if (sample_client(clients, client)) {
            link = &client->next;
        } else {
            *link = client->next;
            free(client);
        }
    }

    int64_t now_ns = (int64_t)ittg_monotonic_ns();
    bool is_wanted = clients->sampled_ns && !ittg_pauses_cover(pauses, clients->sampled_ns, now_ns);
    for (struct drm_client_track *sum = clients->first_track; sum; sum = sum->next) {
        if (sum->has_level && is_wanted)
            ittg_gpu_track_put(&sum->track, clients->sampled_ns, now_ns, sum->level);
        else
            ittg_gpu_track_close(&sum->track);
        sum->has_level = false;
        sum->level = 0;
    }
    for (size_t i = 0; i < clients->devices->count; i++) {
        if (is_wanted && clients->idle[i].reading == ITTG_READING_USUAL)
            put_frequency(clients, i, now_ns);
        else
            ittg_gpu_track_close(&clients->frequencies[i]);
    }
    clients->sampled_ns = clients->first ? now_ns : 0;
}

const struct ittg_drm_device *ittg_drm_clients_busiest(const struct ittg_drm_clients *clients)
{
    size_t busiest = 0;

    for (size_t i = 1; i < clients->devices->count; i++) {
        if (clients->busy_ns[i] > clients->busy_ns[busiest])
            busiest = i;
    }
    return clients->busy_ns[busiest] > 0 ? &clients->devices->each[busiest] : NULL;
}

void ittg_drm_clients_close(struct ittg_drm_clients *clients)
{
    for (struct drm_client *client; (client = clients->first); free(client))
        clients->first = client->next;
    for (struct drm_client_track *sum; (sum = clients->first_track); free(sum)) {
        ittg_gpu_track_close(&sum->track);
        clients->first_track = sum->next;
    }
    for (size_t i = 0; i < ITTG_DRM_MAX_DEVICES; i++)
        ittg_gpu_track_close(&clients->frequencies[i]);
}
