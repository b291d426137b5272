/* Runs one job, as a command of its own or in a host, holds it to its limits, and ends all that it left. */
#include "runner.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_HOSTS = 16, MAX_HELPERS = 64, TICK_MS = 10, HOST_START_MS = 30000, FIRST_PRIVATE_FD = 20 };

typedef struct {
    pid_t pid, helpers[MAX_HELPERS]; /* Helpers are the processes that it had started by the time it was ready. */
    size_t helper_count;
    bool is_service; /* All of a service's descendants outlive a job, such as a server's workers. */
    bool keeps_process; /* So do those of a host whose case goes on in the same process, until that case is over. */
    /* One that runs cases in its own process repeats a word from each order, which a case cannot guess. */
    bool signs;
    uint64_t word;
    int orders, status;
    Buffer command;
    int64_t last_used;
} Host;

typedef struct { char tag; int fd, read_end, write_end; Buffer taken; } Output;

static Host hosts[MAX_HOSTS];
static Output outputs[] = {
    {.tag = 'O', .fd = FD_STDOUT}, {.tag = 'E', .fd = FD_STDERR},
    {.tag = 'R', .fd = FD_REPLY}, {.tag = 'P', .fd = FD_PROBES},
};
enum { OUTPUT_COUNT = sizeof outputs / sizeof *outputs };
static int input, request, child_signals;
static Processes alive;
/* The latest look at which there was no stray. It is void once a host is given up, whose processes are then strays. */
static struct { pid_t latest_pid; int64_t at; } swept;

/* Moves a descriptor out of the range that jobs are given. */
static int private_fd(int fd) {
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, FIRST_PRIVATE_FD);
    if (moved < 0) die("opening a channel");
    close(fd);
    return moved;
}

static void open_pipe(int *read_end, int *write_end) {
    int ends[2];
    if (pipe(ends)) die("opening a pipe");
    *read_end = private_fd(ends[0]);
    *write_end = private_fd(ends[1]);
}

void open_channels(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    child_signals = private_fd(signalfd(-1, &signals, SFD_NONBLOCK));
    sigaddset(&signals, SIGPIPE);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    input = private_fd(memfd_create("stdin", 0));
    request = private_fd(memfd_create("request", 0));
    for (Output *output = outputs; output < outputs + OUTPUT_COUNT; output++) {
        open_pipe(&output->read_end, &output->write_end);
        fcntl(output->read_end, F_SETFL, O_NONBLOCK);
    }
}

/* The file is cut after it is written, since to empty it first would give up its page and ask for another. */
static void refill(int fd, Bytes content) {
    fcntl(fd, F_SETFL, 0);
    if (content.size && pwrite(fd, content.data, content.size, 0) != (ssize_t)content.size) die("writing input");
    if (ftruncate(fd, content.size) || lseek(fd, 0, SEEK_SET)) die("writing input");
}

/* Takes what waits in the pipes, up to one byte past the limit. Returns whether all are within it. */
static bool drain(size_t limit) {
    enum { BLOCK = 65536 };
    struct pollfd pipes[OUTPUT_COUNT];
    for (size_t i = 0; i < OUTPUT_COUNT; i++) pipes[i] = (struct pollfd){outputs[i].read_end, POLLIN, 0};
    if (poll(pipes, OUTPUT_COUNT, 0) < 0) die("reading output");
    bool within = true;
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        Buffer *taken = &outputs[i].taken;
        for (ssize_t count = pipes[i].revents; count > 0 && taken->size <= limit;) {
            count = read(pipes[i].fd, reserve(taken, BLOCK), BLOCK);
            if (count > 0) taken->size += count;
        }
        if (taken->size > limit) {
            taken->size = limit + 1;
            within = false;
        }
    }
    return within;
}

static void reset_channels(Bytes new_input, Bytes new_request) {
    refill(input, new_input);
    refill(request, new_request);
    do {
        for (Output *output = outputs; output < outputs + OUTPUT_COUNT; output++) output->taken.size = 0;
    } while (!drain(0));
    for (Output *output = outputs; output < outputs + OUTPUT_COUNT; output++) fcntl(output->write_end, F_SETFL, 0);
}

