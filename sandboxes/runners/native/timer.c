/* The time that a job is charged: what it computes and what it sleeps, but not what it waits for a busy machine. */
#include "runner.h"

#include <sys/resource.h>

enum { SAMPLE_MS = 40 };
/* However busy the machine is, a job ends after this many times its limit, and this long on top. */
enum { BACKSTOP_FACTOR = 10, BACKSTOP_MS = 10000 };

/* Of every process that the sandbox has had, so that a database server's work counts for the job that waits for it. */
static int64_t computed_ms(bool *is_anything_ready) {
    static Processes all;
    struct rusage ended;
    getrusage(RUSAGE_CHILDREN, &ended);
    int64_t total = (ended.ru_utime.tv_sec + ended.ru_stime.tv_sec) * 1000LL;
    total += (ended.ru_utime.tv_usec + ended.ru_stime.tv_usec) / 1000;
    list_processes(&all);
    for (size_t i = 0; i < all.count; i++) {
        total += processor_ms(all.pids[i]);
        *is_anything_ready = *is_anything_ready || is_ready_to_run(all.pids[i]);
    }
    return total;
}

Timer start_timer(int64_t limit_ms, int64_t allowance_ms) {
    int64_t now = now_ms();
    return (Timer){
        .allowed = limit_ms + allowance_ms,
        .backstop = BACKSTOP_FACTOR * limit_ms + allowance_ms + BACKSTOP_MS,
        .started = now,
        .sampled = now,
        .computed = -1,
    };
}

/* Most jobs end before the first sample, and so cost no look at /proc. */
bool is_time_up(Timer *timer, int64_t now) {
    int64_t interval = now - timer->sampled;
    if (interval >= SAMPLE_MS) {
        bool is_anything_ready = false;
        int64_t computed = computed_ms(&is_anything_ready);
        int64_t worked = timer->computed >= 0 && computed > timer->computed ? computed - timer->computed : 0;
        /* A long interval means that the runner was held up too, or that the whole machine was suspended. */
        int64_t slept = interval < 2 * SAMPLE_MS ? interval : 2 * SAMPLE_MS;
        timer->charged += is_anything_ready || worked > slept ? worked : slept;
        timer->computed = computed;
        timer->sampled = now;
    }
    /* Threads on several cores compute faster than the clock goes, and no job gets less than its limit by the clock. */
    int64_t elapsed = now - timer->started;
    return elapsed > timer->backstop || (elapsed > timer->allowed && timer->charged > timer->allowed);
}
