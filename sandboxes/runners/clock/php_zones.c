/* Gives a native PHP the sandbox's zone data in place of its own, as PECL's timezonedb would. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NAME_BYTES = 44, MOST_ZONES = 1024 };

/* The file starts with these. The first has the version and the count, and the others a zone's name and position. */
typedef struct { char name[NAME_BYTES]; uint32_t number; } Row;

/* The next two are timelib's. */
typedef struct { const char *name; unsigned position; } IndexEntry;
typedef struct { const char *version; int count; const IndexEntry *index; const void *data; } Database;

/* PHP keeps its own if that is the newer. */
extern void php_date_set_tzdb(Database *) __attribute__((weak));

__attribute__((visibility("hidden"))) void give_php_zones(const char *path) {
    static IndexEntry index[MOST_ZONES];
    static Database database;
    if (!php_date_set_tzdb || database.count) return;
    long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long size = syscall(SYS_lseek, fd, 0L, SEEK_END);
    const Row *rows = (void *)syscall(SYS_mmap, 0L, size, (long)PROT_READ, (long)MAP_PRIVATE, fd, 0L);
    syscall(SYS_close, fd);
    if (rows == MAP_FAILED || rows->number > MOST_ZONES) return;
    for (uint32_t n = 0; n < rows->number; n++) index[n] = (IndexEntry){rows[n + 1].name, rows[n + 1].number};
    database = (Database){rows->name, rows->number, index, rows + 1 + rows->number};
    php_date_set_tzdb(&database);
}
