/* Runs task after task in one process, the worker, at a sixth of the cost of a fork for each.
 *
 * Nothing here knows COBOL or libcob. A process is its memory and what the kernel keeps for it:
 * - All writable memory is put back from a snapshot: that of the modules, of libcob and of the C library alike.
 * - A filter lets through the system calls whose effect on the process `restore_process` undoes. It reports any other
 *   to the worker's parent, which lets the call go on and marks the worker as spoilt. That task is the worker's last.
 * A task has a stack of its own, so that the main one, from which the restoring is done, can be left alone. */
#define _GNU_SOURCE
#include "reuse.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Between two pages that cannot be touched, so that a write that runs off a table stops short of it. */
static void *guarded_memory(size_t size, int sharing) {
    size_t page = getpagesize();
    char *outer = mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    int flags = sharing | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
    if (outer == MAP_FAILED || mmap(outer + page, size, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED) exit(70);
    return outer + page;
}

void *shared_memory(size_t size) { return guarded_memory(size, MAP_SHARED); }

#if !defined __GLIBC__ || !defined SYS_seccomp || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__

int run_worker(void (*serve)(void)) { return 0; }
int run_task(Task *task) { abort(); }
void restore_process(void) { abort(); }
void end_task(int code) { _exit(code); }

#else

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <ucontext.h>

/* Of Linux 5.9. A runtime's headers are often older than the kernel that it runs on. */
enum { PIDFD_OPEN = 434, CLOSE_RANGE = 436, SET_FILTER = 1, WITH_LISTENER = 8, REPORT = 0x7fc00000, GO_ON = 1 };
typedef struct { uint64_t id; uint32_t pid, flags; struct seccomp_data call; } Report;
typedef struct { uint64_t id; int64_t value; int32_t error; uint32_t flags; } Answer;
#define RECEIVE_REPORT _IOWR('!', 0, Report)
#define SEND_ANSWER _IOWR('!', 1, Answer)

enum {
    FIRST_FILE = 8, /* The descriptors below it are the runner's channels. */
    MAX_MAPPINGS = 4096,
    MAX_COPIED = 4 << 20, /* With more, copying costs what a fork does. */
    /* Zeros are dropped and not copied, from so many in a row. A page that is dropped costs a fault if the next task
     * touches it, which is as much as twenty copies. Hence the start of such a run, and of the stack, is copied. */
    LEAST_DROPPED = 128 << 10,
    COPIED_ZEROS = 16 << 10,
    COPIED_STACK = 64 << 10,
    LARGEST_STACK = 1 << 30,
    ROOM_FOR_THE_MAIN_STACK = 1 << 20,
    OWN_CALL = 0x5e570ced, /* As the unused sixth argument, it takes a call of `restore_process` past the filter. */
};

/* Those for which libcob sets a handler as it starts. SIGIO is since 3.2. */
static const int SIGNALS[] = {SIGHUP, SIGINT, SIGQUIT, SIGIO, SIGBUS, SIGFPE, SIGSEGV, SIGPIPE, SIGTERM};
enum { SIGNAL_COUNT = sizeof SIGNALS / sizeof *SIGNALS };

typedef struct { char *start, *end; bool is_restored, is_anonymous; } Mapping;
typedef struct { char *start; size_t size; const char *copy; /* None for zeros. */ } Piece;

/* Read-only once it is taken. */
static struct {
    size_t mapping_count, piece_count, gap_count, copied;
    char *heap_end, *stack;
    size_t stack_size;
    struct sigaction actions[SIGNAL_COUNT];
    Mapping mappings[MAX_MAPPINGS];
    Piece pieces[MAX_MAPPINGS], gaps[MAX_MAPPINGS];
    _Alignas(64) char bytes[MAX_COPIED];
} *snapshot;

static volatile bool *is_spoilt;
static struct Caller { ucontext_t context; volatile int code; } *caller;

/* Allocates nothing, so the list stays true until the snapshot is taken. */
static bool list_mappings(void) {
    int file = open("/proc/self/maps", O_RDONLY);
    size_t size = 0;
    for (ssize_t count; (count = read(file, snapshot->bytes + size, MAX_COPIED - 1 - size)) > 0;) size += count;
    close(file);
    char *previous_end = NULL, *rest = snapshot->bytes;
    for (char *line; (line = strsep(&rest, "\n")) && snapshot->mapping_count < MAX_MAPPINGS;) {
        char *start, *end, access[5], name[8] = "";
        unsigned long inode;
        if (sscanf(line, "%p-%p %4s %*s %*s %lu %7s", &start, &end, access, &inode, name) < 4) return false;
        bool is_main_stack = !strcmp(name, "[stack]");
        if (is_main_stack) start -= ROOM_FOR_THE_MAIN_STACK;
        if (start > previous_end) snapshot->gaps[snapshot->gap_count++] = (Piece){previous_end, start - previous_end};
        bool is_restored = access[1] == 'w' && access[3] == 'p' && !is_main_stack && start != (char *)snapshot;
        snapshot->mappings[snapshot->mapping_count++] = (Mapping){start, end, is_restored, !inode};
        if (is_main_stack) return true;
        previous_end = end;
    }
    return false;
}

static void add_piece(char *start, char *end, bool is_copied) {
    size_t size = end - start;
    if (!size) return;
    if (snapshot->piece_count == MAX_MAPPINGS || (is_copied && size > MAX_COPIED - snapshot->copied)) _exit(0);
    char *copy = is_copied ? snapshot->bytes + snapshot->copied : NULL;
    snapshot->copied += is_copied ? size : 0;
    snapshot->pieces[snapshot->piece_count++] = (Piece){start, size, copy};
}

static void add_pieces_of(const Mapping *mapping) {
    size_t page = getpagesize(), copied_zeros = page > COPIED_ZEROS ? page : COPIED_ZEROS;
    char *start = mapping->start;
    for (char *at = start; mapping->is_anonymous && at < mapping->end; at += page) {
        char *zeros = at;
        while (at < mapping->end && !*at && !memcmp(at, at + 1, page - 1)) at += page;
        if (at - zeros < LEAST_DROPPED) continue;
        add_piece(start, zeros + copied_zeros, true);
        add_piece(zeros + copied_zeros, at, false);
        start = at;
    }
    add_piece(start, mapping->end, true);
}

static void take_snapshot(void) {
    for (Mapping *mapping = snapshot->mappings; mapping < snapshot->mappings + snapshot->mapping_count; mapping++) {
        if (mapping->start == snapshot->stack) {
            add_piece(mapping->start, mapping->end - COPIED_STACK, false);
            add_piece(mapping->end - COPIED_STACK, mapping->end, true);
        } else if (mapping->is_restored) {
            add_pieces_of(mapping);
        }
    }
    snapshot->heap_end = (char *)syscall(SYS_brk, 0L);
    for (int n = 0; n < SIGNAL_COUNT; n++) sigaction(SIGNALS[n], NULL, &snapshot->actions[n]);
    for (Piece *piece = snapshot->pieces; piece < snapshot->pieces + snapshot->piece_count; piece++)
        if (piece->copy) memcpy((char *)piece->copy, piece->start, piece->size);
    if (mprotect(snapshot, sizeof *snapshot, PROT_READ)) _exit(0);
}

static void own_call(long number, void *start, size_t size, long more) {
    if (syscall(number, start, size, more, 0L, 0L, (long)OWN_CALL)) _exit(0);
}

void restore_process(void) {
    if (syscall(CLOSE_RANGE, (long)FIRST_FILE, (long)UINT32_MAX, 0L)) _exit(0);
    if ((char *)syscall(SYS_brk, snapshot->heap_end) != snapshot->heap_end) _exit(0);
    for (int n = 0; n < SIGNAL_COUNT; n++) sigaction(SIGNALS[n], &snapshot->actions[n], NULL);
    for (const Piece *gap = snapshot->gaps; gap < snapshot->gaps + snapshot->gap_count; gap++)
        own_call(SYS_munmap, gap->start, gap->size, 0);
    for (const Piece *piece = snapshot->pieces; piece < snapshot->pieces + snapshot->piece_count; piece++) {
        if (piece->copy) memcpy(piece->start, piece->copy, piece->size);
        else own_call(SYS_madvise, piece->start, piece->size, MADV_DONTNEED);
    }
}

int run_task(Task *task) {
    struct Caller here;
    ucontext_t start = {0};
    getcontext(&start);
    start.uc_stack = (stack_t){.ss_sp = snapshot->stack, .ss_size = snapshot->stack_size};
    makecontext(&start, task, 0);
    caller = &here;
    swapcontext(&here.context, &start); /* The way back also restores the signal mask and the rounding mode. */
    return here.code;
}

void end_task(int code) {
    if (caller && !*is_spoilt) {
        caller->code = code & 0xFF;
        setcontext(&caller->context);
    }
    _exit(code);
}

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define JUMP(test, value, if_so, if_not) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, if_so, if_not)
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define ALLOWED(call) JUMP(BPF_JEQ, call, 0, 1), ALLOW
#define ALLOWED_BY(call, argument, test, value, if_so, if_not) \
    JUMP(BPF_JEQ, call, 0, 4), LOAD(args[argument]), JUMP(test, value, if_so, if_not), ALLOW, LOAD(nr)
