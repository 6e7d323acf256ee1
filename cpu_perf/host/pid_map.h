/* A thread in a container has one pid and tid there, by which the capture knows it, and others in
 * our own namespace, by which /proc and perf events do. One thread at a time may use a map. */
#ifndef ITTG_CPU_PERF_HOST_PID_MAP_H
#define ITTG_CPU_PERF_HOST_PID_MAP_H

#include <stdint.h>

struct ittg_thread_ids {
    uint32_t pid_namespace; /* Its inode. Zero for ours, in all that is returned. */
    uint32_t pid;
    uint32_t tid;
};

/* A thread's own ids, given ours for it. Any thread may call. */
struct ittg_thread_ids ittg_thread_ids_read(uint32_t pid, uint32_t tid);

struct ittg_pid_map *ittg_pid_map_new(void);
void ittg_pid_map_free(struct ittg_pid_map *map);

/* The same as ittg_thread_ids_read, but it remembers. */
struct ittg_thread_ids ittg_pid_map_inward(struct ittg_pid_map *map, uint32_t pid, uint32_t tid);

/* Our ids for a thread. One that ended before it could be found gets ids that no thread can have.
 */
struct ittg_thread_ids ittg_pid_map_outward(struct ittg_pid_map *map, struct ittg_thread_ids own);

/* Reads its ids afresh if it can: a new thread may have an old one's tid, and an exec may reveal a
 * namespace. */
void ittg_pid_map_doubt(struct ittg_pid_map *map, uint32_t pid, uint32_t tid);

/* It is remembered for a while yet, since some of its events may come late. */
void ittg_pid_map_note_exit(struct ittg_pid_map *map, uint32_t tid);

#endif
