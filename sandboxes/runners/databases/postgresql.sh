# PostgreSQL, for host.sh. The database `seeded` is loaded once, and `app` is a copy of it.
PATH="/server/usr/lib/postgresql/15/bin:$PATH"
export PGHOST="$state" PGUSER=postgres PGCLIENTENCODING=UTF8
end_marker='\warn modernize:done'

start_server() {
    initdb --pgdata=data --username=postgres --auth=trust --encoding=UTF8 --locale=C.UTF-8 --no-sync \
        --wal-segsize=1 >log 2>&1 || give_up
    cat "$here/postgresql.conf" >>data/postgresql.conf
    printf '%s\n' 'local all all trust' 'host app app 127.0.0.1/32 trust' >data/pg_hba.conf
    on_the_fixed_clock postgres -D data -c timezone="$TZ" >log 2>&1 &
    server=$!
    await_server pg_isready
}

client() {
    psql --no-psqlrc --quiet --no-align --tuples-only --dbname=postgres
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
    rebuild
}

reset() {
    ask 'CALL modernize.reset();'
}

rebuild() {
    ask "\\connect postgres
        DROP DATABASE IF EXISTS app WITH (FORCE);
        ALTER ROLE app RESET ALL;
        CREATE DATABASE app TEMPLATE seeded OWNER app;
        \\connect app
        CALL modernize.note_settings();"
}

dump() {
    ask 'SELECT modernize.dump();'
}
