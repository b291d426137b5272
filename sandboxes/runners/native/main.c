/* Usage: runner run USER PROCESSES, as process 1 (0 leaves either as it is).
 * As a host: runner serve COMMAND, or runner browse CHROMIUM [FLAG...]. */
#include "runner.h"

#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* A batch is cut short at either of these, so that the engine sees progress and holds little in memory. */
enum { BATCH_MS = 1000, BATCH_BYTES = 8 << 20 };
/* For each process. Pipes and sockets hold memory that no process is charged for. */
enum { MAX_DESCRIPTORS = 4096 };

static void lock_down(uid_t user, rlim_t processes) {
    if (user && (setgroups(0, NULL) || setresgid(user, user, user) || setresuid(user, user, user))) die("leaving root");
    if (!geteuid()) die("refusing to run as root");
    /* Jobs run as the same user. This keeps them out of the runner's memory and descriptors. */
    if (prctl(PR_SET_DUMPABLE, 0) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)) die("locking down");
    if (processes) setrlimit(RLIMIT_NPROC, &(struct rlimit){processes, processes});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){MAX_DESCRIPTORS, MAX_DESCRIPTORS});
    umask(022);
    restrict_system_calls();
}

int main(int argc, char **argv) {
    if (argc == 3 && !strcmp(argv[1], "serve")) return serve(argv[2]);
    if (argc >= 3 && !strcmp(argv[1], "browse")) return browse(argv + 2);
    /* Anywhere else, emptying /tmp and ending strays would be a disaster. */
    if (argc != 4 || getpid() != 1) die("refusing to run outside a sandbox");
    lock_down(atol(argv[2]), atol(argv[3]));
    open_channels();
    open_folders();

    Buffer batch = {0}, reply = {0};
    Job job = {0};
    while (read_batch(&batch)) {
        Bytes rest = {batch.data, batch.size};
        reply.size = 0;
        reserve(&reply, 4);
        reply.size = 4;
        for (int64_t started = now_ms(); next_job(&rest, &job);) {
            Result result = run_job(&job, &reply);
            if (result.ending >= TIMED_OUT || reply.size > BATCH_BYTES || now_ms() - started > BATCH_MS) break;
        }
        uint32_t size = reply.size - 4;
        memcpy(reply.data, &size, 4);
        if (!write_all(STDOUT_FILENO, reply.data, reply.size)) break;
    }
    return 0;
}
