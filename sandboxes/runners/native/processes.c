/* What /proc says of the sandbox's processes. */
#include "runner.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void list_processes(Processes *found) {
    static DIR *proc;
    if (!proc && !(proc = opendir("/proc"))) die("opening /proc");
    rewinddir(proc);
    found->count = 0;
    for (struct dirent *entry; found->count < MAX_PROCESSES && (entry = readdir(proc));) {
        pid_t pid = atoi(entry->d_name);
        if (pid > 1) found->pids[found->count++] = pid;
    }
}

/* Of the process or thread that the sandbox started last. 0 where the kernel does not say. */
pid_t latest_pid(void) {
    static int fd;
    if (!fd) fd = open("/proc/sys/kernel/ns_last_pid", O_RDONLY | O_CLOEXEC);
    char text[16] = "";
    return pread(fd, text, sizeof text - 1, 0) > 0 ? atoi(text) : 0;
}

static const char *read_proc(pid_t pid, const char *name) {
    static char text[512];
    snprintf(text, sizeof text, "/proc/%d/%s", pid, name);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t count = read(fd, text, sizeof text - 1);
    close(fd);
    text[count > 0 ? count : 0] = '\0';
    return text;
}

pid_t parent_of(pid_t pid) {
    const char *after_name = strrchr(read_proc(pid, "stat"), ')');
    int parent = 0;
    if (after_name) sscanf(after_name, ") %*c %d", &parent);
    return parent;
}

static DIR *open_proc(pid_t pid, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return opendir(path);
}

/* With that of the children that it has waited for. */
int64_t processor_ms(pid_t pid) {
    const char *after_name = strrchr(read_proc(pid, "stat"), ')');
    long long ticks[4] = {0};
    if (after_name)
        sscanf(after_name, ") %*c %*d %*d %*d %*d %*d %*u %*u %*u %*u %*u %lld %lld %lld %lld", ticks, ticks + 1,
               ticks + 2, ticks + 3);
    return (ticks[0] + ticks[1] + ticks[2] + ticks[3]) * 1000 / sysconf(_SC_CLK_TCK);
}

/* Whether one of its threads runs, or waits only for a core or a disk. */
bool is_ready_to_run(pid_t pid) {
    DIR *threads = open_proc(pid, "task");
    if (!threads) return false;
    bool is_ready = false;
    for (struct dirent *entry; !is_ready && (entry = readdir(threads));) {
        if (entry->d_name[0] == '.') continue;
        char name[32];
        snprintf(name, sizeof name, "task/%d/stat", atoi(entry->d_name));
        const char *after_name = strrchr(read_proc(pid, name), ')');
        is_ready = after_name && (!strncmp(after_name, ") R", 3) || !strncmp(after_name, ") D", 3));
    }
    closedir(threads);
    return is_ready;
}

static unsigned long resident_pages(pid_t thread) {
    unsigned long pages = 0;
    sscanf(read_proc(thread, "statm"), "%*u %lu", &pages);
    return pages;
}

uint64_t resident_bytes(pid_t pid) {
    unsigned long pages = resident_pages(pid);
    /* A process whose first thread has ended shows no memory, though the others go on. */
    DIR *threads = pages ? NULL : open_proc(pid, "task");
    if (threads) {
        for (struct dirent *entry; !pages && (entry = readdir(threads));) pages = resident_pages(atoi(entry->d_name));
        closedir(threads);
    }
    return (uint64_t)pages * getpagesize();
}

/* What it holds in files from memfd_create, which lie in no folder. The runner's own two do not count. */
uint64_t memory_file_bytes(pid_t pid, int input, int request) {
    struct stat own[2], file;
    DIR *descriptors = fstat(input, own) || fstat(request, own + 1) ? NULL : open_proc(pid, "fd");
    if (!descriptors) return 0;
    uint64_t total = 0;
    for (struct dirent *entry; (entry = readdir(descriptors));) {
        if (fstatat(dirfd(descriptors), entry->d_name, &file, 0) || file.st_dev != own->st_dev) continue;
        if (file.st_ino != own[0].st_ino && file.st_ino != own[1].st_ino) total += file.st_blocks * 512;
    }
    closedir(descriptors);
    return total;
}
