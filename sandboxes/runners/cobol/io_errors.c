/* Makes one statement on one file fail, as if its device had. The modules find these functions in place of libcob's.
 * MODERNIZE_IO_ERROR has a line with the operation, its number and the status, then a line for each name of the file. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libcob.h>

#include "io_errors.h"

/* A program that tests only for the end of a file never gets there once the OPEN has failed. It is stopped after so many
 * READs, and not at the time limit. */
enum { MOST_REFUSED_READS = 1000 };

static struct {
    char operation[8], status[3], *names;
    long left, refused_reads;
    bool has_passed;
    bool has_spacing; /* A WRITE made more or less than one line, so the nth of them is not the nth line. */
} expected;

#define EACH_FUNCTION(DO) \
    DO(cob_close) DO(cob_read) DO(cob_read_next) DO(cob_write) DO(cob_rewrite) DO(cob_delete) DO(cob_start)
#define DECLARE(name) static __typeof__(name) *real_##name;
#define FIND(name) real_##name = dlsym(RTLD_NEXT, #name);
EACH_FUNCTION(DECLARE)

__attribute__((constructor)) static void find_libcob(void) { EACH_FUNCTION(FIND) }

void expect_io_error(void) {
    char *setting = getenv("MODERNIZE_IO_ERROR");
    memset(&expected, 0, sizeof expected);
    if (!setting) return;
    if (sscanf(setting, "%7s %ld %2s", expected.operation, &expected.left, expected.status) == 3)
        expected.names = strdup(strchrnul(setting, '\n'));
    unsetenv("MODERNIZE_IO_ERROR");
}

static bool is_the_file(cob_file *file) {
    if (!file->assign || !file->assign->data) return false;
    char *name = (char *)file->assign->data;
    size_t size = file->assign->size;
    while (size && (name[size - 1] == ' ' || !name[size - 1])) size--;
    for (char *at = expected.names; (at = strchr(at, '\n')) && *++at;)
        if (strcspn(at, "\n") == size && !memcmp(at, name, size)) return true;
    return false;
}

/* libcob makes these calls itself for a SORT, a CANCEL and the end of the run, and tells nobody their status. */
static bool is_in_libcob(void *caller) {
    Dl_info callers, libcobs;
    return dladdr(caller, &callers) && dladdr(real_cob_read, &libcobs) && callers.dli_fbase == libcobs.dli_fbase;
}

static void mark(const char *word) {
    printf("%cmodernize: I/O error %s%c", 0, word, 0);
    fflush(stdout);
}

/* A statement that libcob refuses for the file's being open or closed never gets to the device, and does not count. */
static bool is_due(const char *operation, cob_file *file, void *caller) {
    if (!expected.names || !is_the_file(file) || is_in_libcob(caller)) return false;
    bool is_open = file->open_mode != COB_OPEN_CLOSED && file->open_mode != COB_OPEN_LOCKED;
    if (!is_open && !expected.left && !strcmp(operation, "read") && ++expected.refused_reads > MOST_REFUSED_READS) {
        mark("endless");
        cob_stop_run(EXIT_FAILURE);
    }
    if (is_open == !strcmp(operation, "open")) return false;
    if (expected.left) return !strcmp(operation, expected.operation) && !--expected.left;
    if (!expected.has_passed && strcmp(operation, "close")) expected.has_passed = true, mark("passed");
    return false;
}

/* What libcob's own save_status does, which is not exported. */
static void fail(cob_file *file, cob_field *status) {
    static const int exceptions[] = {
        ['2'] = COB_EC_I_O_INVALID_KEY,      ['3'] = COB_EC_I_O_PERMANENT_ERROR, ['4'] = COB_EC_I_O_LOGIC_ERROR,
        ['5'] = COB_EC_I_O_RECORD_OPERATION, ['6'] = COB_EC_I_O_FILE_SHARING,    ['7'] = COB_EC_I_O,
        ['8'] = COB_EC_I_O,                  ['9'] = COB_EC_I_O_IMP};
    mark(expected.has_spacing ? "rough" : "exact");
    file->flag_read_done = 0;
    memcpy(file->file_status, expected.status, 2);
    if (status) memcpy(status->data, expected.status, 2);
    cob_get_global_ptr()->cob_error_file = file;
    cob_set_exception(exceptions[(int)expected.status[0]]);
}

static bool fails(const char *operation, cob_file *file, cob_field *status, void *caller) {
    if (!is_due(operation, file, caller)) return false;
    fail(file, status);
    return true;
}

#define FAILS(operation) fails(operation, file, status, __builtin_return_address(0))

bool open_fails(cob_file *file, cob_field *status, void *caller) { return fails("open", file, status, caller); }

/* As with close(2), the file is closed all the same. */
void cob_close(cob_file *file, cob_field *status, const int options, const int removes) {
    bool is_to_fail = !removes && is_due("close", file, __builtin_return_address(0));
    real_cob_close(file, status, options, removes);
    if (is_to_fail) fail(file, status);
}

void cob_read(cob_file *file, cob_field *key, cob_field *status, const int options) {
    if (!FAILS("read")) real_cob_read(file, key, status, options);
}

void cob_read_next(cob_file *file, cob_field *status, const int options) {
    if (!FAILS("read")) real_cob_read_next(file, status, options);
}

void cob_write(cob_file *file, cob_field *record, const int options, cob_field *status, const unsigned int checks_end) {
    int spacing = options & (COB_WRITE_MASK | COB_WRITE_LINES | COB_WRITE_PAGE | COB_WRITE_AFTER);
    bool is_one_line = spacing == (COB_WRITE_LINES | 1) && file->organization == COB_ORG_LINE_SEQUENTIAL;
    if (expected.names && spacing && !is_one_line && is_the_file(file)) expected.has_spacing = true;
    if (!FAILS("write")) real_cob_write(file, record, options, status, checks_end);
}

void cob_rewrite(cob_file *file, cob_field *record, const int options, cob_field *status) {
    if (!FAILS("rewrite")) real_cob_rewrite(file, record, options, status);
}

void cob_delete(cob_file *file, cob_field *status) {
    if (!FAILS("delete")) real_cob_delete(file, status);
}

void cob_start(cob_file *file, const int relation, cob_field *key, cob_field *key_size, cob_field *status) {
    if (!FAILS("start")) real_cob_start(file, relation, key, key_size, status);
}
