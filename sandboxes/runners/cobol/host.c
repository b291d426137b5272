/* Usage: host ENTRY-MODULE ENTRY-SYMBOL MODULE... [--start-libcob] [--reuse]
 *    or: host --command WORD..., which only loads and unloads indexed files around a process of its own.
 * Loads libcob and the modules once. Each case starts from that state: in a fork or, with --reuse, in one process that
 * is restored after each. --start-libcob is for cases that give libcob nothing to read as it starts.
 * A call may ask its fork to stay for the next job, which is then another call in the same memory.
 * Requests and replies are fields of one tag byte, a 32-bit size and the content; docs/architecture.md lists them. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <libcob.h>

#include "io_errors.h"
#include "pause.h"
#include "random.h"
#include "reuse.h"

enum { FD_REQUEST = 3, FD_REPLY, FD_ORDERS, FD_STATUS, MAX_USING = 192 };

typedef struct { char tag, *data; uint32_t size; } Field;

static Field *fields, *fields_end;
static char **words; /* The host's arguments, without its options. */
static int word_count, (*entry)(void *);

static void read_request(void) {
    static char *request;
    struct stat status;
    fstat(FD_REQUEST, &status);
    size_t size = status.st_size;
    request = realloc(request, size + 1);
    fields = fields_end = realloc(fields, (size / 5 + 1) * sizeof *fields);
    if (pread(FD_REQUEST, request, size, 0) != status.st_size) exit(70);
    for (char *at = request; at < request + size; at += 5 + fields_end++->size) {
        *fields_end = (Field){at[0], at + 5, 0};
        memcpy(&fields_end->size, at + 1, 4);
    }
}

#define EACH(field, wanted) for (Field *field = fields; field < fields_end; field++) if (field->tag == (wanted))

static bool has_field(char tag) {
    EACH(field, tag) return true;
    return false;
}

static void reply(char tag, const void *data, uint32_t size) {
    struct iovec parts[] = {{&tag, 1}, {&size, 4}, {(void *)data, size}};
    if (writev(FD_REPLY, parts, 3) < 0) return; /* The program has closed the descriptor, and gets no reply. */
}

/* The generated CEE3ABD calls this. */
void modernize_abend(int32_t code) { reply('A', &code, 4); }

/* A generated stub calls this. Each 'S' field is one reply: the name, a NUL, the return code, then patches of
 * an operand's number, an offset, a size and the bytes. The last reply of a name serves all later calls too. */
int modernize_stub(const char *name) {
    int count = cob_get_num_params();
    reply('K', name, strlen(name));
    for (int n = 1; n <= count; n++) {
        int size = cob_get_param_size(n);
        reply('k', cob_get_param_data(n), size > 0 && cob_get_param_data(n) ? size : 0);
    }
    Field *answer = NULL;
    EACH(field, 'S') {
        if (strcmp(field->data, name)) continue;
        if (answer) {
            answer->tag = 0;
            break;
        }
        answer = field;
    }
    if (!answer) return 0;
    char *at = answer->data + strlen(name) + 1;
    int32_t code, patch[3];
    memcpy(&code, at, 4);
    for (at += 4; at < answer->data + answer->size; at += sizeof patch + patch[2]) {
        memcpy(patch, at, sizeof patch);
        if (patch[0] <= count && patch[1] + patch[2] <= cob_get_param_size(patch[0]))
            memcpy((char *)cob_get_param_data(patch[0]) + patch[1], at + sizeof patch, patch[2]);
    }
    return code;
}

/* An 'R' field is a name that a program assigns, a NUL, then the path to use in its place. */
static cob_field *redirected(cob_field *assign, cob_field *other) {
    if (!assign || !assign->data) return assign;
    size_t size = assign->size;
    while (size && (assign->data[size - 1] == ' ' || !assign->data[size - 1])) size--;
    EACH(field, 'R') {
        if (strlen(field->data) != size || memcmp(field->data, assign->data, size)) continue;
        *other = (cob_field){field->size - size - 2, (unsigned char *)field->data + size + 1, assign->attr};
        return other;
    }
    return assign;
}

/* The modules find these two in place of libcob's. */
void cob_open(cob_file *file, const int mode, const int sharing, cob_field *status) {
    if (open_fails(file, status, __builtin_return_address(0))) return;
    cob_field other, *assign = file->assign;
    file->assign = redirected(assign, &other);
    char *programs_state = use_spare_random_state();
    ((__typeof__(cob_open) *)dlsym(RTLD_NEXT, "cob_open"))(file, mode, sharing, status);
    setstate(programs_state);
    file->assign = assign;
}

