/* Preloaded into the code under test: the wall clock stands at $MODERNIZE_CLOCK seconds, which may have a fraction.
 * Monotonic clocks run on. It is linked against no C library, so that one build serves any glibc and musl alike. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define NEXT_LIBRARY ((void *)-1L)
extern char **environ;
void give_php_zones(const char *path) __attribute__((visibility("hidden")));
extern void *dlsym(void *, const char *) __attribute__((weak));
extern void *dlvsym(void *, const char *, const char *) __attribute__((weak));

/* Reads the environment itself, because a shell may replace getenv with one that is not ready yet. */
static const char *setting(const char *name_and_sign) {
    for (char **entry = environ; entry && *entry; entry++) {
        const char *name = name_and_sign, *at = *entry;
        while (*name && *name == *at) name++, at++;
        if (!*name) return at;
    }
    return 0;
}

/* A server outlives the steps of a case, so its seconds are in $MODERNIZE_CLOCK_FILE, which is rewritten in place. */
static const char *moving_clock(void) {
    static const char *text;
    const char *path = text ? 0 : setting("MODERNIZE_CLOCK_FILE=");
    long fd = path ? syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0) return text;
    void *start = (void *)syscall(SYS_mmap, 0L, 32L, (long)PROT_READ, (long)MAP_SHARED, fd, 0L);
    syscall(SYS_close, fd);
    return start == MAP_FAILED ? 0 : (text = start);
}

/* The fraction counts forwards, also from a negative number of seconds. */
static int fixed_time(struct timespec *now) {
    const char *at = moving_clock();
    if (!at && !(at = setting("MODERNIZE_CLOCK="))) return 0;
    if (*at == ' ') return 0; /* A blank file lets the real time through. */
    int sign = *at == '-' ? (at++, -1) : 1;
    *now = (struct timespec){0, 0};
    for (; *at >= '0' && *at <= '9'; at++) now->tv_sec = now->tv_sec * 10 + sign * (*at - '0');
    if (*at++ != '.') return 1;
    for (long unit = 100000000; *at >= '0' && *at <= '9'; at++, unit /= 10) now->tv_nsec += unit * (*at - '0');
    return 1;
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    if ((clock != CLOCK_REALTIME && clock != CLOCK_REALTIME_COARSE) || !fixed_time(now))
        return syscall(SYS_clock_gettime, clock, now);
    return 0;
}

/* PHP's uniqid() spins until the time changes. Whoever calls while $MODERNIZE_CLOCK_MARK is set is remembered,
 * and from then on that caller alone sees one more microsecond on each call. It is also the prelude's one way into
 * this library, so PHP gets its zone data then. */
static void tick_for_marked(void *caller, struct timespec *now) {
    static void *marked;
    static long ticks;
    if (setting("MODERNIZE_CLOCK_MARK=")) {
        marked = caller;
        ticks = 0;
        if (setting("MODERNIZE_PHP_ZONES=")) give_php_zones(setting("MODERNIZE_PHP_ZONES="));
        syscall(SYS_clock_gettime, CLOCK_REALTIME, now);
    } else if (caller == marked) {
        now->tv_nsec = ++ticks % 1000000 * 1000;
    }
}

int gettimeofday(struct timeval *restrict now, void *restrict zone) {
    struct timespec exact;
    clock_gettime(CLOCK_REALTIME, &exact);
    tick_for_marked(__builtin_return_address(0), &exact);
    if (zone) *(struct timezone *)zone = (struct timezone){0, 0};
    *now = (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
    return 0;
}

time_t time(time_t *out) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return out ? *out = now.tv_sec : now.tv_sec;
}

int timespec_get(struct timespec *now, int base) {
    return clock_gettime(CLOCK_REALTIME, now) ? 0 : base;
}

/* A deadline computed from the fixed clock has long passed, and would end every timed wait at once.
 * One below the fixed time was computed from a monotonic clock, and stays. */
static struct timespec real_deadline(const struct timespec *deadline) {
    struct timespec fixed, real = *deadline;
    if (!fixed_time(&fixed) || deadline->tv_sec < fixed.tv_sec) return real;
    syscall(SYS_clock_gettime, CLOCK_REALTIME, &real);
    long nanoseconds = 1000000000 + real.tv_nsec + deadline->tv_nsec - fixed.tv_nsec;
    real.tv_sec += deadline->tv_sec - fixed.tv_sec - 1 + nanoseconds / 1000000000;
    real.tv_nsec = nanoseconds % 1000000000;
    return real;
}

int sem_timedwait(sem_t *restrict semaphore, const struct timespec *restrict deadline) {
    static int (*wait)(sem_t *, const struct timespec *);
    if (!wait) wait = dlsym(NEXT_LIBRARY, "sem_timedwait");
    struct timespec real = real_deadline(deadline);
    return wait(semaphore, &real);
}

int pthread_cond_timedwait(pthread_cond_t *restrict condition, pthread_mutex_t *restrict mutex,
                           const struct timespec *restrict deadline) {
    static int (*wait)(pthread_cond_t *, pthread_mutex_t *, const struct timespec *);
    /* An older glibc's dlsym gives a version that is not compatible with today's condition variables. */
    if (!wait && dlvsym) wait = dlvsym(NEXT_LIBRARY, "pthread_cond_timedwait", "GLIBC_2.3.2");
    if (!wait) wait = dlsym(NEXT_LIBRARY, "pthread_cond_timedwait");
    struct timespec real = real_deadline(deadline);
    return wait(condition, mutex, &real);
}
