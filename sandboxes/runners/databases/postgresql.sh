# PostgreSQL, for host.sh. The database `seeded` is loaded once, and $name is a copy of it.
PATH="/server/usr/lib/postgresql/15/bin:$PATH"
export PGHOST="$state" PGUSER=postgres PGCLIENTENCODING=UTF8
end_marker='\warn modernize:done'
port=5432
socket=$state/.s.PGSQL.5432

start_server() {
    initdb --pgdata=data --username=postgres --auth=trust --encoding=UTF8 --locale=C.UTF-8 --no-sync \
        --wal-segsize=1 >log 2>&1 || give_up
    cat "$here/postgresql.conf" >>data/postgresql.conf
    echo 'local all all trust' >data/pg_hba.conf
    on_the_fixed_clock postgres -D data -c timezone="$TZ" >log 2>&1 &
    server=$!
    await_server pg_isready
}

client() {
    psql --no-psqlrc --quiet --no-align --tuples-only --dbname=template1
}

load() {
    psql --no-psqlrc --quiet --set=ON_ERROR_STOP=1 --username=app --dbname=seeded --command='SELECT setseed(0)' \
        --file=- --command="DO \$\$ BEGIN
            ASSERT current_database() = 'seeded', 'It makes a database of its own. Remove CREATE DATABASE and \\connect.';
        END \$\$"
}

prepare() {
    # A schema may create extensions, and the application is to own all that it makes.
    ask "CREATE ROLE app LOGIN SUPERUSER; CREATE DATABASE seeded OWNER app;"
    load_scripts
    ask 'ALTER ROLE app NOSUPERUSER;'
    psql --no-psqlrc --quiet --set=ON_ERROR_STOP=1 --dbname=seeded --file="$here/postgresql.sql" >/dev/null
    # Many applications keep their tables in a database of this name.
    ask 'DROP DATABASE postgres;'
    build
}

reset() {
    ask 'CALL modernize.reset();'
}

drop() {
    ask "\\connect template1
        DROP DATABASE IF EXISTS \"$name\" WITH (FORCE);"
}

# A copy does not get its template's settings, such as a search_path.
build() {
    ask "ALTER ROLE app RESET ALL;
        CREATE DATABASE \"$name\" TEMPLATE seeded OWNER app;
        INSERT INTO pg_db_role_setting
        SELECT copy.oid, setrole, setconfig FROM pg_db_role_setting, pg_database copy, pg_database seeded
        WHERE copy.datname = '$name' AND seeded.datname = 'seeded' AND setdatabase = seeded.oid;
        \\connect \"$name\"
        CALL modernize.note_settings();"
}

dump() {
    dump_all
}

dump_all() {
    echo '#all' >&4
    ask 'SELECT modernize.dump();'
}