void cob_delete_file(cob_file *file, cob_field *status) {
    cob_field other, *assign = file->assign;
    file->assign = redirected(assign, &other);
    ((__typeof__(cob_delete_file) *)dlsym(RTLD_NEXT, "cob_delete_file"))(file, status);
    file->assign = assign;
}

static void *using[MAX_USING];
static int next_using;

/* The generated driver asks for the storage of each USING item in turn. */
int modernize_using(void **address) {
    *address = using[next_using++];
    return 0;
}

static void reply_with_using(void) {
    int n = 0;
    EACH(field, 'U') reply('U', using[n++], field->size);
}

/* The probes put their function here. */
void (*modernize_end_record)(void);

/* A 'P' field is the symbol to call, where the host serves several. */
static void take_arguments(void) {
    int count = next_using = 0;
    EACH(field, 'E') putenv(strdup(field->data));
    expect_io_error();
    EACH(field, 'U') using[count++] = memcpy(calloc(field->size + 1, 1), field->data, field->size);
    EACH(field, 'P') entry = (int (*)(void *))dlsym(RTLD_DEFAULT, field->data);
}

static void go_on_to_the_next_call(void) {
    reply_with_using();
    if (modernize_end_record) modernize_end_record();
    fflush(NULL), fflush(stdin);
    wait_for_the_next_call();
    clearerr(stdin);
    read_request();
    take_arguments();
}

static _Noreturn void run_program(void) {
    char **argv = calloc(fields_end - fields + 2, sizeof *argv);
    int argc = 0;
    argv[argc++] = words[1];
    EACH(field, 'A') argv[argc++] = field->data;
    take_arguments();
    cob_init(argc, argv);
    atexit(reply_with_using); /* So that they are also seen after a STOP RUN. */
    for (;; go_on_to_the_next_call()) {
        int32_t code = entry(using[0]);
        reply('C', &code, 4);
        if (!has_field('G')) cob_stop_run(code);
    }
}

static _Noreturn void run_command(void) {
    int count = word_count - 1;
    char **argv = memcpy(calloc(count + (fields_end - fields) + 1, sizeof *argv), words + 1, count * sizeof *argv);
    EACH(field, 'A') argv[count++] = field->data;
    EACH(field, 'E') putenv(field->data);
    char *preloads, *others = getenv("LD_PRELOAD");
    if (asprintf(&preloads, "LD_PRELOAD=%s /cobol-host/random.so", others ? others : "") < 0) _exit(70);
    putenv(preloads);
    close(FD_REQUEST), close(FD_REPLY);
    execvp(argv[0], argv);
    perror(argv[0]);
    _exit(127);
}

/* An 'L' or a 'D' field is a transfer program's name, a NUL, its argument, then the flat and the keyed path.
 * The files of a process that goes on stay keyed, since it may hold them open. An empty flat file marks each. */
static _Noreturn void transfer_keyed_files(char tag) {
    cob_init(0, NULL);
    EACH(field, tag) {
        char *argument = field->data + strlen(field->data) + 1;
        char *flat = argument + strlen(argument) + 1, *path = flat + strlen(flat) + 1;
        if (access(path, F_OK)) {
            unlink(flat);
            continue;
        }
        if (tag == 'D' && has_paused_process()) {
            close(creat(flat, 0644));
            continue;
        }
        if (tag == 'L' && (!access(flat, F_OK) || rename(path, flat))) continue;
        int32_t status = cob_call(field->data, 1, (void *[]){argument});
        if (tag == 'L' || status) {
            unlink(flat);
        } else {
            char index[4200]; /* Each alternate key has a file of its own. */
            for (int key = 1; snprintf(index, sizeof index, "%s.%d", path, key), !unlink(index); key++) {}
            rename(flat, path);
        }
        if (status && tag == 'L') reply('F', &status, 4);
    }
    cob_stop_run(0);
}

static void load_keyed_files(void) { transfer_keyed_files('L'); }
static void unload_keyed_files(void) { transfer_keyed_files('D'); }

enum { IDLE, LOADING, RUNNING, UNLOADING, ENDING };
enum { NO_STATUS = -1 };
/* A new host costs what ten forks do. A worker that has served this many jobs is worth one. */
enum { WORTH_A_RESTART = 20 };
/* After a worker that has not, this many jobs get a fork before reuse is tried again. */
enum { FORKS_BEFORE_A_RESTART = 500 };

