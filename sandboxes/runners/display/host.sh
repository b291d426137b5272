#!/bin/sh
# Usage: host.sh SERVER OPTION... A host that starts a display server. Each job only checks that the server lives.
set -eu
# The server writes its display's number to descriptor 8 once it listens, and closes it. It then takes no lock file.
started=$("$@" -displayfd 8 8>&1 >/dev/null </dev/null 3<&- 4>&- 5<&- 6>&- 7>&- & echo "process=$!")
server='' number=''
for word in $started; do
    case $word in
    process=*) server=${word#process=} ;;
    *) number=$word ;;
    esac
done
[ -n "$number" ]
echo ready >&6
while read -r _ <&5; do
    kill -0 "$server"
    echo "exit 0" >&6
done
