/* Runs task after task in one process, which is put back as it was after each. reuse.c says how. */
#include <stdbool.h>
#include <stddef.h>

/* The host exports its symbols to the modules, and a program may have any of these names. */
#pragma GCC visibility push(hidden)

/* A task never returns. It ends as a program does, by exit() or by a signal. */
typedef void Task(void);

/* Memory that later forks share, and that is never restored. */
void *shared_memory(size_t size);

/* Calls `serve` in a fork, the worker, and returns its wait status. The worker may end at any point: before `serve`
 * where the system lacks what reuse needs, and with a task that has done what cannot be undone. */
int run_worker(void (*serve)(void));

/* For the worker. Returns the task's exit code, and leaves the process as the task did. */
int run_task(Task *task);

/* For the worker, after each task. */
void restore_process(void);

/* For the last exit handler of any process. In a worker that can be restored, `run_task` then returns. */
_Noreturn void end_task(int code);

#pragma GCC visibility pop
