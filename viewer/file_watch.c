#include "viewer/file_watch.h"

#include "viewer/window.h"

#include <limits.h>
#include <sys/inotify.h>
#include <unistd.h>

struct ittg_file_watch {
    char *name;
    int fd;
    int id;
    GThread *thread;
};

/* Runs until the watch is removed, which is itself an event. */
static void *read_events(void *data)
{
    const struct ittg_file_watch *watch = data;
    _Alignas(struct inotify_event) char bytes[sizeof(struct inotify_event) + NAME_MAX + 1];

    for (ssize_t size; (size = read(watch->fd, bytes, sizeof(bytes))) > 0;) {
        for (const char *next = bytes; next < bytes + size;) {
            const struct inotify_event *event = (const struct inotify_event *)next;
            if (event->mask & IN_IGNORED)
                return NULL;
            if (!event->len || g_str_equal(event->name, watch->name))
                ittg_window_wake();
            next += sizeof(*event) + event->len;
        }
    }
    return NULL;
}

struct ittg_file_watch *ittg_file_watch_new(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    int fd = inotify_init1(IN_CLOEXEC);
    if (fd < 0)
        return NULL;
    int id = inotify_add_watch(fd, folder, IN_CREATE | IN_MOVED_TO);
    if (id < 0) {
        close(fd);
        return NULL;
    }

    struct ittg_file_watch *watch = g_new(struct ittg_file_watch, 1);
    *watch = (struct ittg_file_watch){g_path_get_basename(path), fd, id, NULL};
    watch->thread = g_thread_new("file watch", read_events, watch);
    return watch;
}

void ittg_file_watch_free(struct ittg_file_watch *watch)
{
    inotify_rm_watch(watch->fd, watch->id);
    g_thread_join(watch->thread);
    close(watch->fd);
    g_free(watch->name);
    g_free(watch);
}
