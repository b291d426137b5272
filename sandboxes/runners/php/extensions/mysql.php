<?php
// The mysql extension of PHP 5.2.

require_once dirname(__FILE__) . '/libmysql.php';

define('MYSQL_ASSOC', 1);
define('MYSQL_NUM', 2);
define('MYSQL_BOTH', 3);
define('MYSQL_CLIENT_COMPRESS', 32);
define('MYSQL_CLIENT_IGNORE_SPACE', 256);
define('MYSQL_CLIENT_INTERACTIVE', 1024);
define('MYSQL_CLIENT_SSL', 2048);

final class ModernizeMysql
{
    public static $default;
    /** The latest link for each set of arguments. */
    public static $links = array();
    /** The link that could not be made. */
    public static $failed;

    public static function connect($type, $host, $user, $password, $isNew, $flags)
    {
        $key = "$type $host $user $password $flags";
        if (!$isNew && isset(self::$links[$key]) && $link = ModernizeBridge::objectOf(self::$links[$key])) {
            $link->holders++;
            return self::$default = self::$links[$key];
        }
        $link = new ModernizeMysqlLink();
        $link->resourceType = $type;
        if (!$link->open((string) $host, $flags)) {
            self::$failed = $link;
            return ModernizeBridge::warn($link->error);
        }
        return self::$default = self::$links[$key] = ModernizeBridge::resourceFor($link);
    }

    public static function link($link)
    {
        if ($link === MODERNIZE_ABSENT && !$link = self::$default ? self::$default : mysql_connect()) {
            return ModernizeBridge::warn('A link to the server could not be established');
        }
        return ModernizeBridge::expect($link, 'ModernizeMysqlLink', 'MySQL-Link');
    }

    public static function about($link, $property)
    {
        return ($link = self::link($link)) ? $link->$property : false;
    }

    /** It makes no link of its own. */
    public static function failure($link, $property)
    {
        if ($link === MODERNIZE_ABSENT && !self::$default) {
            return self::$failed ? self::$failed->$property : false;
        }
        return self::about($link, $property);
    }

    public static function result($result)
    {
        return ModernizeBridge::expect($result, 'ModernizeMysqlResult', 'MySQL result');
    }

    public static function fetch($result, $mode)
    {
        return ($result = self::result($result)) && ($row = $result->fetch($mode)) ? $row : false;
    }

    public static function field($resource, $offset, $property)
    {
        if (!$result = self::result($resource)) {
            return false;
        }
        if (!isset($result->fields[$offset = (int) $offset])) {
            return ModernizeBridge::warn("Field $offset is invalid for MySQL result index " . (int) $resource);
        }
        $result->fieldPosition = $offset + 1;
        return $result->fields[$offset][$property];
    }

    public static function typeName($type)
    {
        static $names = array(
            'real', 'int', 'int', 'int', 'real', 'real', 'null', 'timestamp', 'int', 'int', 'date', 'time', 'datetime',
            'year', 'date', 16 => 'int', 246 => 'real', 'enum', 'set', 'blob', 'blob', 'blob', 'blob', 'string', 'string',
            'geometry',
        );
        return isset($names[$type]) ? $names[$type] : 'unknown';
    }
}

function mysql_connect($host = '', $user = '', $password = '', $isNew = false, $flags = 0)
{
    return ModernizeMysql::connect('mysql link', $host, $user, $password, $isNew, $flags);
}

function mysql_pconnect($host = '', $user = '', $password = '', $flags = 0)
{
    return ModernizeMysql::connect('mysql link persistent', $host, $user, $password, false, $flags);
}

/** A link stays open for those who still hold it. */
function mysql_close($resource = MODERNIZE_ABSENT)
{
    $isDefault = $resource === MODERNIZE_ABSENT;
    if ($isDefault && !$resource = ModernizeMysql::$default) {
        return ModernizeBridge::warn('no MySQL-Link resource supplied');
    }
    if (!$link = ModernizeMysql::link($resource)) {
        return false;
    }
    if ($resource === ModernizeMysql::$default) {
        ModernizeMysql::$default = null;
    }
    if ($link->resourceType !== 'mysql link') {
        return true;
    }
    if ($isDefault) {
        unset(ModernizeMysql::$links[(string) array_search($resource, ModernizeMysql::$links, true)]);
    } elseif (--$link->holders === 0) {
        $link->close();
        fclose($resource);
    }
    return true;
}

function mysql_select_db($name, $link = MODERNIZE_ABSENT)
{
    return ($link = ModernizeMysql::link($link)) && $link->command('select', array((string) $name));
}

function mysql_query($sql, $link = MODERNIZE_ABSENT)
{
    if (!($link = ModernizeMysql::link($link)) || !$answer = $link->ask('query', array((string) $sql))) {
        return false;
    }
    return isset($answer['rows']) ? ModernizeBridge::resourceFor(new ModernizeMysqlResult($answer)) : true;
}