static char **words(Bytes run) {
    size_t count = 0;
    char **list = must_realloc(NULL, (run.size + 1) * sizeof *list);
    for (char *word = run.data; word < run.data + run.size; word += strlen(word) + 1) list[count++] = word;
    list[count] = NULL;
    return list;
}

static pid_t spawn(const Job *job, int orders, int status) {
    pid_t pid = fork();
    if (pid < 0) die("starting a process");
    if (pid) return pid;
    dup2(input, FD_STDIN);
    dup2(request, FD_REQUEST);
    for (Output *output = outputs; output < outputs + OUTPUT_COUNT; output++) dup2(output->write_end, output->fd);
    if (orders >= 0) dup2(orders, FD_ORDERS), dup2(status, FD_STATUS);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    if (!(job->settings.flags & SERVICE)) {
        rlim_t largest = job->settings.output_bytes + 1;
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){largest, orders < 0 ? largest : RLIM_INFINITY});
    }
    for (char **setting = words(job->environment); *setting; setting++) putenv(*setting);
    char *path, *given = getenv("PATH");
    if (given && asprintf(&path, "PATH=%s:/modernize/bin", given) > 0) putenv(path); /* For our sendmail. */
    char **command = words(job->command);
    execvp(command[0], command);
    dprintf(FD_STDERR, "%s: cannot be started: %s\n", command[0], strerror(errno));
    _exit(127);
}

static bool owns(const Host *host, pid_t pid) {
    if (!host->pid) return false;
    for (;; pid = parent_of(pid)) {
        if (pid == host->pid) return true;
        for (size_t i = 0; i < host->helper_count; i++)
            if (host->helpers[i] == pid) return true;
        if (!(host->is_service || host->keeps_process) || pid <= 1) return false;
    }
}

static Host *owner_of(pid_t pid) {
    for (Host *host = hosts; host < hosts + MAX_HOSTS; host++)
        if (owns(host, pid)) return host;
    return NULL;
}

static void forget(Host *host) {
    if (!host->pid) return;
    swept.latest_pid = 0;
    close(host->orders);
    close(host->status);
    host->pid = 0;
    host->helper_count = 0;
    host->keeps_process = false;
    host->last_used = 0;
}

/* Reaps every ended child. Returns how `awaited` ended, if it was among them. */
static Result reap(pid_t awaited) {
    Result result = {RUNNING, 0};
    struct signalfd_siginfo info;
    while (read(child_signals, &info, sizeof info) > 0) {}
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid == awaited)
            result = WIFEXITED(status) ? (Result){EXITED, WEXITSTATUS(status)} : (Result){SIGNALLED, WTERMSIG(status)};
        for (Host *host = hosts; host < hosts + MAX_HOSTS; host++)
            if (host->pid == pid) forget(host);
    }
    return result;
}

/* Waits for any of the events. The first is the engine's input, which during a batch can only be its end. */
static void await(struct pollfd *events, nfds_t count, int milliseconds) {
    poll(events, count, milliseconds);
    if (events[0].revents) _exit(0); /* The kernel ends the rest with process 1. */
}

static bool has_service(void) {
    for (Host *host = hosts; host < hosts + MAX_HOSTS; host++)
        if (host->pid && host->is_service) return true;
    return false;
}

