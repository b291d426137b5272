# MariaDB, for host.sh. The database `app` is loaded from the scripts, and `modernize` keeps a copy of its rows.
PATH="/server/usr/bin:/server/usr/sbin:$PATH"
end_marker="SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'modernize:done';"

start_server() {
    mariadb-install-db --defaults-file="$here/mysql.cnf" --auth-root-authentication-method=normal --skip-test-db \
        --basedir=/server/usr --force --skip-name-resolve >log 2>&1 || give_up
    # As it starts, MariaDB 10.5 divides by the time that has passed.
    set_clock ''
    on_the_fixed_clock mariadbd --defaults-file="$here/mysql.cnf" >log 2>&1 &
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
    as_root --init-command='SET rand_seed1 = 1, rand_seed2 = 1' --database=app &&
        as_root --execute='CALL modernize.require_one_database()'
}

prepare() {
    as_root <"$here/mysql.sql"
    rebuild
}

reset() {
    ask 'CALL modernize.reset();'
}

rebuild() {
    ask 'CALL modernize.disconnect(); DROP DATABASE IF EXISTS app; CREATE DATABASE app;'
    load_scripts
    ask 'CALL modernize.note_seed();'
}

dump() {
    ask 'CALL modernize.dump();'
}
