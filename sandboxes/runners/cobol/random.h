#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Berkeley DB seeds rand() from the process id as it opens a file, and draws from it. FUNCTION RANDOM uses the same
 * generator, so files are opened with a state of their own. Returns the state that was in use. */
static char *use_spare_random_state(void) {
    static int32_t state[32];
    static bool is_seeded;
    if (is_seeded) return setstate((char *)state);
    is_seeded = true;
    return initstate(1, (char *)state, sizeof state);
}