static void end_strays(void) {
    /* A host that runs cases in its own process starts none. Within a tick, the ids cannot have come full circle.
     * A service's descendant needs no new id to become a stray: it only has to lose its parent. */
    pid_t latest = latest_pid(), newest = 0;
    if (latest && latest == swept.latest_pid && now_ms() - swept.at < TICK_MS && !has_service()) return;
    swept.latest_pid = latest;
    swept.at = now_ms();
    for (int pass = 0;; pass++) {
        bool found = false;
        list_processes(&alive);
        /* Strays that fork as fast as they are ended are held still, by a signal that no fork can slip past. */
        bool are_forking = pass && alive.count && alive.pids[alive.count - 1] > newest;
        if (are_forking) {
            kill(-1, SIGSTOP);
            list_processes(&alive);
        }
        newest = alive.count ? alive.pids[alive.count - 1] : 0;
        for (size_t i = 0; i < alive.count; i++) {
            if (owner_of(alive.pids[i])) continue;
            found = true;
            kill(alive.pids[i], SIGKILL);
            /* A host that does not reap its child would keep it listed for ever. */
            Host *parent = pass > 50 ? owner_of(parent_of(alive.pids[i])) : NULL;
            if (parent) forget(parent);
        }
        if (are_forking) kill(-1, SIGCONT);
        if (!found) return;
        await((struct pollfd[]){{STDIN_FILENO, POLLIN, 0}, {child_signals, POLLIN, 0}}, 2, 1);
        reap(0);
    }
}

static uint64_t memory_in_use(const Host *host) {
    uint64_t total = shared_segment_bytes();
    list_processes(&alive);
    for (size_t i = 0; i < alive.count; i++) {
        const Host *owner = owner_of(alive.pids[i]);
        if (!owner || owner == host)
            total += resident_bytes(alive.pids[i]) + memory_file_bytes(alive.pids[i], input, request);
    }
    return total;
}

/* A line that the host cannot have said counts as its crash. */
static Result heed(Host *host, const char *line) {
    int number;
    uint64_t word = 0;
    if (!host->last_used && !strncmp(line, "ready", 5)) {
        host->signs = !strcmp(line, "ready to sign\n");
        return (Result){RUNNING, 0};
    }
    if (sscanf(line, "exit %d %" SCNx64, &number, &word) >= 1 && (!host->signs || word == host->word))
        return (Result){EXITED, number};
    return (Result){SIGNALLED, sscanf(line, "signal %d", &number) == 1 ? number : SIGKILL};
}

/* Waits until the process ends, its host says a line, or a limit is passed. "ready" comes back as RUNNING. */
static Result watch(const Job *job, pid_t pid, Host *host, int64_t allowance_ms) {
    struct pollfd events[3 + OUTPUT_COUNT] = {
        {STDIN_FILENO, POLLIN, 0}, {child_signals, POLLIN, 0}, {host ? host->status : -1, POLLIN, 0},
    };
    for (size_t i = 0; i < OUTPUT_COUNT; i++) events[3 + i] = (struct pollfd){outputs[i].read_end, POLLIN, 0};
    Timer timer = start_timer(job->settings.milliseconds, allowance_ms);
    int64_t measured = timer.started;
    /* Most jobs end within a tick and fit in the pipes, so the runner is not woken for each line that they print. */
    for (nfds_t watched = 3;;) {
        await(events, watched, TICK_MS);
        if (events[2].revents) {
            char line[64] = "";
            if (read(events[2].fd, line, sizeof line - 1) > 0) return heed(host, line);
            events[2].fd = -1;
        }
        if (events[1].revents) {
            Result result = reap(pid);
            if (result.ending != RUNNING) return result;
        }
        if (!drain(job->settings.stream_bytes)) return (Result){FLOODED, 0};
        int64_t now = now_ms();
        if (is_time_up(&timer, now)) return (Result){TIMED_OUT, 0};
        if (now - measured >= TICK_MS) {
            measured = now;
            watched = 3 + OUTPUT_COUNT;
            if (memory_in_use(host) > job->settings.memory_bytes) return (Result){OUT_OF_MEMORY, 0};
        }
    }
}

static Host *find_host(const Job *job) {
    Host *oldest = hosts;
    for (Host *host = hosts; host < hosts + MAX_HOSTS; host++) {
        bool same = host->pid && host->command.size == job->command.size &&
                    !memcmp(host->command.data, job->command.data, job->command.size);
        if (same && !(job->settings.flags & NEW_HOST)) return host;
        if (same) forget(host);
        if (host->last_used < oldest->last_used) oldest = host;
    }
    forget(oldest);
    end_strays();
    return oldest;
}

