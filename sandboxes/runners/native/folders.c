/* The folders that a job can write: emptied, filled with a job's files, and read back. Links are never followed. */
#include "runner.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

enum { MAX_DEPTH = 64, COST_OF_AN_ENTRY = 256, FEW_INPUTS = 64, SESSION_BYTES = 4 << 20 };

/* A lent file bears this time until it is written, even with the content that it had. */
static const struct timespec LENT_AT = {1000000000, 1};
static Buffer lent_names;

/* What the hosts and the runtimes keep in /tmp, which is also the home folder. */
static const char *const OWN_PREFIXES[] = {
    "/tmp/.modernize-", "/tmp/hsperfdata_", "/tmp/.java", "/tmp/.cache/", "/tmp/.npm/", "/tmp/node-compile-cache/",
    "/tmp/v8-compile-cache", "/dev/shm/sem.", "/dev/shm/PostgreSQL.", NULL,
};
/* What they keep there for the application. It is no output, but a later step needs it. */
static const char *const SESSION_PREFIXES[] = {"/tmp/framework/", "/tmp/sess_", NULL};
static int64_t session_room;

static DIR *open_folder(int parent, const char *name) {
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return fd < 0 ? NULL : fdopendir(fd);
}

static const char *next_name(DIR *folder) {
    for (struct dirent *entry; (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..")) return entry->d_name;
    return NULL;
}

/* A runtime that the host keeps under /tmp or /work is mounted there, read-only. No job can mount anything. */
static bool is_mounted(int folder, const char *name) {
    struct stat outer, inner;
    return !fstat(folder, &outer) && !fstatat(folder, name, &inner, AT_SYMLINK_NOFOLLOW) && outer.st_dev != inner.st_dev;
}

/* What lies too deep to recurse into is moved to the top, for the next pass. Returns whether any was. */
static bool remove_entries(DIR *folder, int top, int depth) {
    static unsigned long moved;
    bool again = false;
    int fd = dirfd(folder);
    for (const char *name; (name = next_name(folder));) {
        if (!unlinkat(fd, name, 0) || (!depth && is_mounted(fd, name))) continue;
        fchmodat(fd, name, 0700, 0);
        if (depth == MAX_DEPTH) {
            char spare[32];
            do snprintf(spare, sizeof spare, ".deep%lu", moved++);
            while (!faccessat(top, spare, F_OK, AT_SYMLINK_NOFOLLOW));
            if (renameat(fd, name, top, spare)) die("emptying a folder");
            again = true;
            continue;
        }
        DIR *inner = open_folder(fd, name);
        if (!inner) die("emptying a folder");
        again |= remove_entries(inner, top, depth + 1);
        closedir(inner);
        if (unlinkat(fd, name, AT_REMOVEDIR)) die("emptying a folder");
    }
    return again;
}

/* The working folder is the first. `prefix` stands before the names of a folder's entries. */
typedef struct { const char *path, *prefix; int fd; bool is_in_memory; } Writable;
static Writable writable[] = {
    {.path = ".", .prefix = ""}, {.path = "/tmp", .prefix = "/tmp/"}, {.path = "/dev/shm", .prefix = "/dev/shm/"},
};
enum { WRITABLE_COUNT = sizeof writable / sizeof *writable };

void open_folders(void) {
    /* By its name, since a job can take away the right to look "." up. */
    if (!(writable->path = getcwd(NULL, 0))) die("reading the working folder");
    for (Writable *each = writable; each < writable + WRITABLE_COUNT; each++) {
        struct statfs system;
        each->fd = open(each->path, O_PATH | O_CLOEXEC);
        each->is_in_memory = !fstatfs(each->fd, &system) && system.f_type == TMPFS_MAGIC;
    }
}

/* Most jobs leave it so, and one system call tells: on a tmpfs, a folder's size counts its entries. */
static bool is_empty_and_open(const Writable *folder) {
    enum { SIZE_OF_THE_TWO_DOTS = 40 };
    struct stat status;
    if (!folder->is_in_memory || fstat(folder->fd, &status)) return false;
    return status.st_size == SIZE_OF_THE_TWO_DOTS && status.st_mode == (S_IFDIR | 01777);
}

static void empty_folder(const char *path) {
    chmod(path, 01777);
    DIR *folder = open_folder(AT_FDCWD, path);
    if (!folder) return;
    while (remove_entries(folder, dirfd(folder), 0)) rewinddir(folder);
    closedir(folder);
}

/* The job's fixed clock, which its files bear. Each step is a microsecond later, for code that watches for a change. */
static struct timespec stamps[2];
static bool has_clock;
static long steps_taken;
static time_t started_at;

static void read_clock(const Job *job) {
    static const char NAME[] = "\0MODERNIZE_CLOCK=";
    const char *setting = memmem(job->environment.data, job->environment.size, NAME, sizeof NAME - 1);
    if (!(has_clock = setting)) return;
    stamps[0] = stamps[1] = (struct timespec){atoll(setting + sizeof NAME - 1), steps_taken++ % 1000000 * 1000};
    started_at = time(NULL);
}

/* A time that the code has set itself stays. */
static bool bears_real_time(const struct stat *status) {
    return status->st_mtim.tv_sec >= started_at - 1 && status->st_mtim.tv_sec <= time(NULL) + 1;
}

void empty_folders(void) {
    steps_taken = 0;
    lent_names.size = 0;
    for (Writable *each = writable; each < writable + WRITABLE_COUNT; each++)
        if (!is_empty_and_open(each)) empty_folder(each->path);
}

static void lend(int fd, const char *name) {
    futimens(fd, (struct timespec[]){LENT_AT, LENT_AT});
    strcpy(reserve(&lent_names, strlen(name) + 1), name);
    lent_names.size += strlen(name) + 1;
}

static bool is_untouched_loan(const char *path, const struct stat *status) {
    if (status->st_mtim.tv_sec != LENT_AT.tv_sec || status->st_mtim.tv_nsec != LENT_AT.tv_nsec) return false;
    for (char *name = lent_names.data; name < lent_names.data + lent_names.size; name += strlen(name) + 1)
        if (!strcmp(name, path)) return true;
    return false;
}

void write_files(const Job *job) {
    read_clock(job);
    for (const File *file = job->files; file < job->files + job->file_count; file++) {
        char *name = file->name.data;
        for (char *slash = name; (slash = strchr(slash, '/')); *slash++ = '/') {
            *slash = '\0';
            mkdir(name, 0755);
        }
        if (S_ISDIR(file->mode)) {
            mkdir(name, 0755);
            continue;
        }
        if (S_ISLNK(file->mode)) {
            char target[PATH_MAX];
            snprintf(target, sizeof target, "%.*s", (int)file->content.size, file->content.data);
            if (symlink(target, name) && !(job->settings.flags & RESTORED)) die(name);
            continue;
        }
        /* An earlier step may have left anything under this name. If it cannot be replaced, the step sees that. */
        unlink(name);
        int fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->mode & 0777);
        bool written = fd >= 0 && write_all(fd, file->content.data, file->content.size);
        if (!written && !(job->settings.flags & (KEEP_FOLDER | RESTORED))) die(name);
        if (written && file->mode & LENT) lend(fd, name);
        else if (written && has_clock) futimens(fd, stamps);
        close(fd);
    }
}

static bool is_unchanged_input(const Job *job, const char *path, const Buffer *content) {
    if (job->file_count > FEW_INPUTS) return false;
    for (const File *file = job->files; file < job->files + job->file_count; file++)
        if (!strcmp(file->name.data, path))
            return file->content.size == content->size && !memcmp(file->content.data, content->data, content->size);
    return false;
}

static void read_entry(int folder, const char *name, const struct stat *status, Buffer *content) {
    content->size = 0;
    char *into = reserve(content, status->st_size);
    ssize_t count;
    if (S_ISLNK(status->st_mode)) {
        if ((count = readlinkat(folder, name, into, status->st_size)) > 0) content->size = count;
    } else if (S_ISREG(status->st_mode)) {
        int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        while ((count = read(fd, into + content->size, status->st_size - content->size)) > 0) content->size += count;
        close(fd);
    }
}

static bool starts_with_any(const char *path, const char *const *prefixes) {
    for (; *path == '/' && *prefixes; prefixes++)
        if (!strncmp(path, *prefixes, strlen(*prefixes))) return true;
    return false;
}

/* Tells the engine that to write the files again would not bring back all that the job left. */
static void put_unrestorable(Buffer *reply) { put_field(reply, 'X', NULL, 0); }

static bool collect(const Job *job, DIR *folder, char *path, size_t length, int depth, int64_t *room, Buffer *reply) {
    static Buffer content;
    int fd = dirfd(folder);
    for (const char *name; (name = next_name(folder));) {
        struct stat status;
        if (fstatat(fd, name, &status, AT_SYMLINK_NOFOLLOW)) continue;
        if (S_ISDIR(status.st_mode) && is_mounted(fd, name)) continue;
        size_t end = length + strlen(name);
        if (end + 2 > PATH_MAX || depth > MAX_DEPTH) return false;
        strcpy(path + length, name);
        bool is_session = starts_with_any(path, SESSION_PREFIXES);
        if (starts_with_any(path, OWN_PREFIXES) || (is_session && !(job->settings.flags & SESSIONS))) continue;
        if (S_ISREG(status.st_mode) && status.st_nlink > 1) put_unrestorable(reply);
        if (is_untouched_loan(path, &status)) {
            put_field(reply, 'N', path, end);
            put_field(reply, 'L', NULL, 0);
            continue;
        }
        int64_t *left = is_session ? &session_room : room;
        *left -= COST_OF_AN_ENTRY + (S_ISDIR(status.st_mode) ? 0 : status.st_size);
        if (*room < 0) return false;
        if (*left < 0) continue;
        mode_t needed = S_ISDIR(status.st_mode) ? S_IRUSR | S_IXUSR : S_IRUSR;
        if ((status.st_mode & needed) != needed) fchmodat(fd, name, status.st_mode | needed, 0);

        if (has_clock && bears_real_time(&status)) utimensat(fd, name, stamps, AT_SYMLINK_NOFOLLOW);

        uint32_t mode = status.st_mode;
        put_field(reply, is_session ? 'H' : 'N', path, end);
        put_field(reply, 'M', &mode, 4);
        read_entry(fd, name, &status, &content);
        if (is_unchanged_input(job, path, &content)) put_field(reply, 'U', NULL, 0);
        else put_field(reply, 'D', content.data, content.size);

        DIR *inner = S_ISDIR(status.st_mode) ? open_folder(fd, name) : NULL;
        if (inner) {
            path[end] = '/';
            bool fits = collect(job, inner, path, end + 1, depth + 1, room, reply);
            closedir(inner);
            if (!fits) return false;
        }
    }
    return true;
}

static bool collect_folder(const Job *job, const Writable *top, int64_t *room, Buffer *reply) {
    if (is_empty_and_open(top)) return true;
    chmod(top->path, 01777);
    DIR *folder = open_folder(AT_FDCWD, top->path);
    if (!folder) return true;
    char path[PATH_MAX];
    strcpy(path, top->prefix);
    bool fits = collect(job, folder, path, strlen(path), 0, room, reply);
    closedir(folder);
    return fits;
}

/* Adds what the job left to the reply, or nothing if that passes the output limit. */
bool collect_files(const Job *job, Buffer *reply) {
    size_t before = reply->size;
    int64_t room = job->settings.output_bytes;
    size_t count = job->settings.flags & EVERY_FOLDER ? WRITABLE_COUNT : 1;
    bool fits = true;
    session_room = SESSION_BYTES;
    for (size_t i = 0; fits && i < count; i++) fits = collect_folder(job, &writable[i], &room, reply);
    if (!fits) reply->size = before;
    if (!fits || session_room < 0 || (job->settings.flags & RESTORED && has_ipc_objects())) put_unrestorable(reply);
    return fits;
}

/* Adds the mail that the job sent, and empties the spool. Returns whether it is within the output limit. */
bool collect_mail(const Job *job, Buffer *reply) {
    static const char SPOOL[] = "/tmp/.modernize-mail";
    static Buffer content;
    struct stat status;
    if (lstat(SPOOL, &status) || !S_ISREG(status.st_mode)) return true;
    bool fits = (uint64_t)status.st_size <= job->settings.output_bytes;
    if (fits) {
        read_entry(AT_FDCWD, SPOOL, &status, &content);
        put_field(reply, 'S', content.data, content.size);
    }
    unlink(SPOOL);
    return fits;
}
