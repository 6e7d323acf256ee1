#include "capture/run_file.h"

#include "capture/checksum.h"
#include "capture/control.h"
#include "capture/ring.h"
#include "capture/writer.h"
#include "util/atomic.h"
#include "util/fd.h"
#include "util/time.h"

#include <errno.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define OPENING_WAIT_MS 5000
#define COMMAND_WAIT_S 5
#define MOST_TRIES 100
#define SPARE_SLOTS 4
#define LARGEST_RESERVE (32u << 20)
#define OPEN_FLAGS (O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)

static int open_high(const char *path, int flags)
{
    return ittg_fd_move_high(open(path, OPEN_FLAGS | flags, 0666));
}

/* Growing a file past this limit would kill the program with SIGXFSZ. */
static uint64_t process_size_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

static int make_absolute(char *out, const char *path)
{
    size_t used = 0;
    if (path[0] != '/') {
        if (!getcwd(out, PATH_MAX))
            return errno;
        used = strlen(out);
    }
    int length = snprintf(out + used, PATH_MAX - used, "%s%s", used > 1 ? "/" : "", path);
    return used + length < PATH_MAX ? 0 : ENAMETOOLONG;
}

/* x.bin gives x.1.bin, and x gives x.1. */
static int make_numbered(char *out, const char *path, unsigned number)
{
    const char *base = strrchr(path, '/') + 1;
    const char *dot = strrchr(base, '.');
    if (!dot || dot == base)
        dot = base + strlen(base);
    int length = snprintf(out, PATH_MAX, "%.*s.%u%s", (int)(dot - path), path, number, dot);
    return length < PATH_MAX ? 0 : ENAMETOOLONG;
}

static int lock_byte(int descriptor, off_t byte, short type)
{
    return fcntl(descriptor, F_OFD_SETLK,
                 &(struct flock){.l_type = type, .l_start = byte, .l_len = 1});
}

/* Openers take turns. One that was stopped while it held the lock must not hang this program. */
static int lock_for_opening(int descriptor)
{
    for (int waited_ms = 0; lock_byte(descriptor, ITTG_OPEN_LOCK_BYTE, F_WRLCK) != 0; waited_ms++) {
        if (errno != EAGAIN && errno != EACCES)
            return errno;
        if (waited_ms == OPENING_WAIT_MS)
            return EBUSY;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return 0;
}

static bool is_live(int descriptor)
{
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0)
        return true;
    flock(descriptor, LOCK_UN);
    return false;
}

static bool may_join(int descriptor, const struct ittg_run_request *request)
{
    struct ittg_file_header header;
    if (request->supervise || pread(descriptor, &header, sizeof(header), 0) != sizeof(header) ||
        header.version != ITTG_FORMAT_VERSION ||
        header.checksum != ittg_file_header_checksum(&header))
        return false;
    /* A shrunken ring lacks the slots that a writer would take. */
    if (header.ring_slot_size && header.allocated < header.size_limit)
        return false;
    if (request->run_id)
        return header.run_id == request->run_id;

    for (size_t i = 0; i < ITTG_RECENT_WRITERS; i++) {
        if (header.recent_writers[i] == request->identity)
            return true;
    }
    return !(header.flags & ITTG_FILE_SUPERVISED) && header.session_id == (uint32_t)getsid(0) &&
           is_live(descriptor);
}

static int allocate(int descriptor, uint64_t begin, uint64_t end)
{
    int error;
    do
        error = posix_fallocate(descriptor, (off_t)begin, (off_t)(end - begin));
    while (error == EINTR);
    return error;
}

/* The disk has shown that it has room. Where a writer can ask for a slot's pages and be refused
 * with no signal (from Linux 5.14), the room is given back until then. */
static int allocate_ring(int descriptor, const struct ittg_file_header *header)
{
    uint64_t slots = ittg_first_chunk_offset(header);
    int error = allocate(descriptor, 0, header->size_limit);

    if (!error && madvise(NULL, 0, MADV_POPULATE_WRITE) == 0)
        fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)slots,
                  (off_t)(header->size_limit - slots));
    return error;
}

static void schedule(struct ittg_file_header *header, const struct ittg_run_request *request)
{
    if (request->paused)
        ittg_control_pause(header, header->created_ns);
    else
        ittg_control_resume(header, header->created_ns); /* Starts the duration. */
    if (request->delay_ns)
        header->resume_at_ns = header->created_ns + request->delay_ns;
}