/* How far the job at hand has come. It is shared, so that the host can finish a job in which its worker has ended. */
static struct Progress {
    int next_stage, status, served;
    bool is_ready;
    char order[17];
} *progress;

static void say(const char *format, int number) {
    char line[64];
    if (write(FD_STATUS, line, snprintf(line, sizeof line, format, number, progress->order)) < 0) _exit(70);
}

static void run_in_fork(Task *task, int *status) {
    pid_t child = task == run_program ? resume() : 0;
    if (!child && (child = fork()) < 0) exit(70);
    if (!child) close(FD_ORDERS), close(FD_STATUS), task();
    *status = status_of(child);
}

static void run_in_worker(Task *task, int *status) {
    *status = run_task(task) << 8;
    restore_process();
}

static bool take_order(void) {
    memset(progress->order, 0, sizeof progress->order);
    if (read(FD_ORDERS, progress->order, sizeof progress->order - 1) <= 0) return false;
    progress->status = NO_STATUS;
    progress->next_stage = LOADING;
    return true;
}

/* The request is read anew after each task, since restoring takes it away. */
static void run_stages(void (*run)(Task *, int *)) {
    int unused;
    read_request();
    bool transfers = has_field('L');
    while (progress->next_stage != ENDING) {
        int stage = progress->next_stage++;
        if (stage != RUNNING && !transfers) continue;
        if (stage == RUNNING) run(entry ? run_program : run_command, &progress->status);
        else run(stage == LOADING ? load_keyed_files : unload_keyed_files, &unused);
        if (transfers) read_request();
    }
}

static void report(void) {
    progress->next_stage = IDLE;
    if (WIFSIGNALED(progress->status)) say("signal %d\n", WTERMSIG(progress->status));
    else say("exit %d %s", WEXITSTATUS(progress->status));
}

static void serve_in_worker(void) {
    progress->is_ready = true;
    say("ready to sign\n", 0);
    for (; take_order(); progress->served++) {
        run_stages(run_in_worker);
        report();
    }
}

/* With `forks_left` at 0 the host ends as the case did, and the runner starts another for the next job. */
static void finish_in_forks(int forks_left) {
    run_stages(run_in_fork);
    if (!forks_left && WIFEXITED(progress->status)) _exit(WEXITSTATUS(progress->status));
    report();
}

static void serve(bool reuses) {
    progress = shared_memory(sizeof *progress);
    prepare_to_pause();
    fcntl(FD_ORDERS, F_SETFD, FD_CLOEXEC), fcntl(FD_STATUS, F_SETFD, FD_CLOEXEC);
    int worker_status = reuses ? run_worker(serve_in_worker) : 0;
    if (!progress->is_ready) say("ready\n", 0);
    if (progress->next_stage != IDLE) {
        if (progress->next_stage > RUNNING && progress->status == NO_STATUS) progress->status = worker_status;
        finish_in_forks(progress->served < WORTH_A_RESTART);
    }
    for (int left = FORKS_BEFORE_A_RESTART; take_order(); left -= progress->is_ready) finish_in_forks(left);
}

static void *load(const char *path) {
    void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    if (!module) fprintf(stderr, "%s\n", dlerror()), exit(127);
    return module;
}

/* Usage: host --missing NAME... Prints each that a CALL would not find. */
static int print_missing(char **names) {
    cob_init(0, NULL);
    for (; *names; names++)
        if (!cob_resolve(*names)) puts(*names);
    return 0;
}

/* The libraries' destructors would touch pages all over, each of which a fork has to copy first. */
static void leave_at_once(int status, void *unused) {
    fflush(NULL);
    end_task(status);
}

static bool takes_option(const char *option) {
    bool is_given = !strcmp(words[word_count - 1], option);
    word_count -= is_given;
    return is_given;
}

int main(int argc, char **argv) {
    words = argv + 1;
    word_count = argc - 1;
#ifdef __GLIBC__
    on_exit(leave_at_once, NULL);
#endif
    if (!strcmp(words[0], "--missing")) return print_missing(words + 1);
    bool reuses = false;
    if (strcmp(words[0], "--command")) {
        reuses = takes_option("--reuse");
        bool starts_libcob = takes_option("--start-libcob");
        for (int n = 2; n < word_count; n++) load(words[n]);
        entry = (int (*)(void *))dlsym(load(words[0]), words[1]);
        if (!entry) return fprintf(stderr, "%s\n", dlerror()), 127;
        if (starts_libcob) cob_init(1, words + 1);
    }
    serve(reuses);
    return 0;
}
