# MariaDB, for host.sh. The database $name is loaded from the scripts, and `modernize` keeps a copy of its rows.
PATH="/server/usr/bin:/server/usr/sbin:$PATH"
end_marker="SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'modernize:done';"
port=3306
socket=$state/socket

start_server() {
    mariadb-install-db --defaults-file="$here/mysql.cnf" --auth-root-authentication-method=normal --skip-test-db \
        --basedir=/server/usr --force --skip-name-resolve >log 2>&1 || give_up
    # As it starts, MariaDB 10.5 divides by the time that has passed.
    set_clock ''
    # shellcheck disable=SC2086
    on_the_fixed_clock mariadbd --defaults-file="$here/mysql.cnf" $SERVER_OPTIONS >log 2>&1 &
    server=$!
    await_server as_root --execute='DO 0'
    set_clock "$FIRST_CLOCK"
}

as_root() {
    mariadb --no-defaults --socket="$state/socket" --user=root --default-character-set=utf8mb4 --batch "$@"
}

client() {
    as_root --init-command="SET time_zone = '+00:00'" --raw --skip-column-names --unbuffered --force --skip-reconnect
}

load() {
    as_root --init-command='SET rand_seed1 = 1, rand_seed2 = 1, innodb_strict_mode = 0' --max-allowed-packet=256M \
        --binary-mode --database="$name" &&
        as_root --execute="CALL modernize.require_one_database('$name')"
}

prepare() {
    as_root <"$here/mysql.sql"
    build
}

reset() {
    ask 'CALL modernize.reset();'
}

drop() {
    ask 'CALL modernize.drop_database();'
}

build() {
    ask "CALL modernize.create_database('$name');"
    load_scripts
    ask 'CALL modernize.note_seed();'
    ask 'CALL modernize.require_harmless_reads();' 2>/dev/null || reads_may_write=1
}

dump() {
    ask 'CALL modernize.dump(FALSE);'
}

dump_all() {
    ask 'CALL modernize.dump(TRUE);'
}