static int write_header(int descriptor, const struct ittg_run_request *request)
{
    uint64_t size = request->ring ? request->size_limit / ITTG_BLOCK_SIZE * ITTG_BLOCK_SIZE
                                  : sizeof(struct ittg_file_header);
    if (process_size_limit() < size)
        return EFBIG;

    /* With copy-on-write, a page written twice needs new space, and a full disk is a SIGBUS. */
    int attributes;
    if (ioctl(descriptor, FS_IOC_GETFLAGS, &attributes) == 0) {
        attributes |= FS_NOCOW_FL;
        ioctl(descriptor, FS_IOC_SETFLAGS, &attributes);
    }

    struct ittg_file_header header = {
        .flags = request->supervise ? ITTG_FILE_SUPERVISED : 0,
        .created_ns = ittg_monotonic_ns(),
        .size_limit = request->ring ? size : request->size_limit,
        .duration_ns = request->duration_ns,
        .session_id = (uint32_t)getsid(0),
        .ring_slot_size = request->ring ? ittg_ring_slot_size(size) : 0,
    };
    if (getentropy(&header.run_id, sizeof(header.run_id)) != 0)
        return errno;
    header.run_id |= 1;
    ittg_file_header_finish(&header);
    header.claimed = header.allocated = size;
    schedule(&header, request);

    int error = request->ring ? allocate_ring(descriptor, &header) : 0;
    if (!error) {
        ssize_t written = pwrite(descriptor, &header, sizeof(header), 0);
        error = written == sizeof(header) ? 0 : written < 0 ? errno : ENOSPC;
    }
    /* It was empty, and must not go on filling a disk that is too small for it. */
    return error && ftruncate(descriptor, 0) != 0 ? errno : error;
}

static int become_writer(struct ittg_run_file *file, int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || flock(descriptor, LOCK_SH | LOCK_NB) != 0 ||
        lock_byte(descriptor, ITTG_LIVE_BYTE, F_RDLCK) != 0)
        return errno;
    void *header =
        mmap(NULL, sizeof(*file->header), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (header == MAP_FAILED)
        return errno;

    file->header = header;
    file->descriptor = descriptor;
    file->device = status.st_dev;
    file->inode = status.st_ino;
    return 0;
}

static int start_run(struct ittg_run_file *file, int descriptor,
                     const struct ittg_run_request *request)
{
    return write_header(descriptor, request) ?: become_writer(file, descriptor);
}

/* Making the new name first means that the rename can replace nothing but our own empty file. */
static int rename_to_numbered(const char *path, unsigned *number)
{
    for (*number = 1;; ++*number) {
        char numbered[PATH_MAX];
        int error = make_numbered(numbered, path, *number);
        if (error)
            return error;
        int placeholder = open(numbered, OPEN_FLAGS | O_CREAT | O_EXCL, 0666);
        if (placeholder < 0 && errno == EEXIST)
            continue;
        if (placeholder < 0)
            return errno;
        close(placeholder);
        if (rename(path, numbered) == 0)
            return 0;
        error = errno;
        unlink(numbered);
        return error;
    }
}

/* Takes the next free name, or joins a process of the same run that has already gone there. */
static int open_numbered(struct ittg_run_file *file, const struct ittg_run_request *request)
{
    char wanted[PATH_MAX];
    memcpy(wanted, file->path, sizeof(wanted));

    for (unsigned number = 1;; number++) {
        int error = make_numbered(file->path, wanted, number);
        if (error)
            return error;
        int descriptor = open_high(file->path, O_CREAT | O_EXCL);
        if (descriptor >= 0) {
            file->uses_other_path = true;
            error = start_run(file, descriptor, request);
        } else if (errno != EEXIST) {
            return errno;
        } else {
            descriptor = open_high(file->path, 0);
            bool ours = descriptor >= 0 && may_join(descriptor, request);
            error = ours ? become_writer(file, descriptor) : EEXIST;
        }
        if (error && descriptor >= 0)
            close(descriptor);
        if (error != EEXIST)
            return error;
    }
}

/* A process may start late, after another run has renamed the file of its own run. */
static int follow_renamed(struct ittg_run_file *file, const struct ittg_run_request *request)
{
    char wanted[PATH_MAX];
    memcpy(wanted, file->path, sizeof(wanted));

    for (unsigned number = 1; make_numbered(file->path, wanted, number) == 0; number++) {
        int descriptor = open_high(file->path, 0);
        if (descriptor < 0)
            break;
        if (may_join(descriptor, request) && become_writer(file, descriptor) == 0)
            return 0;
        close(descriptor);
    }
    return ESTALE;
}

static int rename_old_file(struct ittg_run_file *file, int descriptor, const struct stat *status)
{
    char magic[sizeof(ITTG_FILE_MAGIC)] = "";
    bool is_capture =
        pread(descriptor, magic, sizeof(magic) - 1, 0) > 0 && strcmp(magic, ITTG_FILE_MAGIC) == 0;
    if (!is_capture && status->st_mode & S_IXUSR)
        return ENOEXEC;

    unsigned number;
    int error = rename_to_numbered(file->path, &number);
    if (!error && !is_capture)
        file->moved_aside_as = number;
    return error;
}

