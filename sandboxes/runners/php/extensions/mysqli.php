<?php
// The mysqli extension of PHP 5.2: its links and results. Methods call the functions, never the other way round,
// since a subclass's method may call the function that it stands for.

require_once dirname(__FILE__) . '/libmysql.php';
require dirname(__FILE__) . '/mysqli_classes.php';
require dirname(__FILE__) . '/mysqli_statements.php';

ModernizeBridge::define('MYSQLI_', array(
    'ASSOC' => 1, 'NUM' => 2, 'BOTH' => 3, 'STORE_RESULT' => 0, 'USE_RESULT' => 1, 'NO_DATA' => 100, 'DATA_TRUNCATED' => 101,
    'OPT_CONNECT_TIMEOUT' => 0, 'INIT_COMMAND' => 3, 'READ_DEFAULT_FILE' => 4, 'READ_DEFAULT_GROUP' => 5,
    'SET_CHARSET_NAME' => 7, 'OPT_LOCAL_INFILE' => 8, 'CLIENT_FOUND_ROWS' => 2, 'CLIENT_NO_SCHEMA' => 16, 'CLIENT_COMPRESS' => 32,
    'CLIENT_IGNORE_SPACE' => 256, 'CLIENT_INTERACTIVE' => 1024, 'CLIENT_SSL' => 2048,
    'REPORT_OFF' => 0, 'REPORT_ERROR' => 1, 'REPORT_STRICT' => 2, 'REPORT_INDEX' => 4, 'REPORT_ALL' => 255,
    'NOT_NULL_FLAG' => 1, 'PRI_KEY_FLAG' => 2, 'UNIQUE_KEY_FLAG' => 4, 'MULTIPLE_KEY_FLAG' => 8, 'BLOB_FLAG' => 16,
    'UNSIGNED_FLAG' => 32, 'ZEROFILL_FLAG' => 64, 'AUTO_INCREMENT_FLAG' => 512, 'TIMESTAMP_FLAG' => 1024, 'SET_FLAG' => 2048,
    'PART_KEY_FLAG' => 16384, 'NUM_FLAG' => 32768, 'GROUP_FLAG' => 32768,
));
ModernizeBridge::define('MYSQLI_TYPE_', array_flip(array(
    'DECIMAL', 'TINY', 'SHORT', 'LONG', 'FLOAT', 'DOUBLE', 'NULL', 'TIMESTAMP', 'LONGLONG', 'INT24', 'DATE', 'TIME', 'DATETIME',
    'YEAR', 'NEWDATE', 16 => 'BIT', 246 => 'NEWDECIMAL', 'ENUM', 'SET', 'TINY_BLOB', 'MEDIUM_BLOB', 'LONG_BLOB', 'BLOB',
    'VAR_STRING', 'STRING', 'GEOMETRY',
)) + array('CHAR' => 1, 'INTERVAL' => 247));

ModernizeBridge::leaveOut('mysqli_', 'debug dump_debug_info get_charset get_warnings kill set_local_infile_default '
    . 'set_local_infile_handler stmt_attr_get stmt_attr_set stmt_get_warnings');

final class ModernizeMysqli
{
    const MULTI_RESULTS = 131072;

    public static $report = 0;
    public static $connectErrno = 0;
    public static $connectError = null;

    /** What an object of the extension stands for, or else null and a warning. */
    public static function of($object, $class = 'mysqli')
    {
        if (!$object instanceof $class) {
            ModernizeBridge::wrongType($object, 1, $class);
            return null;
        }
        if (!$object->modernize) {
            ModernizeBridge::warn("Couldn't fetch " . get_class($object));
        }
        return $object->modernize;
    }

    public static function about($object, $property, $class = 'mysqli')
    {
        return ($inner = self::of($object, $class)) ? $inner->$property : null;
    }