function mysql_db_query($name, $sql, $link = MODERNIZE_ABSENT)
{
    return mysql_select_db($name, $link) ? mysql_query($sql, $link) : false;
}

function mysql_list_fields($name, $table, $link = MODERNIZE_ABSENT)
{
    return mysql_db_query($name, 'SELECT * FROM `' . str_replace('`', '``', $table) . '` LIMIT 0', $link);
}

function mysql_set_charset($name, $link = MODERNIZE_ABSENT)
{
    return ($link = ModernizeMysql::link($link)) && $link->setCharset($name);
}

function mysql_escape_string($text)
{
    return ModernizeMysqlLink::withBackslashes($text);
}

function mysql_real_escape_string($text, $link = MODERNIZE_ABSENT)
{
    if (!ModernizeBridge::isText($text, 1)) {
        return null;
    }
    if ($link !== MODERNIZE_ABSENT && (is_scalar($link) || $link === null)) {
        ModernizeBridge::wrongType($link, 2, 'resource');
        return null;
    }
    return ($link = ModernizeMysql::link($link)) ? $link->escape((string) $text) : false;
}

function mysql_info($link = MODERNIZE_ABSENT)
{
    return ($info = ModernizeMysql::about($link, 'info')) ? $info : false;
}

function mysql_stat($link = MODERNIZE_ABSENT)
{
    return ($link = ModernizeMysql::link($link)) && $link->ask('statistics') ? $link->info : null;
}

function mysql_fetch_object($result, $class = 'stdClass', $arguments = array())
{
    return ($row = ModernizeMysql::fetch($result, MYSQL_ASSOC)) ? ModernizeBridge::objectFrom($row, $class, $arguments) : false;
}

function mysql_result($resource, $row, $field = 0)
{
    if (!$result = ModernizeMysql::result($resource)) {
        return false;
    }
    $index = 'MySQL result index ' . (int) $resource;
    if (!isset($result->rows[$row = (int) $row])) {
        return ModernizeBridge::warn("Unable to jump to row $row on $index");
    }
    $result->position = $row;
    $values = $result->fetch(MYSQL_NUM);
    if (!is_string($field)) {
        return isset($result->names[(int) $field]) ? $values[(int) $field] : ModernizeBridge::warn('Bad column offset specified');
    }
    foreach ($result->fields as $n => $each) {
        if (strcasecmp($field, strpos($field, '.') === false ? $each['name'] : "$each[table].$each[name]") === 0) {
            return $values[$n];
        }
    }
    return ModernizeBridge::warn("$field not found in $index");
}

function mysql_data_seek($resource, $row)
{
    if (!$result = ModernizeMysql::result($resource)) {
        return false;
    }
    if (!isset($result->rows[$row = (int) $row])) {
        $index = (int) $resource;
        return ModernizeBridge::warn("Offset $row is invalid for MySQL result index $index (or the query data is unbuffered)");
    }
    $result->position = $row;
    return true;
}

function mysql_field_seek($result, $offset)
{
    if (ModernizeMysql::field($result, $offset, 'name') === false) {
        return false;
    }
    ModernizeMysql::result($result)->fieldPosition--;
    return true;
}

function mysql_fetch_field($result, $offset = MODERNIZE_ABSENT)
{
    if (!$result = ModernizeMysql::result($result)) {
        return false;
    }
    $n = $offset === MODERNIZE_ABSENT ? $result->fieldPosition : (int) $offset;
    if (!isset($result->fields[$n])) {
        return $offset !== MODERNIZE_ABSENT && ModernizeBridge::warn('Bad field offset');
    }
    $result->fieldPosition = $n + 1;
    $field = $result->fields[$n];
    $flags = $field['flags'];
    return (object) array(
        'name' => $field['name'],
        'table' => $field['table'],
        'def' => '',
        'max_length' => $result->longest($n),
        'not_null' => $flags & 1,
        'primary_key' => $flags >> 1 & 1,
        'multiple_key' => $flags >> 3 & 1,
        'unique_key' => $flags >> 2 & 1,
        'numeric' => (int) ModernizeMysqlResult::isNumeric($field['type']),
        'blob' => $flags >> 4 & 1,
        'type' => ModernizeMysql::typeName($field['type']),
        'unsigned' => $flags >> 5 & 1,
        'zerofill' => $flags >> 6 & 1,
    );
}

function mysql_field_type($result, $offset)
{
    return ($type = ModernizeMysql::field($result, $offset, 'type')) === false ? false : ModernizeMysql::typeName($type);
}

function mysql_field_flags($result, $offset)
{
    if (($flags = ModernizeMysql::field($result, $offset, 'flags')) === false) {
        return false;
    }
    $names = array(
        1 => 'not_null', 2 => 'primary_key', 4 => 'unique_key', 8 => 'multiple_key', 16 => 'blob', 32 => 'unsigned',
        64 => 'zerofill', 128 => 'binary', 256 => 'enum', 2048 => 'set', 512 => 'auto_increment', 1024 => 'timestamp',
    );
    $held = '';
    foreach ($names as $bit => $name) {
        $held .= $flags & $bit ? " $name" : '';
    }
    return ltrim($held);
}

