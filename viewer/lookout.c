#include "viewer/lookout.h"

#include "viewer/window.h"

#include <limits.h>
#include <sys/inotify.h>
#include <unistd.h>

struct ittg_lookout {
    char *name;
    int fd;
    int watch;
    GThread *thread;
};

/* Until the watch is removed, which is itself an event. */
static void *look_out(void *data)
{
    const struct ittg_lookout *lookout = data;
    _Alignas(struct inotify_event) char bytes[sizeof(struct inotify_event) + NAME_MAX + 1];

    for (ssize_t size; (size = read(lookout->fd, bytes, sizeof(bytes))) > 0;) {
        for (const char *next = bytes; next < bytes + size;) {
            const struct inotify_event *event = (const struct inotify_event *)next;
            if (event->mask & IN_IGNORED)
                return NULL;
            if (!event->len || g_str_equal(event->name, lookout->name))
                ittg_window_wake();
            next += sizeof(*event) + event->len;
        }
    }
    return NULL;
}

struct ittg_lookout *ittg_lookout_new(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    int fd = inotify_init1(IN_CLOEXEC);
    if (fd < 0)
        return NULL;
    int watch = inotify_add_watch(fd, folder, IN_CREATE | IN_MOVED_TO);
    if (watch < 0) {
        close(fd);
        return NULL;
    }

    struct ittg_lookout *lookout = g_new(struct ittg_lookout, 1);
    *lookout = (struct ittg_lookout){g_path_get_basename(path), fd, watch, NULL};
    lookout->thread = g_thread_new("lookout", look_out, lookout);
    return lookout;
}

void ittg_lookout_free(struct ittg_lookout *lookout)
{
    inotify_rm_watch(lookout->fd, lookout->watch);
    g_thread_join(lookout->thread);
    close(lookout->fd);
    g_free(lookout->name);
    g_free(lookout);
}
