/* Lets a case's process wait, stopped, from one job to the next, so that several calls share its memory. */
#include <stdbool.h>
#include <sys/types.h>

#pragma GCC visibility push(hidden)

/* For the host, before it forks. */
void prepare_to_pause(void);

/* For the case's process. */
void wait_for_the_next_call(void);

/* For the host. Returns the process that was waiting, or 0. */
pid_t resume(void);

/* For the host. Waits until the process ends or pauses, and returns its wait status. To pause is to exit with 0. */
int status_of(pid_t process);

bool has_paused_process(void);

#pragma GCC visibility pop