/* Runs under the lock for opening. EAGAIN means that the path now names another file. */
static int join_or_create(struct ittg_run_file *file, int descriptor,
                          const struct ittg_run_request *request)
{
    struct stat opened, named;
    if (fstat(descriptor, &opened) != 0)
        return errno;
    if (!S_ISREG(opened.st_mode))
        return ENODEV;
    /* It is a link's target that gets renamed, so that the link leads to the new capture. */
    char target[PATH_MAX];
    if (!realpath(file->path, target) || stat(target, &named) != 0 || named.st_ino != opened.st_ino)
        return EAGAIN;
    memcpy(file->path, target, strlen(target) + 1);

    if (may_join(descriptor, request))
        return become_writer(file, descriptor);
    if (request->run_id)
        return follow_renamed(file, request);
    if (is_live(descriptor))
        return open_numbered(file, request);
    if (opened.st_size == 0)
        return start_run(file, descriptor, request);
    return rename_old_file(file, descriptor, &opened) ?: EAGAIN;
}

static int open_by_path(struct ittg_run_file *file, const struct ittg_run_request *request)
{
    int error = make_absolute(file->path, request->path);
    if (error)
        return error;

    /* Each turn follows a rename, ours or another run's; the bound is for odd file systems. */
    for (int turns = 0; turns < MOST_TRIES; turns++) {
        int descriptor = open_high(file->path, request->run_id ? 0 : O_CREAT);
        if (descriptor < 0)
            return errno;
        error = lock_for_opening(descriptor);
        if (!error) {
            error = join_or_create(file, descriptor, request);
            lock_byte(descriptor, ITTG_OPEN_LOCK_BYTE, F_UNLCK);
        }
        if (descriptor != file->descriptor)
            close(descriptor);
        if (error != EAGAIN)
            break;
    }
    return error;
}

static int ask_command(const struct ittg_command_route *command)
{
    return ittg_fd_move_high(
        ittg_command_socket_ask(command, ITTG_COMMAND_FILE_CAPTURE, COMMAND_WAIT_S));
}

static bool join_through_command(struct ittg_run_file *file, const struct ittg_run_request *request)
{
    int descriptor = ask_command(&request->command);
    struct stat status;
    if (descriptor < 0)
        return false;

    if (fstat(descriptor, &status) != 0 || !status.st_nlink || !may_join(descriptor, request) ||
        become_writer(file, descriptor) != 0) {
        close(descriptor);
        return false;
    }
    file->command = request->command;
    make_absolute(file->path, request->path);
    return true;
}

int ittg_run_file_open(struct ittg_run_file *file, const struct ittg_run_request *request)
{
    *file = (struct ittg_run_file){.descriptor = -1};
    int error = open_by_path(file, request);

    return error && request->run_id && join_through_command(file, request) ? 0 : error;
}

uint32_t ittg_run_file_add_writer(struct ittg_run_file *file, uint64_t identity)
{
    uint32_t writer = __atomic_add_fetch(&file->header->writers, 1, __ATOMIC_RELAXED);
    __atomic_store_n(&file->header->recent_writers[writer % ITTG_RECENT_WRITERS], identity,
                     __ATOMIC_RELAXED);
    return writer;
}

static bool is_our_file(const struct ittg_run_file *file, int descriptor, struct stat *status)
{
    return fstat(descriptor, status) == 0 && status->st_dev == file->device &&
           status->st_ino == file->inode;
}

/* If the program has closed our descriptor, its number may now be theirs: leave it and reopen. */
static int check_descriptor(struct ittg_run_file *file)
{
    struct stat status;
    if (!is_our_file(file, file->descriptor, &status)) {
        int descriptor = file->command.key ? ask_command(&file->command) : open_high(file->path, 0);
        if (descriptor < 0)
            return file->command.key ? EBADF : errno;
        if (!is_our_file(file, descriptor, &status)) {
            close(descriptor);
            return ENOENT;
        }
        file->descriptor = descriptor;
    }
    return status.st_nlink ? 0 : ENOENT;
}

static int map_range(int descriptor, uint64_t begin, uint64_t end, struct ittg_file_range *range)
{
    size_t lead = begin % (uint64_t)getpagesize();
    range->mapping_size = lead + (size_t)(end - begin);
    range->mapping = mmap(NULL, range->mapping_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor,
                          (off_t)(begin - lead));
    if (range->mapping == MAP_FAILED)
        return errno;
    madvise(range->mapping, range->mapping_size, MADV_DONTFORK);
    range->begin = (char *)range->mapping + lead;
    range->end = (char *)range->mapping + range->mapping_size;
    return 0;
}

