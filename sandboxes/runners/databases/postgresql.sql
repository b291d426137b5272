-- Puts a database back as its seed left it, and prints its tables. Loaded after the seed, by the superuser.
CREATE SCHEMA modernize;

CREATE VIEW modernize.relations AS
SELECT class.oid::regclass AS relation, relkind, relispartition,
    CASE nspname WHEN 'public' THEN relname::text ELSE nspname || '.' || relname END AS name
FROM pg_class class JOIN pg_namespace namespace ON namespace.oid = relnamespace
WHERE relkind IN ('r', 'p', 'S') AND nspname NOT IN ('modernize', 'information_schema') AND nspname !~ '^pg_';

CREATE TABLE modernize.seeded_tables (relation regclass, stored_columns text, content text[]);
CREATE TABLE modernize.seeded_sequences (relation regclass, last_value bigint, is_called boolean);
CREATE SEQUENCE modernize.schema_changes;

CREATE FUNCTION modernize.content(relation regclass, OUT content text[]) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('SELECT ARRAY(SELECT (each.*)::text FROM ONLY %s each)', relation) INTO content;
END $$;

CREATE PROCEDURE modernize.refill(changed regclass[]) LANGUAGE plpgsql SET session_replication_role = replica AS $$
DECLARE
    seeded record;
    is_empty boolean;
BEGIN
    -- Unlike DELETE, this gives the rows their first places again, on which a query with no ORDER BY depends.
    EXECUTE format('TRUNCATE ONLY %s CASCADE', array_to_string(changed, ', ONLY '));
    FOR seeded IN SELECT * FROM modernize.seeded_tables WHERE content <> '{}' LOOP
        EXECUTE format('SELECT NOT EXISTS (SELECT FROM ONLY %s)', seeded.relation) INTO is_empty;
        CONTINUE WHEN NOT is_empty;
        EXECUTE format(
            'INSERT INTO %1$s (%2$s) OVERRIDING SYSTEM VALUE SELECT %2$s FROM unnest($1::%1$s[])',
            seeded.relation, seeded.stored_columns
        ) USING seeded.content;
    END LOOP;
END $$;

CREATE FUNCTION modernize.settings() RETURNS text LANGUAGE sql AS $$
    SELECT ARRAY(SELECT setting::text FROM pg_db_role_setting setting)::text
        || ARRAY(SELECT oid FROM pg_largeobject_metadata)::text
        || (SELECT (datconnlimit, datacl)::text FROM pg_database WHERE datname = current_database())
$$;

CREATE PROCEDURE modernize.note_settings() LANGUAGE sql AS $$
    SELECT set_config('modernize.settings', modernize.settings(), false)
$$;

-- Fails where only a new copy of the database will do.
CREATE PROCEDURE modernize.reset() LANGUAGE plpgsql SET client_min_messages = error AS $$
DECLARE
    changed regclass[];
BEGIN
    LOOP
        PERFORM pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'app';
        EXIT WHEN NOT FOUND;
        PERFORM pg_stat_clear_snapshot();
    END LOOP;
    IF (SELECT is_called FROM modernize.schema_changes) OR modernize.settings() <> current_setting('modernize.settings') THEN
        RAISE 'more than rows has changed';
    END IF;
    changed := ARRAY(SELECT relation FROM modernize.seeded_tables WHERE content <> modernize.content(relation));
    IF changed <> '{}' THEN
        CALL modernize.refill(changed);
        -- A trigger that is enabled ALWAYS fires even here.
        ASSERT NOT EXISTS (SELECT FROM modernize.seeded_tables WHERE content <> modernize.content(relation));
    END IF;
    PERFORM setval(relation, last_value, is_called) FROM modernize.seeded_sequences;
END $$;

CREATE FUNCTION modernize.dump() RETURNS SETOF json LANGUAGE plpgsql AS $$
DECLARE
    listed record;
    heading json;
    cells text;
BEGIN
    FOR listed IN SELECT * FROM modernize.relations WHERE relkind <> 'S' AND NOT relispartition LOOP
        SELECT
            json_build_object(
                'table', listed.name,
                'columns', coalesce(json_agg(json_build_array(attname, kind) ORDER BY attnum), '[]'),
                'key', coalesce(json_agg(attname ORDER BY attnum) FILTER (WHERE attnum = ANY (conkey)), '[]')
            ),
            string_agg(format(CASE kind WHEN 'json' THEN 'to_json(%I)::text' ELSE '%I::text' END, attname), ', ' ORDER BY attnum)
        INTO heading, cells
        FROM pg_attribute
        JOIN pg_type type ON type.oid = atttypid
        LEFT JOIN pg_constraint ON conrelid = attrelid AND contype = 'p',
        LATERAL (
            SELECT CASE typcategory WHEN 'A' THEN 'json' ELSE coalesce(nullif(typbasetype, 0), atttypid)::regtype::text END
        ) AS described (kind)
        WHERE attrelid = listed.relation AND attnum > 0 AND NOT attisdropped;
        RETURN NEXT heading;
        RETURN QUERY EXECUTE format(
            'SELECT to_json(ARRAY[%s]::text[]) FROM %s %s', cells, CASE listed.relkind WHEN 'r' THEN 'ONLY' END, listed.relation
        );
    END LOOP;
END $$;

CREATE FUNCTION modernize.count_schema_change() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    PERFORM nextval('modernize.schema_changes');
END $$;

INSERT INTO modernize.seeded_tables
SELECT
    relation,
    (
        SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
        WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
    ),
    modernize.content(relation)
FROM modernize.relations WHERE relkind = 'r';

DO $$
DECLARE
    counter regclass;
BEGIN
    FOR counter IN SELECT relation FROM modernize.relations WHERE relkind = 'S' LOOP
        EXECUTE format('INSERT INTO modernize.seeded_sequences SELECT $1, last_value, is_called FROM %s', counter) USING counter;
    END LOOP;
END $$;

CREATE EVENT TRIGGER modernize_schema_change ON ddl_command_start EXECUTE FUNCTION modernize.count_schema_change();