static Result start_host(const Job *job, Host *host) {
    int orders, ends[2];
    open_pipe(&orders, &host->orders);
    /* A case could open its host's pipe again through /proc. That does not work for a socket. */
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) die("opening a channel");
    host->status = private_fd(ends[0]);
    int status = private_fd(ends[1]);
    reset_channels((Bytes){0}, (Bytes){0});
    host->pid = spawn(job, orders, status);
    host->is_service = job->settings.flags & SERVICE;
    close(orders);
    close(status);
    host->command.size = 0;
    memcpy(reserve(&host->command, job->command.size), job->command.data, job->command.size);
    host->command.size = job->command.size;

    Result result = watch(job, host->pid, host, HOST_START_MS);
    if (result.ending != RUNNING) {
        forget(host);
        return result;
    }
    list_processes(&alive);
    for (size_t i = 0; i < alive.count && host->helper_count < MAX_HELPERS; i++)
        if (!owner_of(alive.pids[i])) host->helpers[host->helper_count++] = alive.pids[i];
    return result;
}

static void prepare_folders(const Job *job) {
    if (!(job->settings.flags & KEEP_FOLDER)) {
        empty_folders();
        if (!has_service()) remove_ipc_objects(); /* A server may need its own. */
    }
    write_files(job);
}

static void give_order(Host *host) {
    static uint64_t words[32];
    static size_t left;
    if (!left && syscall(SYS_getrandom, words, sizeof words, 0) != sizeof words) die("drawing a word");
    if (!left) left = sizeof words / sizeof *words;
    char order[16];
    host->word = words[--left] >> 8 | 1;
    write_all(host->orders, order, snprintf(order, sizeof order, "%" PRIx64 "\n", host->word));
}

static Result run_in_host(const Job *job) {
    reap(0);
    Host *host = find_host(job);
    prepare_folders(job);
    Result result = host->pid ? (Result){RUNNING, 0} : start_host(job, host);
    if (result.ending != RUNNING) return result;
    host->last_used = now_ms();
    if (!host->is_service) {
        struct rlimit largest = {job->settings.output_bytes + 1, RLIM_INFINITY};
        prlimit(host->pid, RLIMIT_FSIZE, &largest, NULL);
        for (size_t i = 0; i < host->helper_count; i++) prlimit(host->helpers[i], RLIMIT_FSIZE, &largest, NULL);
    }
    if (host->keeps_process) swept.latest_pid = 0; /* What it kept may become a stray, with no new id. */
    host->keeps_process = job->settings.flags & KEEP_PROCESS;
    reset_channels(job->input, job->request);
    give_order(host);
    result = watch(job, host->pid, host, 0);
    if (result.ending != EXITED) forget(host);
    return result;
}

static Result run_alone(const Job *job) {
    prepare_folders(job);
    reset_channels(job->input, job->request);
    return watch(job, spawn(job, -1, -1), NULL, 0);
}

/* The last step of a case ends its process, unless that step went to another host or was never sent. */
static void end_kept_processes(void) {
    for (Host *host = hosts; host < hosts + MAX_HOSTS; host++)
        if (host->keeps_process) forget(host), end_strays();
}

Result run_job(const Job *job, Buffer *reply) {
    if (!(job->settings.flags & KEEP_FOLDER)) end_kept_processes();
    Result result = job->settings.flags & HOSTED ? run_in_host(job) : run_alone(job);
    end_strays();
    size_t limit = job->settings.stream_bytes;
    bool within = drain(limit) & collect_files(job, reply) & collect_mail(job, reply);
    if (!within || (result.ending == SIGNALLED && result.status == SIGXFSZ)) result = (Result){FLOODED, 0};
    for (Output *output = outputs; output < outputs + OUTPUT_COUNT; output++) {
        size_t size = output->taken.size > limit ? limit : output->taken.size;
        if (size) put_field(reply, output->tag, output->taken.data, size);
    }
    put_field(reply, '.', &result, sizeof result);
    return result;
}
