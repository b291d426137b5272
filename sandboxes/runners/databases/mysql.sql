-- Puts the application's database back as its seed left it, and prints its tables. Its name is in @name.
CREATE USER app@localhost;
DELETE FROM mysql.global_priv WHERE user = 'root' AND host <> 'localhost';
FLUSH PRIVILEGES;

CREATE DATABASE modernize;
USE modernize;
-- A stored routine keeps the mode in which it was made. This one lets a row with the id 0 be put back.
SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO';

CREATE TABLE seeded (name VARCHAR(64) BINARY, copy TEXT, stored_columns TEXT, next_id BIGINT UNSIGNED, digest_query TEXT, digest TEXT);
CREATE TABLE printed (name VARCHAR(64) BINARY, heading MEDIUMTEXT, query MEDIUMTEXT);
-- A statement can change a table only if it holds one of that table's words.
CREATE TABLE reach (word VARBINARY(256), name VARCHAR(64) BINARY) ENGINE = MEMORY;

DELIMITER //

CREATE FUNCTION quoted(name TEXT) RETURNS TEXT DETERMINISTIC RETURN CONCAT('`', REPLACE(name, '`', '``'), '`')//

-- EXECUTE IMMEDIATE itself takes no expression that calls a stored function.
CREATE PROCEDURE run(statement MEDIUMTEXT) EXECUTE IMMEDIATE statement//

CREATE FUNCTION schema_changes() RETURNS BIGINT RETURN (
    SELECT SUM(variable_value) FROM information_schema.global_status
    WHERE variable_name RLIKE '^COM_(CREATE|ALTER|DROP|RENAME)_' AND variable_name NOT LIKE '%TEMPORARY%'
)//

CREATE PROCEDURE create_database(name TEXT)
BEGIN
    SET @name = name, @prefix = CONCAT(quoted(name), '.');
    CALL run(CONCAT('CREATE DATABASE ', quoted(name)));
    -- In a grant, a bare _ stands for any character.
    CALL run(CONCAT('GRANT ALL ON ', quoted(REPLACE(name, '_', '\\_')), '.* TO app@localhost'));
END//

CREATE PROCEDURE drop_database()
BEGIN
    CALL disconnect();
    CALL run(CONCAT('DROP DATABASE IF EXISTS ', quoted(@name)));
    DROP USER app@localhost;
    CREATE USER app@localhost;
END//

CREATE PROCEDURE require_one_database(name TEXT)
IF EXISTS (
    SELECT 1 FROM information_schema.schemata
    WHERE schema_name NOT IN (name, 'modernize', 'mysql', 'sys', 'information_schema', 'performance_schema')
) THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'It makes a database of its own. Remove CREATE DATABASE and USE.';
END IF//

CREATE PROCEDURE disconnect()
BEGIN
    DECLARE no_such_connection CONDITION FOR 1094;
    DECLARE CONTINUE HANDLER FOR no_such_connection BEGIN END;
    WHILE EXISTS (SELECT 1 FROM information_schema.processlist WHERE user = 'app') DO
        FOR open IN (SELECT id FROM information_schema.processlist WHERE user = 'app') DO
            CALL run(CONCAT('KILL ', open.id));
        END FOR;
    END WHILE;
END//

CREATE PROCEDURE note_tables()
BEGIN
    DELETE FROM printed;
    INSERT INTO printed
    SELECT
        table_name,
        JSON_OBJECT(
            'table', table_name,
            'columns', JSON_EXTRACT(CONCAT('[', GROUP_CONCAT(JSON_ARRAY(column_name, data_type) ORDER BY ordinal_position), ']'), '$'),
            'key', JSON_EXTRACT(CONCAT('[', IFNULL(GROUP_CONCAT(IF(column_key = 'PRI', JSON_QUOTE(column_name), NULL) ORDER BY ordinal_position), ''), ']'), '$')
        ),
        CONCAT(
            'SELECT JSON_ARRAY(',
            GROUP_CONCAT(
                CASE
                    WHEN data_type RLIKE 'blob|binary|geometry|point|linestring|polygon' THEN CONCAT('HEX(', quoted(column_name), ')')
                    WHEN data_type = 'bit' THEN CONCAT('CONCAT(', quoted(column_name), ' + 0)')
                    ELSE CONCAT('CONCAT(CAST(', quoted(column_name), ' AS CHAR))')
                END
                ORDER BY ordinal_position
            ),
            ') FROM ', @prefix, quoted(table_name)
        )
    FROM information_schema.columns
    WHERE table_schema = @name AND BINARY table_name IN (
        SELECT table_name FROM information_schema.tables WHERE table_schema = @name AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')
    )
    GROUP BY BINARY table_name;
    SET @noted_changes = schema_changes();
END//

CREATE PROCEDURE note_reach()
BEGIN
    DELETE FROM reach;
    -- A name that is not plain has several spellings, so its word is the empty one, which every statement holds.
    INSERT INTO reach
    WITH RECURSIVE cascades AS (
        SELECT BINARY referenced_table_name AS parent, BINARY table_name AS child
        FROM information_schema.referential_constraints
        WHERE constraint_schema = @name
            AND NOT (update_rule IN ('RESTRICT', 'NO ACTION') AND delete_rule IN ('RESTRICT', 'NO ACTION'))
    ), reached (origin, name) AS (
        SELECT BINARY name, BINARY name FROM seeded
        UNION SELECT BINARY table_name, BINARY name FROM information_schema.views, seeded WHERE table_schema = @name
        UNION SELECT origin, child FROM reached JOIN cascades ON parent = name
    )
    SELECT IF(origin RLIKE '^[-A-Za-z0-9_ ]+$', origin, ''), CONVERT(name USING utf8mb4) FROM reached;
    SET @reads_may_write = EXISTS (SELECT 1 FROM mysql.proc WHERE db = @name AND type <> 'PROCEDURE')
        OR EXISTS (SELECT 1 FROM information_schema.tables WHERE table_schema = @name AND table_type = 'SEQUENCE');
    SET @words_tell = @rows_are_all AND NOT EXISTS (SELECT 1 FROM mysql.proc WHERE db = @name) AND NOT EXISTS (
        SELECT 1 FROM information_schema.tables
        WHERE table_schema = @name AND engine NOT IN ('InnoDB', 'MyISAM', 'Aria', 'MEMORY', 'CSV')
    );