struct growth {
    const struct ittg_run_file *file;
    uint64_t begin, end;
    int error;
};

static void grow_if_ours(void *data)
{
    struct growth *growth = data;
    int descriptor = growth->file->descriptor;
    struct stat status;

    growth->error = is_our_file(growth->file, descriptor, &status)
                        ? allocate(descriptor, growth->begin, growth->end)
                        : EBADF;
}

static int grow(const struct ittg_run_file *file, uint64_t begin, uint64_t end)
{
    struct growth growth = {file, begin, end, 0};

    if (!file->run_guarded || !file->run_guarded(grow_if_ours, &growth, file->descriptor))
        grow_if_ours(&growth);
    return growth.error;
}

/* Another thread of the program may take the descriptor meanwhile. Then the mapping may be of one
 * of its files, and must not be used. */
static int allocate_and_map(struct ittg_run_file *file, uint64_t begin, uint64_t end,
                            struct ittg_file_range *range)
{
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        struct stat status;
        int error = check_descriptor(file);
        if (error)
            return error;
        error = grow(file, begin, end) ?: map_range(file->descriptor, begin, end, range);
        if (is_our_file(file, file->descriptor, &status))
            return error;
        if (!error)
            munmap(range->mapping, range->mapping_size);
    }
    return EBADF;
}

int ittg_run_file_claim(struct ittg_run_file *file, size_t least, size_t wanted,
                        struct ittg_file_range *range)
{
    int error = check_descriptor(file); /* So that no range is claimed in vain. */
    if (error)
        return error;

    struct ittg_file_header *header = file->header;
    uint64_t reserve = file->leaves_reserve ? MIN(header->size_limit / 8, LARGEST_RESERVE) : 0;
    uint64_t own_limit = header->size_limit - reserve;
    uint64_t process_limit = process_size_limit(), limit = MIN(process_limit, own_limit);
    uint64_t begin = __atomic_load_n(&header->claimed, __ATOMIC_RELAXED), end;
    do {
        /* Ending on a multiple of the size lets the page cache use large pages for the next. */
        end = roundup(begin + MAX(least, wanted / 2), wanted);
        if (end > limit)
            end = limit / ITTG_BLOCK_SIZE * ITTG_BLOCK_SIZE;
        if (end < begin + least)
            return limit == own_limit ? EOVERFLOW : EFBIG;
    } while (!__atomic_compare_exchange_n(&header->claimed, &begin, end, true, __ATOMIC_RELAXED,
                                          __ATOMIC_RELAXED));

    error = allocate_and_map(file, begin, end, range);
    if (!error)
        ittg_atomic_raise(&header->allocated, end);
    return error;
}

int ittg_run_file_map_ring(const struct ittg_run_file *file, void **memory)
{
    if (file->header->size_limit > SIZE_MAX)
        return ENOMEM;
    *memory = mmap(NULL, (size_t)file->header->size_limit, PROT_READ | PROT_WRITE, MAP_SHARED,
                   file->descriptor, 0);
    return *memory == MAP_FAILED ? errno : 0;
}

void ittg_run_file_shrink_ring(const struct ittg_run_file *file)
{
    struct ittg_file_header *header = file->header;
    uint64_t kept = header->ring_hand + SPARE_SLOTS;

    if (kept >= ittg_ring_slot_count(header) || !header->ring_slot_size)
        return;
    header->allocated = ittg_first_chunk_offset(header) + kept * header->ring_slot_size;
    if (ftruncate(file->descriptor, (off_t)header->allocated) != 0)
        header->allocated = header->size_limit;
}

bool ittg_run_file_notice(const struct ittg_run_file *file, const char *asked_path, char *text,
                          size_t size)
{
    char moved[PATH_MAX];
    if (file->uses_other_path)
        return snprintf(text, size, "another run is writing %s, so this one goes to %s", asked_path,
                        file->path) > 0;
    return file->moved_aside_as && make_numbered(moved, file->path, file->moved_aside_as) == 0 &&
           snprintf(text, size, "%s was not a capture, and is now %s", asked_path, moved) > 0;
}

const char *ittg_run_file_error_text(int error)
{
    switch (error) {
    case ENODEV:
        return "it must be a regular file that can be mapped";
    case ESTALE:
        return "it belongs to a later run, or to another version of itt-trace";
    case ENOEXEC:
        return "it is a program, not a capture";
    case ENOBUFS:
        return "its ring is too small for so many threads and names (--ring)";
    case EOVERFLOW:
        return "it has reached its size limit (--max-size)";
    case EFBIG:
        return "it has reached the file size limit (ulimit -f)";
    default:
        return strerror(error);
    }
}
