/* Runs our sendmail in place of the system's, whose folder is read-only. One in a side's own folders stays. */
#include "mail.h"

#include <spawn.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *in_place_of(const char *path) {
    const char *name = strrchr(path, '/');
    if (!name || *path != '/' || strcmp(name, "/sendmail")) return path;
    return strncmp(path, "/app/", 5) && strncmp(path, "/work/", 6) ? SENDMAIL : path;
}

/* Before glibc 2.34, a program that is not linked with libdl has no dlsym. The shell is one. */
int execve(const char *path, char *const words[], char *const settings[]) {
    return syscall(SYS_execve, in_place_of(path), words, settings);
}

int execv(const char *path, char *const words[]) { return execve(path, words, environ); }

int execvp(const char *path, char *const words[]) { return execvpe(in_place_of(path), words, environ); }

int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const words[], char *const settings[]) {
    return (dlsym ? NEXT(posix_spawn) : posix_spawnp)(pid, in_place_of(path), actions, attributes, words, settings);
}
