/* A host that keeps a Chromium, and relays the DevTools protocol between its pipes and the engine.
 * A request is one letter and then messages. The reply is all that Chromium says until it has nothing left to do. */
#include "runner.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { AWAIT_A_MESSAGE = 'w', LONGEST_PAUSE_MS = 16 };
/* A page that keeps Chromium busy and silent for this much computing, as a video would, counts as at rest. */
static const int64_t RESTLESS_NS = 1000000000;

static int to_browser, from_browser, log_file;

static _Noreturn void give_up(void) {
    char text[4096];
    ssize_t count = pread(log_file, text, sizeof text, 0);
    if (count > 0) write_all(FD_STDERR, text, count);
    exit(1);
}

static void start(char **command) {
    int in[2], out[2];
    if (pipe2(in, O_CLOEXEC) || pipe2(out, O_CLOEXEC)) die("opening a pipe");
    log_file = memfd_create("log", MFD_CLOEXEC);
    fcntl(log_file, F_SETFL, O_APPEND);
    if (!fork()) {
        /* It outlives its jobs, so what it printed would land in the output of the application's. */
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), FD_STDIN);
        dup2(log_file, FD_STDOUT), dup2(log_file, FD_STDERR);
        dup2(in[0], 3), dup2(out[1], 4);
        for (int fd = FD_ORDERS; fd < FD_COUNT; fd++) close(fd);
        if (chdir(getenv("HOME")) == 0) execv(command[0], command);
        die(command[0]);
    }
    close(in[0]), close(out[1]);
    to_browser = in[1], from_browser = out[0];
}

/* Of the browser's processes, which are the others of this session. Given `is_busy`, looks at their threads too. */
static int64_t computed_ns(bool *is_busy) {
    static Processes all;
    int64_t total = 0;
    list_processes(&all);
    for (pid_t *pid = all.pids; pid < all.pids + all.count; pid++) {
        clockid_t clock;
        struct timespec used;
        if (*pid == getpid() || getsid(*pid) != getsid(0)) continue;
        if (is_busy && !*is_busy) *is_busy = is_ready_to_run(*pid);
        if (!clock_getcpuclockid(*pid, &clock) && !clock_gettime(clock, &used))
            total += used.tv_sec * 1000000000LL + used.tv_nsec;
    }
    return total;
}

/* No thread waits for a core, and none ran while they were looked at. So a slow machine changes no result. */
static bool is_at_rest(int64_t computed) {
    bool is_busy = false;
    if (computed_ns(NULL) != computed) return false;
    computed_ns(&is_busy);
    return !is_busy && computed_ns(NULL) == computed;
}

static void relay(int to, bool awaits_a_message) {
    struct pollfd output = {from_browser, POLLIN, 0};
    int64_t at_last_message = computed_ns(NULL);
    for (int pause = 1;;) {
        int64_t computed = computed_ns(NULL);
        if (poll(&output, 1, awaits_a_message ? -1 : pause) > 0) {
            char block[65536];
            ssize_t count = read(from_browser, block, sizeof block);
            if (count <= 0) give_up();
            if (to >= 0) write_all(to, block, count);
            awaits_a_message = block[count - 1] != '\0';
            at_last_message = computed;
            pause = 1;
        } else if ((is_at_rest(computed) || computed - at_last_message > RESTLESS_NS) && !poll(&output, 1, 0)) {
            return;
        } else if (pause < LONGEST_PAUSE_MS) {
            pause *= 2;
        }
    }
}

int browse(char **command) {
    static const char GREETING[] = "{\"id\":0,\"method\":\"Browser.getVersion\"}";
    start(command);
    signal(SIGPIPE, SIG_IGN);
    if (!write_all(to_browser, GREETING, sizeof GREETING)) give_up();
    relay(-1, true);
    dprintf(FD_STATUS, "ready\n");
    for (char order[16], letter; read(FD_ORDERS, order, sizeof order) > 0 && read(FD_REQUEST, &letter, 1) == 1;) {
        char block[65536];
        if (ftruncate(log_file, 0)) die("emptying the log");
        for (ssize_t count; (count = read(FD_REQUEST, block, sizeof block)) > 0;)
            if (!write_all(to_browser, block, count)) give_up();
        relay(FD_REPLY, letter == AWAIT_A_MESSAGE);
        dprintf(FD_STATUS, "exit 0\n");
    }
    return 0;
}
