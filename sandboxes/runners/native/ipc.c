/* System V shared memory, message queues and semaphores, which outlive the processes that made them. */
#include "runner.h"

#include <stdio.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <unistd.h>

static void remove_segment(int id) { shmctl(id, IPC_RMID, NULL); }
static void remove_queue(int id) { msgctl(id, IPC_RMID, NULL); }
static void remove_semaphores(int id) { semctl(id, 0, IPC_RMID); }

static void remove_listed(const char *path, void (*remove_one)(int)) {
    FILE *listing = fopen(path, "re");
    if (!listing) return;
    char line[512];
    for (int id; fgets(line, sizeof line, listing);)
        if (sscanf(line, "%*d %d", &id) == 1) remove_one(id);
    fclose(listing);
}

static struct shm_info segments(void) {
    struct shm_info found = {0};
    shmctl(0, SHM_INFO, (struct shmid_ds *)&found);
    return found;
}

static bool has_queues(void) {
    struct msginfo queues = {0};
    msgctl(0, MSG_INFO, (struct msqid_ds *)&queues);
    return queues.msgpool;
}

static bool has_semaphores(void) {
    struct seminfo semaphores = {0};
    semctl(0, 0, SEM_INFO, &semaphores);
    return semaphores.semusz;
}

bool has_ipc_objects(void) { return segments().used_ids || has_queues() || has_semaphores(); }

void remove_ipc_objects(void) {
    if (segments().used_ids) remove_listed("/proc/sysvipc/shm", remove_segment);
    if (has_queues()) remove_listed("/proc/sysvipc/msg", remove_queue);
    if (has_semaphores()) remove_listed("/proc/sysvipc/sem", remove_semaphores);
}

uint64_t shared_segment_bytes(void) { return (uint64_t)segments().shm_rss * getpagesize(); }