#define ALLOWED_IF(call, argument, test, value) ALLOWED_BY(call, argument, test, value, 0, 1)
#define ALLOWED_UNLESS(call, argument, test, value) ALLOWED_BY(call, argument, test, value, 1, 0)
#define HANDLED(n) ALLOWED_IF(SYS_rt_sigaction, 0, BPF_JEQ, SIGNALS[n])

/* Returns the descriptor on which the other calls are reported. The runner's filter refuses foreign architectures. */
static int filter_system_calls(void) {
    struct sock_filter rules[] = {
        LOAD(nr),
        /* These change files, which the runner sees to, or add descriptors, which are closed. */
        ALLOWED(SYS_read), ALLOWED(SYS_write), ALLOWED(SYS_writev), ALLOWED(SYS_pread64), ALLOWED(SYS_pwrite64),
        ALLOWED(SYS_lseek), ALLOWED(SYS_openat), ALLOWED(SYS_ftruncate), ALLOWED(SYS_fsync), ALLOWED(SYS_fdatasync),
        ALLOWED(SYS_unlinkat), ALLOWED(SYS_renameat), ALLOWED(SYS_mkdirat), ALLOWED(SYS_fstat), ALLOWED(SYS_newfstatat),
        ALLOWED(SYS_faccessat), ALLOWED(SYS_readlinkat), ALLOWED(SYS_getdents64), ALLOWED(SYS_getcwd),
#ifdef SYS_open
        ALLOWED(SYS_open), ALLOWED(SYS_unlink), ALLOWED(SYS_rename), ALLOWED(SYS_mkdir), ALLOWED(SYS_rmdir),
        ALLOWED(SYS_stat), ALLOWED(SYS_lstat), ALLOWED(SYS_access), ALLOWED(SYS_readlink),
#endif
        ALLOWED_IF(SYS_close, 0, BPF_JGE, FIRST_FILE), ALLOWED_IF(CLOSE_RANGE, 0, BPF_JEQ, FIRST_FILE),
        ALLOWED_IF(SYS_fcntl, 0, BPF_JGE, FIRST_FILE), ALLOWED_IF(SYS_fcntl, 1, BPF_JEQ, F_GETFL),
        /* These leave nothing behind. */
        ALLOWED_IF(SYS_ioctl, 1, BPF_JEQ, TCGETS), ALLOWED(SYS_clock_gettime), ALLOWED(SYS_nanosleep),
        ALLOWED(SYS_clock_nanosleep), ALLOWED(SYS_getpid), ALLOWED(SYS_getuid), ALLOWED(SYS_geteuid),
        ALLOWED(SYS_getgid), ALLOWED(SYS_getegid), ALLOWED(SYS_futex), ALLOWED(SYS_sysinfo), ALLOWED(SYS_getrandom),
        ALLOWED(SYS_sched_getaffinity), ALLOWED(SYS_sendmsg), ALLOWED(SYS_exit_group),
        /* These are undone. */
        ALLOWED(SYS_brk), ALLOWED(SYS_rt_sigprocmask), ALLOWED_UNLESS(SYS_mmap, 3, BPF_JSET, MAP_FIXED),
        HANDLED(0), HANDLED(1), HANDLED(2), HANDLED(3), HANDLED(4), HANDLED(5), HANDLED(6), HANDLED(7), HANDLED(8),
        ALLOWED_IF(SYS_munmap, 5, BPF_JEQ, OWN_CALL), ALLOWED_IF(SYS_madvise, 5, BPF_JEQ, OWN_CALL),
        BPF_STMT(BPF_RET | BPF_K, REPORT),
    };
    return syscall(SYS_seccomp, SET_FILTER, WITH_LISTENER, &(struct sock_fprog){sizeof rules / sizeof *rules, rules});
}

