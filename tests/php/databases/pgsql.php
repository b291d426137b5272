<?php
function shop()
{
    return pg_connect("host='db.example.com' port=5433 dbname='shop' user=root password='it\\'s'");
}

function reading()
{
    $link = shop();
    $result = pg_query('SELECT name AS "Item__name", price, sold, now() - now() AS age FROM items ORDER BY id');
    return array(
        'link' => array(extension_loaded('pgsql'), get_resource_type($link), pg_dbname(), shop() === $link),
        'rows' => array(pg_fetch_row($result), pg_fetch_object($result)->Item__name, pg_fetch_assoc($result)),
        'cells' => array(pg_fetch_result($result, 1, 'PRICE'), pg_fetch_result($result, 0, '"Item__name"'), pg_field_is_null($result, 1, 1)),
        'fields' => array(pg_field_type($result, 2), pg_field_type($result, 3), pg_field_table($result, 0), pg_field_num($result, 'x')),
        'closed' => array(pg_close($link), pg_close($link), is_resource($link)),
    );
}

function writing()
{
    $link = shop();
    $bytes = implode('', array_map('chr', range(0, 255)));
    $sql = "INSERT INTO items (name, data) VALUES ('" . pg_escape_string("a'\\b") . "', '" . pg_escape_bytea($bytes) . "')";
    $seen = array(pg_affected_rows(pg_query($link, $sql)));
    $row = pg_fetch_row(pg_query_params('SELECT name, data, $2::text FROM items WHERE id = $1', array(3, null)));
    array_push($seen, $row[0], pg_unescape_bytea($row[1]) === $bytes, $row[2]);
    pg_prepare($link, 'by name', 'SELECT id FROM items WHERE name = $1');
    $seen[] = pg_fetch_all(pg_execute($link, 'by name', array('tea')));
    array_push($seen, pg_copy_from($link, 'items (name, price)', array("jam\t\\N")), pg_copy_to($link, 'items (price)'));
    pg_query('BEGIN');
    array_push($seen, @pg_query("SELECT 1,\n lost"), pg_last_error(), pg_transaction_status($link));
    pg_query('ROLLBACK');
    pg_send_query($link, "INSERT INTO items (name) VALUES ('tea')");
    $seen[] = pg_result_error_field(pg_get_result($link), PGSQL_DIAG_SQLSTATE);
    return $seen;
}

function abandoning($how)
{
    shop();
    $wasFree = pg_fetch_result(pg_query('SELECT pg_try_advisory_lock(1)'), 0);
    pg_query('BEGIN; LOCK items; DELETE FROM items');
    return $how === 'fatal' ? no_such_function() : $wasFree;
}

function lacking()
{
    return @pg_lo_create(shop());
}
