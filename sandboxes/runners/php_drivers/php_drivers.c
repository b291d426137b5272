/* Preloaded into a native PHP. PHP loads an extension with RTLD_DEEPBIND, so libpq and libmysqlclient would call the
 * C library directly, past the library that leads their connections to the sandbox's database. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

#pragma weak dlsym

void *dlopen(const char *path, int flags) {
    static void *(*next)(const char *, int);
    if (!next) next = dlsym(RTLD_NEXT, "dlopen");
    const char *name = path ? strrchr(path, '/') : NULL;
    if (name && (strstr(name, "pgsql") || strstr(name, "mysql"))) flags &= ~RTLD_DEEPBIND;
    return next(path, flags); /* As a tail call, so that the loader still sees the caller and its search path. */
}
