/* The runner is process 1 of every sandbox. docs/architecture.md describes its protocol. */
#define _GNU_SOURCE
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* The descriptors that a job or a host is started with. */
enum { FD_STDIN, FD_STDOUT, FD_STDERR, FD_REQUEST, FD_REPLY, FD_ORDERS, FD_STATUS, FD_PROBES, FD_COUNT };

typedef struct { char *data; size_t size; } Bytes;
typedef struct { char *data; size_t size, capacity; } Buffer;

enum {
    KEEP_FOLDER = 1, HOSTED = 2, NEW_HOST = 4, SERVICE = 8, EVERY_FOLDER = 16, SESSIONS = 32, RESTORED = 64,
    KEEP_PROCESS = 128,
};
enum { LENT = 1 << 16 }; /* In a file's mode: it is sent back only if the job touches it. */
typedef struct { uint64_t flags, milliseconds, output_bytes, stream_bytes, memory_bytes; } Settings;
typedef struct { Bytes name, content; uint32_t mode; } File;
typedef struct {
    Settings settings;
    Bytes command, environment, input, request; /* The first two are runs of NUL-ended words. */
    File *files;
    size_t file_count;
} Job;

typedef enum { EXITED, SIGNALLED, TIMED_OUT, FLOODED, OUT_OF_MEMORY, RUNNING } Ending;
typedef struct { int32_t ending, status; } Result;

/* wire.c */
_Noreturn void die(const char *doing);
void *must_realloc(void *block, size_t size);
char *reserve(Buffer *buffer, size_t more);
void put_field(Buffer *buffer, char tag, const void *data, size_t size);
bool write_all(int fd, const void *data, size_t size);
bool read_batch(Buffer *batch);
bool next_job(Bytes *rest, Job *job);
int64_t now_ms(void);

/* folders.c */
void open_folders(void);
void empty_folders(void);
void write_files(const Job *job);
bool collect_files(const Job *job, Buffer *reply);
bool collect_mail(const Job *job, Buffer *reply);

/* processes.c */
enum { MAX_PROCESSES = 4096 };
typedef struct { pid_t pids[MAX_PROCESSES]; size_t count; } Processes;
void list_processes(Processes *found);
pid_t latest_pid(void);
pid_t parent_of(pid_t pid);
int64_t processor_ms(pid_t pid);
bool is_ready_to_run(pid_t pid);
uint64_t resident_bytes(pid_t pid);
uint64_t memory_file_bytes(pid_t pid, int input, int request);

/* timer.c */
typedef struct { int64_t allowed, backstop, started, sampled, computed, charged; } Timer;
Timer start_timer(int64_t limit_ms, int64_t allowance_ms);
bool is_time_up(Timer *timer, int64_t now);

/* ipc.c */
void remove_ipc_objects(void);
bool has_ipc_objects(void);
uint64_t shared_segment_bytes(void);

/* syscalls.c */
void restrict_system_calls(void);

/* jobs.c */
void open_channels(void);
Result run_job(const Job *job, Buffer *reply);

/* serve.c */
int serve(const char *command);

/* browse.c */
int browse(char **command);