    /** Passes an outcome on, once a failure is reported as mysqli_report() has asked. */
    public static function checked($outcome, $source, $isAlwaysReported = false)
    {
        if ($outcome === false && $source->errno && ($isAlwaysReported || self::$report & MYSQLI_REPORT_ERROR)) {
            if (self::$report & MYSQLI_REPORT_STRICT) {
                throw new mysqli_sql_exception($source->error, $source->errno);
            }
            ModernizeBridge::warn("($source->state/$source->errno): $source->error");
        }
        return $outcome;
    }

    public static function command($mysqli, $order, array $words = array())
    {
        return ($link = self::of($mysqli)) ? self::checked($link->command($order, $words), $link) : null;
    }

    public static function query($mysqli, $sql, $allowsSeveral)
    {
        if (!$link = self::of($mysqli)) {
            return null;
        }
        if ($link->allowsSeveral !== $allowsSeveral && $link->command('allowSeveral', array($allowsSeveral ? '1' : ''))) {
            $link->allowsSeveral = $allowsSeveral;
        }
        return self::hold($link, $link->ask('query', array((string) $sql)));
    }

    /** Keeps an answer for mysqli_store_result(). */
    public static function hold($link, $answer)
    {
        $link->held = isset($answer['rows']) ? $answer : null;
        $link->columns = $link->held ? count($answer['names']) : 0;
        return self::checked((bool) $answer, $link);
    }

    public static function resultOf(array $answer)
    {
        $result = new mysqli_result();
        $result->modernize = new ModernizeMysqlResult($answer);
        return $result;
    }

    public static function fetch($result, $mode)
    {
        return ($result = self::of($result, 'mysqli_result')) ? $result->fetch($mode) : null;
    }

    public static function field($result, $n)
    {
        $field = $result->fields[$n];
        $field['flags'] |= ModernizeMysqlResult::isNumeric($field['type']) && $field['type'] !== MYSQLI_TYPE_TIMESTAMP ? MYSQLI_NUM_FLAG : 0;
        return (object) (array_slice($field, 0, 4) + array('def' => '', 'max_length' => $result->longest($n)) + $field);
    }

    public static function versionNumber($version)
    {
        return (int) vsprintf('%d%02d%02d', sscanf($version, '%d.%d.%d'));
    }
}

function mysqli_init()
{
    return new mysqli();
}

function mysqli_connect($host = '', $user = '', $password = '', $database = '', $port = 0, $socket = '')
{
    $mysqli = new mysqli();
    return mysqli_real_connect($mysqli, $host, $user, $password, $database) ? $mysqli : false;
}

function mysqli_real_connect($mysqli, $host = '', $user = '', $password = '', $database = '', $port = 0, $socket = '', $flags = 0)
{
    $options = $mysqli->modernize ? $mysqli->modernize->options : array();
    $link = new ModernizeMysqlLink();
    $isOpen = $link->open((string) $host, $flags | ModernizeMysqli::MULTI_RESULTS)
        && ((string) $database === '' || $link->command('select', array((string) $database)));
    foreach ($options as $option) {
        if ($option[0] === MYSQLI_INIT_COMMAND) {
            $isOpen = $isOpen && $link->command('query', array($option[1]));
        } elseif ($option[0] === MYSQLI_SET_CHARSET_NAME) {
            $isOpen = $isOpen && $link->setCharset($option[1]);
        }
    }
    $link->affected = 0;
    $mysqli->modernize = $isOpen ? $link : null;
    ModernizeMysqli::$connectErrno = $link->errno;
    ModernizeMysqli::$connectError = $isOpen ? null : $link->error;
    return ModernizeMysqli::checked($isOpen, $link, true);
}

function mysqli_options($mysqli, $option, $value)
{
    return ($link = ModernizeMysqli::of($mysqli)) && $link->options[] = array((int) $option, (string) $value);
}

function mysqli_close($mysqli)
{
    if (!$link = ModernizeMysqli::of($mysqli)) {
        return null;
    }
    $link->close();
    $mysqli->modernize = null;
    return true;
}

