<?php
function shop($isNew = false)
{
    $link = mysql_connect('db.example.com:3307', 'root', 'secret', $isNew);
    mysql_select_db('shop');
    return $link;
}

function one($sql)
{
    return ($result = mysql_query($sql)) ? mysql_result($result, 0) : mysql_error();
}

class Item
{
    private $name;
    public $label;

    public function __construct($prefix)
    {
        $this->label = $prefix . $this->name;
    }
}

function reading()
{
    $link = shop();
    $result = mysql_query('SELECT id, name, price FROM items AS Item ORDER BY id');
    $field = mysql_fetch_field($result, 1);
    return array(
        'loaded' => array(extension_loaded('MySQL'), extension_loaded('pcre'), extension_loaded('oci8')),
        'types' => array(get_resource_type($link), get_resource_type($result), get_resource_type(STDIN)),
        'rows' => array(mysql_fetch_assoc($result), array_map('bin2hex', mysql_fetch_row($result)), mysql_fetch_row($result)),
        'both' => mysql_data_seek($result, 0) ? array_keys(mysql_fetch_array($result)) : null,
        'object' => mysql_data_seek($result, 0) ? mysql_fetch_object($result, 'Item', array('#'))->label : null,
        'cells' => array(mysql_result($result, 1, 'price'), mysql_result($result, 0, 'item.NAME'), mysql_num_rows($result)),
        'field' => array($field->table, $field->name, $field->type, $field->max_length, $field->unique_key),
        'flags' => mysql_field_flags($result, 0),
        'freed' => array(mysql_free_result($result), is_resource($result)),
    );
}

function writing()
{
    shop();
    $bytes = implode('', array_map('chr', range(0, 255)));
    mysql_query("INSERT INTO items (name, data) VALUES ('jam', '" . mysql_real_escape_string(str_repeat($bytes, 600)) . "')");
    $seen = array(mysql_insert_id(), mysql_affected_rows(), one('SELECT data FROM items WHERE id = 3') === str_repeat($bytes, 600));
    mysql_query('UPDATE items SET price = 2.5, data = NULL WHERE id <> 3');
    array_push($seen, mysql_affected_rows(), mysql_info());
    array_push($seen, mysql_query("INSERT INTO items (name) VALUES ('tea')"), mysql_errno(), mysql_affected_rows());
    array_push($seen, mysql_query('DO 1; DO 2'), mysql_errno(), mysql_set_charset('sjis'));
    $seen[] = bin2hex(mysql_real_escape_string("\x95\x5c'"));
    return $seen;
}

function naming()
{
    shop();
    return array(
        mysql_fetch_assoc(mysql_query('SHOW TABLES FROM `shop`;')),
        one("SELECT name FROM shop.items WHERE id = 1"),
        one("SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = 'shop'"),
        one('SELECT * FROM lost'),
        one('SELECT DATABASE()'),
    );
}

function linking()
{
    $first = shop();
    mysql_query('SET @mark = 1');
    $seen = array(shop() === $first, mysql_close($first), is_resource($first), mysql_close($first), is_resource($first));
    for ($n = 0; $n < 70; $n++) {
        shop(true);
    }
    $seen[] = one('SELECT @mark');
    return $seen;
}

function note($level, $message, $file, $line)
{
    $GLOBALS['noted'][] = array($level, $message, basename($file));
}

function warning()
{
    shop();
    mysql_num_rows(false);
    @mysql_fetch_row(false);
    set_error_handler('note');
    return array(mysql_fetch_array(mysql_query('nonsense')), mysql_query('DO 1', null), $GLOBALS['noted']);
}

function abandoning($how)
{
    shop();
    $wasFree = one("SELECT GET_LOCK('mine', 0)");
    mysql_query('BEGIN');
    mysql_query('DELETE FROM items');
    while ($how === 'loop');
    return $how === 'fatal' ? no_such_function() : $wasFree;
}

function yes()
{
    return true;
}

function store($id, $data)
{
    return one('SELECT 1') && mysql_query("UPDATE items SET data = '" . mysql_real_escape_string($data) . "' WHERE id = 1");
}

/** PHP writes the session after it has destroyed every object. */
function remembering()
{
    shop();
    session_set_save_handler('yes', 'yes', 'yes', 'store', 'yes', 'yes');
    session_start();
    $_SESSION['user'] = 'ann';
}
