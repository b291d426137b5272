#!/bin/sh
# Usage: build.sh OUT [LINK-FLAGS]. Compiles the runner, its helpers and the preloaded libraries into OUT with $CC.
set -eu
here=$(dirname "$0")
out=$1
shift
"${CC:-cc}" -std=gnu11 -O2 -Wall -Wextra -s "$@" -o "$out/runner" "$here"/native/*.c
"${CC:-cc}" -std=gnu11 -O2 -Wall -Wextra -s "$@" -o "$out/sendmail" "$here"/sendmail/*.c
"${CC:-cc}" -std=gnu11 -O2 -Wall -Wextra -s "$@" -pthread -o "$out/database-front" "$here"/front/*.c
for library in clock php_drivers fence mail; do
    "${CC:-cc}" -std=gnu11 -O2 -Wall -Wextra -s -shared -fPIC -nostdlib -fno-stack-protector -U_FORTIFY_SOURCE \
        -Wl,--hash-style=both -o "$out/$library.so" "$here/$library"/*.c
done
