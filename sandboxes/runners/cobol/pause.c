#include "pause.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "reuse.h"

static volatile bool *is_paused;
static pid_t paused;

void prepare_to_pause(void) { is_paused = shared_memory(sizeof *is_paused); }

void wait_for_the_next_call(void) {
    *is_paused = true;
    while (*is_paused) kill(getpid(), SIGSTOP); /* The runner may let every process go on, as it ends strays. */
}

pid_t resume(void) {
    pid_t process = paused;
    paused = 0;
    *is_paused = false;
    if (process) kill(process, SIGCONT);
    return process;
}

int status_of(pid_t process) {
    int status = 0;
    while (waitpid(process, &status, WUNTRACED) > 0 && WIFSTOPPED(status)) {
        if (*is_paused) {
            paused = process;
            return 0;
        }
        kill(process, SIGCONT);
    }
    return status;
}

bool has_paused_process(void) { return paused; }