END//

CREATE PROCEDURE require_harmless_reads()
IF @reads_may_write THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'a SELECT may change a table';
END IF//

-- The front has noted each statement since the last reset that is more than a read, up to a megabyte.
CREATE PROCEDURE read_statements()
BEGIN
    SET @written = LOAD_FILE('/database/written');
    SET @anything = @written IS NULL OR @reads_may_write OR @written <> '' AND (
        NOT @words_tell OR LENGTH(@written) > 1048576
        OR CONVERT(@written USING latin1) RLIKE '(?i)(CREATE|ALTER|DROP|RENAME|EXECUTE|CALL)(?![a-z_])'
    );
END//

CREATE PROCEDURE note_seed()
BEGIN
    FOR old IN (SELECT copy FROM seeded) DO
        CALL run(CONCAT('DROP TABLE ', old.copy));
    END FOR;
    DELETE FROM seeded;
    INSERT INTO seeded (name, copy, next_id)
    SELECT table_name, CONCAT('modernize.copy_', MD5(table_name)), auto_increment
    FROM information_schema.tables WHERE table_schema = @name AND table_type = 'BASE TABLE';
    FOR listed IN (SELECT name, copy FROM seeded) DO
        SELECT GROUP_CONCAT(quoted(column_name)), GROUP_CONCAT('QUOTE(BINARY ', quoted(column_name), ')') INTO @stored, @cells
        FROM information_schema.columns
        WHERE table_schema = @name AND table_name = listed.name AND is_generated = 'NEVER';
        CALL run(CONCAT('CREATE TABLE ', listed.copy, ' SELECT ', @stored, ' FROM ', @prefix, quoted(listed.name)));
        SET @query = CONCAT(
            'SELECT CONCAT_WS(" ", COUNT(*), SUM(CAST(CONV(LEFT(MD5(CONCAT_WS(",", ', @cells, ')), 15), 16, 10) AS UNSIGNED))) ',
            'INTO @digest FROM ', @prefix, quoted(listed.name)
        );
        EXECUTE IMMEDIATE @query;
        UPDATE seeded SET stored_columns = @stored, digest_query = @query, digest = @digest WHERE name = listed.name;
    END FOR;
    -- Triggers cannot be switched off while rows are put back, and neither a sequence nor history is in the copy.
    SET @rows_are_all = NOT EXISTS (
        SELECT 1 FROM information_schema.tables WHERE table_schema = @name AND table_type NOT IN ('BASE TABLE', 'VIEW')
    ) AND NOT EXISTS (SELECT 1 FROM information_schema.triggers WHERE trigger_schema = @name);
    CALL note_reach();
    CALL note_tables();
    SET @seeded_changes = @noted_changes;
END//

-- Fails where only loading the scripts again will do.
CREATE PROCEDURE reset()
resetting: BEGIN
    CALL disconnect();
    CALL read_statements();
    IF @written = '' AND NOT @anything THEN
        LEAVE resetting;
    END IF;
    IF @anything THEN
        IF NOT @rows_are_all OR schema_changes() <> @seeded_changes THEN
            SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'more than rows may have changed';
        END IF;
    END IF;
    -- The front logs in with no password.
    IF CONVERT(@written USING latin1) RLIKE '(?i)PASSWORD' THEN
        SET PASSWORD FOR app@localhost = '';
    END IF;
    SET foreign_key_checks = 0;
    FOR listed IN (
        SELECT * FROM seeded WHERE @anything OR name IN (SELECT name FROM reach WHERE LOCATE(word, @written))
    ) DO
        EXECUTE IMMEDIATE listed.digest_query;
        IF @digest <> listed.digest THEN
            CALL run(CONCAT('DELETE FROM ', @prefix, quoted(listed.name)));
            CALL run(CONCAT(
                'INSERT INTO ', @prefix, quoted(listed.name), ' (', listed.stored_columns, ') SELECT * FROM ', listed.copy
            ));
        END IF;
        SET @table = listed.name;
        IF listed.next_id <> (
            SELECT auto_increment FROM information_schema.tables WHERE table_schema = @name AND table_name = @table
        ) THEN
            CALL run(CONCAT('ALTER TABLE ', @prefix, quoted(listed.name), ' AUTO_INCREMENT = ', listed.next_id));
            SET @seeded_changes = @seeded_changes + 1, @noted_changes = @noted_changes + 1;
        END IF;
    END FOR;
END//

CREATE PROCEDURE dump(everything BOOLEAN)
BEGIN
    CALL read_statements();
    IF everything OR @anything THEN
        SELECT '#all';
        IF schema_changes() <> @noted_changes THEN
            CALL note_tables();
        END IF;
    END IF;
    FOR listed IN (
        SELECT heading, query FROM printed
        WHERE everything OR @anything OR name IN (SELECT name FROM reach WHERE LOCATE(word, @written))
    ) DO
        SELECT listed.heading;
        EXECUTE IMMEDIATE listed.query;
    END FOR;
END//
