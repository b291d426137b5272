/* Preloaded into a side that may send mail. Like clock.so, it is linked against no C library. */
#define _GNU_SOURCE
#include <stdbool.h>

#define HIDDEN __attribute__((visibility("hidden")))
#define SENDMAIL "/modernize/sendmail"
#define NEXT_LIBRARY ((void *)-1L)
/* The function that this one stands in front of. Before glibc 2.34, a program such as sh has no dlsym. */
#define NEXT(name) ((__typeof__(&name))dlsym(NEXT_LIBRARY, #name))
extern void *dlsym(void *, const char *) __attribute__((weak));

HIDDEN bool is_smtp_connection(int fd);