function mysqli_change_user($mysqli, $user, $password, $database)
{
    return ModernizeMysqli::command($mysqli, 'reset') && ((string) $database === '' || mysqli_select_db($mysqli, $database));
}

function mysqli_query($mysqli, $sql, $mode = MYSQLI_STORE_RESULT)
{
    $isDone = ModernizeMysqli::query($mysqli, $sql, false);
    return $isDone && $mysqli->modernize->held ? mysqli_store_result($mysqli) : $isDone;
}

function mysqli_store_result($mysqli)
{
    if (!($link = ModernizeMysqli::of($mysqli)) || !$answer = $link->held) {
        return false;
    }
    $link->held = null;
    return ModernizeMysqli::resultOf($answer);
}

function mysqli_next_result($mysqli)
{
    return ($link = ModernizeMysqli::of($mysqli)) && $link->pending && ModernizeMysqli::hold($link, $link->next());
}

function mysqli_real_escape_string($mysqli, $text)
{
    return ($link = ModernizeMysqli::of($mysqli)) && ModernizeBridge::isText($text, 2) ? $link->escape((string) $text) : null;
}

function mysqli_report($flags)
{
    ModernizeMysqli::$report = (int) $flags;
    return true;
}

function mysqli_free_result($result)
{
    if (ModernizeMysqli::of($result, 'mysqli_result')) {
        $result->modernize = null;
    }
}

function mysqli_data_seek($result, $row)
{
    if (!($result = ModernizeMysqli::of($result, 'mysqli_result')) || !isset($result->rows[(int) $row])) {
        return false;
    }
    $result->position = (int) $row;
    return true;
}

function mysqli_field_seek($result, $offset)
{
    if (!$result = ModernizeMysqli::of($result, 'mysqli_result')) {
        return null;
    }
    if (!isset($result->fields[(int) $offset])) {
        return ModernizeBridge::warn('Invalid field offset');
    }
    $result->fieldPosition = (int) $offset;
    return true;
}

function mysqli_fetch_field($result)
{
    $result = ModernizeMysqli::of($result, 'mysqli_result');
    return $result && isset($result->fields[$result->fieldPosition]) ? ModernizeMysqli::field($result, $result->fieldPosition++) : false;
}

function mysqli_fetch_field_direct($result, $offset)
{
    if (!$result = ModernizeMysqli::of($result, 'mysqli_result')) {
        return null;
    }
    return isset($result->fields[(int) $offset]) ? ModernizeMysqli::field($result, (int) $offset) : ModernizeBridge::warn('Field offset is invalid for resultset');
}

function mysqli_fetch_fields($result)
{
    $fields = null;
    foreach (($result = ModernizeMysqli::of($result, 'mysqli_result')) ? $result->names : array() as $n => $name) {
        $fields[] = ModernizeMysqli::field($result, $n);
    }
    return $fields;
}

function mysqli_fetch_object($result, $class = 'stdClass', $arguments = array())
{
    return ($row = ModernizeMysqli::fetch($result, MYSQLI_ASSOC)) ? ModernizeBridge::objectFrom($row, $class, $arguments) : null;
}

function mysqli_fetch_row($result) { return ModernizeMysqli::fetch($result, MYSQLI_NUM); }
function mysqli_fetch_assoc($result) { return ModernizeMysqli::fetch($result, MYSQLI_ASSOC); }
function mysqli_fetch_array($result, $mode = MYSQLI_BOTH) { return ModernizeMysqli::fetch($result, $mode); }
function mysqli_fetch_lengths($result) { return ($result = ModernizeMysqli::of($result, 'mysqli_result')) ? $result->lengths() : null; }
function mysqli_num_rows($result) { return ($result = ModernizeMysqli::of($result, 'mysqli_result')) ? count($result->rows) : null; }
function mysqli_num_fields($result) { return ($result = ModernizeMysqli::of($result, 'mysqli_result')) ? count($result->names) : null; }
function mysqli_field_tell($result) { return ModernizeMysqli::about($result, 'fieldPosition', 'mysqli_result'); }