function mysql_free_result($result) { return ModernizeMysql::result($result) && fclose($result); }
function mysql_fetch_row($result) { return ModernizeMysql::fetch($result, MYSQL_NUM); }
function mysql_fetch_assoc($result) { return ModernizeMysql::fetch($result, MYSQL_ASSOC); }
function mysql_fetch_array($result, $mode = MYSQL_BOTH) { return ModernizeMysql::fetch($result, $mode); }
function mysql_fetch_lengths($result) { return ($result = ModernizeMysql::result($result)) ? $result->lengths() : false; }
function mysql_num_rows($result) { return ($result = ModernizeMysql::result($result)) ? count($result->rows) : false; }
function mysql_num_fields($result) { return ($result = ModernizeMysql::result($result)) ? count($result->names) : false; }
function mysql_field_name($result, $offset) { return ModernizeMysql::field($result, $offset, 'name'); }
function mysql_field_table($result, $offset) { return ModernizeMysql::field($result, $offset, 'table'); }
function mysql_field_len($result, $offset) { return ModernizeMysql::field($result, $offset, 'length'); }

function mysql_error($link = MODERNIZE_ABSENT) { return ModernizeMysql::failure($link, 'error'); }
function mysql_errno($link = MODERNIZE_ABSENT) { return ModernizeMysql::failure($link, 'errno'); }
function mysql_affected_rows($link = MODERNIZE_ABSENT) { return ModernizeMysql::about($link, 'affected'); }
function mysql_insert_id($link = MODERNIZE_ABSENT) { return ModernizeMysql::about($link, 'id'); }
function mysql_thread_id($link = MODERNIZE_ABSENT) { return ModernizeMysql::about($link, 'thread'); }
function mysql_client_encoding($link = MODERNIZE_ABSENT) { return ModernizeMysql::about($link, 'charset'); }
function mysql_get_host_info($link = MODERNIZE_ABSENT) { return ModernizeMysql::about($link, 'host'); }
function mysql_get_server_info($link = MODERNIZE_ABSENT) { return ModernizeMysql::about($link, 'version'); }
function mysql_get_proto_info($link = MODERNIZE_ABSENT) { return ModernizeMysql::link($link) ? 10 : false; }
function mysql_get_client_info() { return ModernizeMysqlLink::CLIENT_VERSION; }
function mysql_ping($link = MODERNIZE_ABSENT) { return ($link = ModernizeMysql::link($link)) && $link->command('ping'); }
function mysql_unbuffered_query($sql, $link = MODERNIZE_ABSENT) { return mysql_query($sql, $link); }
function mysql_list_dbs($link = MODERNIZE_ABSENT) { return mysql_query('SHOW DATABASES', $link); }
function mysql_list_tables($name, $link = MODERNIZE_ABSENT) { return mysql_db_query($name, 'SHOW TABLES', $link); }
function mysql_list_processes($link = MODERNIZE_ABSENT) { return mysql_query('SHOW PROCESSLIST', $link); }

// The names that PHP 3 had.
function mysql($name, $sql, $link = MODERNIZE_ABSENT) { return mysql_db_query($name, $sql, $link); }
function mysql_selectdb($name, $link = MODERNIZE_ABSENT) { return mysql_select_db($name, $link); }
function mysql_listdbs($link = MODERNIZE_ABSENT) { return mysql_list_dbs($link); }
function mysql_listtables($name, $link = MODERNIZE_ABSENT) { return mysql_list_tables($name, $link); }
function mysql_listfields($name, $table, $link = MODERNIZE_ABSENT) { return mysql_list_fields($name, $table, $link); }
function mysql_freeresult($result) { return mysql_free_result($result); }
function mysql_numrows($result) { return mysql_num_rows($result); }
function mysql_numfields($result) { return mysql_num_fields($result); }
function mysql_fieldname($result, $offset) { return mysql_field_name($result, $offset); }
function mysql_fieldtable($result, $offset) { return mysql_field_table($result, $offset); }
function mysql_fieldlen($result, $offset) { return mysql_field_len($result, $offset); }
function mysql_fieldtype($result, $offset) { return mysql_field_type($result, $offset); }
function mysql_fieldflags($result, $offset) { return mysql_field_flags($result, $offset); }
function mysql_db_name($result, $row, $field = 0) { return mysql_result($result, $row, $field); }
function mysql_dbname($result, $row, $field = 0) { return mysql_result($result, $row, $field); }
function mysql_tablename($result, $row, $field = 0) { return mysql_result($result, $row, $field); }
function mysql_table_name($result, $row, $field = 0) { return mysql_result($result, $row, $field); }
