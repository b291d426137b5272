#include <stdbool.h>

/* Takes the value of MODERNIZE_IO_ERROR out of the environment. To be called before each step. */
void expect_io_error(void);

/* Whether this OPEN is the one to fail. If so, its status has been set. `caller` is the address that it returns to. */
bool open_fails(cob_file *file, cob_field *status, void *caller);