function mysqli_real_query($mysqli, $sql) { return ModernizeMysqli::query($mysqli, $sql, false); }
function mysqli_multi_query($mysqli, $sql) { return ModernizeMysqli::query($mysqli, $sql, true); }
function mysqli_use_result($mysqli) { return mysqli_store_result($mysqli); }
function mysqli_more_results($mysqli) { return (bool) ModernizeMysqli::about($mysqli, 'pending'); }
function mysqli_select_db($mysqli, $name) { return ModernizeMysqli::command($mysqli, 'select', array((string) $name)); }
function mysqli_ping($mysqli) { return ModernizeMysqli::command($mysqli, 'ping'); }
function mysqli_autocommit($mysqli, $isOn) { return mysqli_real_query($mysqli, 'SET autocommit = ' . (int) (bool) $isOn); }
function mysqli_commit($mysqli) { return mysqli_real_query($mysqli, 'COMMIT'); }
function mysqli_rollback($mysqli) { return mysqli_real_query($mysqli, 'ROLLBACK'); }
function mysqli_set_charset($mysqli, $name) { return ($link = ModernizeMysqli::of($mysqli)) ? $link->setCharset($name) : null; }
function mysqli_stat($mysqli) { return ModernizeMysqli::command($mysqli, 'statistics') ? mysqli_info($mysqli) : false; }
/** The connection never leaves the sandbox. */
function mysqli_ssl_set($mysqli) { return true; }
function mysqli_thread_safe() { return false; }
function mysqli_set_opt($mysqli, $option, $value) { return mysqli_options($mysqli, $option, $value); }
function mysqli_escape_string($mysqli, $text) { return mysqli_real_escape_string($mysqli, $text); }

function mysqli_connect_errno() { return ModernizeMysqli::$connectErrno; }
function mysqli_connect_error() { return ModernizeMysqli::$connectError; }
function mysqli_errno($mysqli) { return ModernizeMysqli::about($mysqli, 'errno'); }
function mysqli_error($mysqli) { return ModernizeMysqli::about($mysqli, 'error'); }
function mysqli_sqlstate($mysqli) { return ModernizeMysqli::about($mysqli, 'state'); }
function mysqli_affected_rows($mysqli) { return ModernizeMysqli::about($mysqli, 'affected'); }
function mysqli_insert_id($mysqli) { return ModernizeMysqli::about($mysqli, 'id'); }
function mysqli_field_count($mysqli) { return ModernizeMysqli::about($mysqli, 'columns'); }
function mysqli_warning_count($mysqli) { return ModernizeMysqli::about($mysqli, 'warnings'); }
function mysqli_thread_id($mysqli) { return ModernizeMysqli::about($mysqli, 'thread'); }
function mysqli_info($mysqli) { return ($info = ModernizeMysqli::about($mysqli, 'info')) ? $info : null; }
function mysqli_character_set_name($mysqli) { return ModernizeMysqli::about($mysqli, 'charset'); }
function mysqli_client_encoding($mysqli) { return mysqli_character_set_name($mysqli); }
function mysqli_get_host_info($mysqli) { return ModernizeMysqli::about($mysqli, 'host'); }
function mysqli_get_proto_info($mysqli) { return 10; }
function mysqli_get_server_info($mysqli) { return ModernizeMysqli::about($mysqli, 'version'); }
function mysqli_get_server_version($mysqli) { return ($version = mysqli_get_server_info($mysqli)) ? ModernizeMysqli::versionNumber($version) : null; }
function mysqli_get_client_info() { return ModernizeMysqlLink::CLIENT_VERSION; }
function mysqli_get_client_version() { return ModernizeMysqli::versionNumber(ModernizeMysqlLink::CLIENT_VERSION); }