/* A task may do as it likes with the mappings that it has made itself, since they all go. */
static bool is_undone(const struct seccomp_data *call) {
    bool stays_in_range = call->nr == SYS_mmap || call->nr == SYS_munmap || call->nr == SYS_mprotect ||
                          (call->nr == SYS_mremap && call->args[3] == MREMAP_MAYMOVE);
    char *start = (char *)call->args[0];
    for (const Piece *gap = snapshot->gaps; stays_in_range && gap < snapshot->gaps + snapshot->gap_count; gap++)
        if (start >= gap->start && start < gap->start + gap->size)
            return call->args[1] <= (size_t)(gap->start + gap->size - start);
    return false;
}

static void answer_reports(int listener, int worker) {
    struct pollfd events[] = {{listener, POLLIN, 0}, {worker, POLLIN, 0}};
    while (!events[1].revents) {
        Report report = {0};
        if (poll(events, 2, -1) <= 0 || !(events[0].revents & POLLIN)) continue;
        if (ioctl(listener, RECEIVE_REPORT, &report)) continue;
        if (!is_undone(&report.call)) *is_spoilt = true;
        ioctl(listener, SEND_ANSWER, &(Answer){.id = report.id, .flags = GO_ON});
    }
}

/* Sends the descriptor or, given -1, receives one. Returns it, or -1. */
static int pass_descriptor(int channel, int descriptor) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof descriptor)] = {0};
    struct iovec byte = {(char[1]){0}, 1};
    struct msghdr message = {NULL, 0, &byte, 1, control, sizeof control};
    struct cmsghdr *head = CMSG_FIRSTHDR(&message);
    *head = (struct cmsghdr){CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(head), &descriptor, sizeof descriptor);
    if ((descriptor < 0 ? recvmsg(channel, &message, 0) : sendmsg(channel, &message, 0)) != 1) return -1;
    memcpy(&descriptor, CMSG_DATA(head), sizeof descriptor);
    return descriptor;
}

