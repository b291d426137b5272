#!/bin/sh
# Usage: host.sh ENGINE. A host that keeps a database server up, and one client connected to it.
# A request is "reset CLOCK NAME", "rebuild CLOCK NAME", "clock CLOCK", "dump" or "seed". NAME is the database's.
# A dump is the front's notes, each after "#", and then the tables that may differ from the seed.
# "#all" among the notes says that no table is left out.
set -eu
here=$(dirname "$0")
state=/database
scripts=/database-scripts
# Tables that are emptied and filled again leave litter in the server, which a rebuild clears.
resets_between_rebuilds=1000
name=$DATABASE_NAME
# Set where a statement that the front takes for a read may change a table.
reads_may_write=

set_clock() {
    printf '%-20s' "$1" 1<>"$state/clock"
}

# The server's processes map this file, so it is written in place. Clients keep the real time.
on_the_fixed_clock() {
    LD_PRELOAD="$here/../clock.so" MODERNIZE_CLOCK_FILE="$state/clock" "$@"
}

give_up() {
    tail -n 8 "$state/log" >&2
    exit 1
}

await_server() {
    until "$@" >/dev/null 2>&1; do
        kill -0 "$server" 2>/dev/null || give_up
        sleep 0.02
    done
}

# Script N that does not load ends the host with 10 + N.
load_scripts() {
    for script in "$scripts"/*.sql; do
        [ -e "$script" ] || continue
        load <"$script" >/dev/null || exit $((10 + $(basename "$script" .sql)))
    done
}

# Returns once the client has run the SQL, which it tells by the line that $end_marker puts among its errors.
ask() {
    printf '%s\n%s\n' "$1" "$end_marker" >&8
    failed=0
    while read -r line <&9; do
        case $line in
        *ERROR*modernize:done | modernize:done) return $failed ;;
        "ERROR 20"??" "* | *"server closed the connection"* | *"no connection to the server"*) break ;;
        *ERROR* | *FATAL*) failed=1 && printf '%s\n' "$line" >&2 ;;
        esac
    done
    # The client has lost the server. The runner starts a new host for the next job.
    exit 1
}

may_have_changed() {
    [ -s written ] || [ -n "$reads_may_write" ]
}

print_notes() {
    for kind in asked denied missing refused; do
        while IFS= read -r line; do printf '#%s %s\n' $kind "$line"; done <$kind >&4
    done
}

forget_notes() {
    : >written >asked >denied >missing >refused
}

# shellcheck source=/dev/null
. "$here/$1.sh"
cd "$state"
chmod -R u+rwx ./* 2>/dev/null || true
rm -rf ./*
mkdir tmp
export HOME="$state/tmp" TMPDIR="$state/tmp"
set_clock "$FIRST_CLOCK"
start_server 3<&- 4>&- 5<&- 6>&- 7>&-
forget_notes
"$here/../database-front" "$1" "$port" "$socket" 2>>log 3<&- 4>&- 5<&- 6>&- 7>&- &
front=$!
mkfifo questions errors
client <questions >&4 2>errors 5<&- 6>&- &
exec 8>questions 9<errors
prepare
printf %s "$name" >name
await_server test -S front.socket
echo ready >&6

# Since the last rebuild, and only those that had something to put back.
resets=0
while read -r _ <&5; do
    read -r order clock wanted <&3
    kill -0 "$front" 2>/dev/null || give_up
    case $order in
    reset | rebuild)
        set_clock "$FIRST_CLOCK"
        if may_have_changed; then resets=$((resets + 1)); fi
        if [ "$order" = rebuild ]; then most=0; else most=$resets_between_rebuilds; fi
        if [ "$wanted" != "$name" ] || [ $resets -gt $most ] || ! reset 2>/dev/null; then
            drop
            name=$wanted
            printf %s "$name" >name
            build
            resets=0
        fi
        forget_notes
        set_clock "$clock"
        ;;
    clock) set_clock "$clock" ;;
    dump)
        print_notes
        if may_have_changed; then dump || true; fi
        ;;
    seed) dump_all || true ;;
    version) ask 'SELECT version();' ;;
    esac
    echo "exit 0" >&6
done
