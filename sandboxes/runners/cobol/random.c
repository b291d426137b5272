/* Preloaded into a command that has keyed files, so that it draws the random numbers that it would in the host. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

#include "random.h"

#include <libcob.h>

void cob_open(cob_file *file, const int mode, const int sharing, cob_field *status) {
    char *programs_state = use_spare_random_state();
    ((__typeof__(cob_open) *)dlsym(RTLD_NEXT, "cob_open"))(file, mode, sharing, status);
    setstate(programs_state);
}