static _Noreturn void work(int channel, void (*serve)(void)) {
    /* Nobody would answer the worker's calls where the parent cannot wait for it in this way. */
    if (syscall(PIDFD_OPEN, getpid(), 0) < 0) _exit(0);
    take_snapshot();
    int listener = filter_system_calls();
    if (listener < 0 || pass_descriptor(channel, listener) < 0) _exit(0);
    restore_process();
    serve();
    _exit(0);
}

/* putenv() writes to the list in place, and the kernel has put that on the main stack. */
static void move_environment_to_the_heap(void) {
    size_t count = 0;
    while (environ[count]) count++;
    char **moved = calloc(count + 1, sizeof *moved);
    for (size_t n = 0; n < count; n++) moved[n] = strdup(environ[n]);
    environ = moved;
}

int run_worker(void (*serve)(void)) {
    struct rlimit stack;
    int ends[2], status = 0;
    if (getrlimit(RLIMIT_STACK, &stack) || stack.rlim_cur < 2 * COPIED_STACK) return 0;
    move_environment_to_the_heap();
    is_spoilt = shared_memory(sizeof *is_spoilt);
    snapshot = guarded_memory(sizeof *snapshot, MAP_PRIVATE);
    if (stack.rlim_cur > LARGEST_STACK) stack.rlim_cur = LARGEST_STACK;
    snapshot->stack_size = stack.rlim_cur - stack.rlim_cur % COPIED_STACK;
    snapshot->stack = guarded_memory(snapshot->stack_size, MAP_PRIVATE);
    if (!list_mappings() || socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) return 0;
    pid_t pid = fork();
    if (pid < 0) exit(70);
    if (!pid) work(ends[1], serve);
    close(ends[1]);
    int worker = syscall(PIDFD_OPEN, pid, 0), listener = pass_descriptor(ends[0], -1);
    if (listener >= 0) answer_reports(listener, worker);
    close(listener), close(worker), close(ends[0]);
    waitpid(pid, &status, 0);
    return status;
}

#endif
