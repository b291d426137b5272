<?php
// The pgsql extension of PHP 5.2.

require dirname(__FILE__) . '/libpq.php';
require dirname(__FILE__) . '/pgsql_wrappers.php';

ModernizeBridge::define('PGSQL_', array(
    'CONNECT_FORCE_NEW' => 2, 'ASSOC' => 1, 'NUM' => 2, 'BOTH' => 3, 'CONNECTION_OK' => 0, 'CONNECTION_BAD' => 1,
    'TRANSACTION_IDLE' => 0, 'TRANSACTION_ACTIVE' => 1, 'TRANSACTION_INTRANS' => 2, 'TRANSACTION_INERROR' => 3,
    'TRANSACTION_UNKNOWN' => 4, 'ERRORS_TERSE' => 0, 'ERRORS_DEFAULT' => 1, 'ERRORS_VERBOSE' => 2,
    'SEEK_SET' => 0, 'SEEK_CUR' => 1, 'SEEK_END' => 2, 'STATUS_LONG' => 1, 'STATUS_STRING' => 2,
    'EMPTY_QUERY' => 0, 'COMMAND_OK' => 1, 'TUPLES_OK' => 2, 'COPY_OUT' => 3, 'COPY_IN' => 4, 'BAD_RESPONSE' => 5,
    'NONFATAL_ERROR' => 6, 'FATAL_ERROR' => 7, 'DIAG_SEVERITY' => 83, 'DIAG_SQLSTATE' => 67, 'DIAG_MESSAGE_PRIMARY' => 77,
    'DIAG_MESSAGE_DETAIL' => 68, 'DIAG_MESSAGE_HINT' => 72, 'DIAG_STATEMENT_POSITION' => 80, 'DIAG_INTERNAL_POSITION' => 112,
    'DIAG_INTERNAL_QUERY' => 113, 'DIAG_CONTEXT' => 87, 'DIAG_SOURCE_FILE' => 70, 'DIAG_SOURCE_LINE' => 76,
    'DIAG_SOURCE_FUNCTION' => 82, 'CONV_IGNORE_DEFAULT' => 2, 'CONV_FORCE_NULL' => 4, 'CONV_IGNORE_NOT_NULL' => 8,
    'DML_NO_CONV' => 256, 'DML_EXEC' => 512, 'DML_ASYNC' => 1024, 'DML_STRING' => 2048,
));

ModernizeBridge::leaveOut('pg_', 'convert insert update delete select meta_data trace untrace set_error_verbosity '
    . 'lo_create lo_unlink lo_open lo_close lo_read lo_write lo_read_all lo_import lo_export lo_seek lo_tell '
    . 'locreate lounlink loopen loclose loread lowrite loreadall loimport loexport');

final class ModernizePgsql
{
    public static $default;
    /** The latest link for each description. */
    public static $links = array();

    /** The arguments are a description and its flags, or PHP 3's host, port, [options, [tty,]] database. */
    public static function connect($type, array $arguments)
    {
        $description = (string) $arguments[0];
        if (count($arguments) > 2) {
            $names = array_merge(array_slice(array('host', 'port', 'options', 'tty'), 0, count($arguments) - 1), array('dbname'));
            $description = '';
            foreach ($names as $n => $name) {
                $description .= " $name='" . addslashes($arguments[$n]) . "'";
            }
        }
        $key = "$type $description";
        $isNew = count($arguments) === 2 && $arguments[1] & PGSQL_CONNECT_FORCE_NEW;
        if (!$isNew && isset(self::$links[$key]) && $link = ModernizeBridge::objectOf(self::$links[$key])) {
            $link->holders++;
            return self::$default = self::$links[$key];
        }
        $link = new ModernizePgsqlLink($description);
        $link->resourceType = $type;
        if (!$link->open()) {
            return ModernizeBridge::warn('Unable to connect to PostgreSQL server: ' . rtrim($link->error));
        }
        return self::$default = self::$links[$key] = ModernizeBridge::resourceFor($link);
    }

    public static function link($link)
    {
        if ($link === MODERNIZE_ABSENT && !$link = self::$default) {
            return ModernizeBridge::warn('No PostgreSQL link opened yet');
        }
        return ModernizeBridge::expect($link, 'ModernizePgsqlLink', 'PostgreSQL link');
    }

    /** The link comes first and may be left out. Puts the other arguments, whose number is given, in their place. */
    public static function takeLink(array &$arguments, $count)
    {
        $arguments = array_values(array_filter($arguments, array(__CLASS__, 'isGiven')));
        return self::link(count($arguments) > $count ? array_shift($arguments) : MODERNIZE_ABSENT);
    }

    public static function isGiven($argument)
    {
        return $argument !== MODERNIZE_ABSENT;
    }

    /** The last of the arguments may be a list of values. */
    private static function words(array $arguments)
    {
        $values = is_array(end($arguments)) ? array_pop($arguments) : array();
        $words = array_map('strval', $arguments);
        foreach ($values as $value) {
            $words[] = $value === null ? null : (string) $value;
        }
        return $words;
    }

    public static function run($order, $count, array $arguments)
    {
        if (!($link = self::takeLink($arguments, $count)) || !$result = $link->run($order, self::words($arguments))) {
            return false;
        }
        return ModernizeBridge::resourceFor(new ModernizePgsqlResult($link, $result));
    }

    /** The server is waited for at once, so that a link is never busy. */
    public static function send($order, $link, array $arguments)
    {
        return ($link = self::link($link)) && $link->pending = $link->ask($order, self::words($arguments));
    }

    public static function given($link, $name)
    {
        return ($link = self::link($link)) ? $link->given[$name] : false;
    }

    public static function result($result)
    {
        return ModernizeBridge::expect($result, 'ModernizePgsqlResult', 'PostgreSQL result');
    }

    private static function noSuchRow($row, $resource)
    {
        return ModernizeBridge::warn("Unable to jump to row $row on PostgreSQL result index " . (int) $resource);
    }

    public static function fetch($resource, $position, $mode)
    {
        if (!$result = self::result($resource)) {
            return false;
        }
        if (!($mode & PGSQL_BOTH)) {
            return ModernizeBridge::warn('Invalid result type');
        }
        if ($position !== null) {
            if (!isset($result->rows[$position = (int) $position])) {
                return self::noSuchRow($position, $resource);
            }
            $result->position = $position;
        } elseif (!isset($result->rows[$position = $result->position])) {
            return false;
        } else {
            $result->position++;
        }
        return ModernizeBridge::shaped($result->rows[$position], $result->names, $mode);
    }

    /** A list of the one value, or false. With two arguments, the row is the current one. */
    public static function cell($resource, $row, $field)
    {
        if (!$result = self::result($resource)) {
            return false;
        }
        if ($field === MODERNIZE_ABSENT) {
            $field = $row;
            if (!isset($result->rows[$row = $result->position])) {
                return false;
            }
        } elseif (!isset($result->rows[$row = (int) $row])) {
            return self::noSuchRow($row, $resource);
        }
        $column = $result->column($field);
        return $column < 0 ? ModernizeBridge::warn('Bad column offset specified') : array($result->rows[$row][$column]);
    }

    public static function field($result, $offset, $property)
    {
        if (!$result = self::result($result)) {
            return false;
        }
        return isset($result->fields[(int) $offset]) ? $result->fields[(int) $offset][$property] : ModernizeBridge::warn('Bad field offset specified');
    }

    /** Whether a backslash in a string is plain. Escaping needs no link. */
    public static function hasStandardStrings($link)
    {
        $link = ModernizeBridge::objectOf($link === MODERNIZE_ABSENT ? self::$default : $link);
        // An application may escape before it connects, and the sandbox's server has them on.
        return !$link instanceof ModernizePgsqlLink || $link->settings['standard_conforming_strings'] === 'on';
    }

    public static function copyOptions($delimiter, $null)
    {
        return "DELIMITER E'" . addcslashes($delimiter[0], "\\'") . "' NULL E'$null'";
    }

    public static function unescaped(array $match)
    {
        return $match[1] === '\\' ? '\\' : chr(octdec($match[1]));
    }
}

function pg_connect($description)
{
    $arguments = func_get_args();
    return ModernizePgsql::connect('pgsql link', $arguments);
}

function pg_pconnect($description)
{
    $arguments = func_get_args();
    return ModernizePgsql::connect('pgsql link persistent', $arguments);
}

/** A link stays open for those who still hold it. */
function pg_close($resource = MODERNIZE_ABSENT)
{
    if (!$link = ModernizePgsql::link($resource)) {
        return false;
    }
    $isDefault = $resource === MODERNIZE_ABSENT;
    if ($isDefault) {
        unset(ModernizePgsql::$links[(string) array_search(ModernizePgsql::$default, ModernizePgsql::$links, true)]);
    }
    if ($isDefault || $resource === ModernizePgsql::$default) {
        ModernizePgsql::$default = null;
    }
    if (!$isDefault && $link->resourceType === 'pgsql link' && --$link->holders === 0) {
        $link->close();
        fclose($resource);
    }
    return true;
}

function pg_connection_reset($link)
{
    if ($link = ModernizePgsql::link($link)) {
        $link->close();
    }
    return $link && $link->open();
}

function pg_transaction_status($link)
{
    $codes = array('I' => 0, 'A' => 1, 'T' => 2, 'E' => 3, '' => 4);
    return ($link = ModernizePgsql::link($link)) ? $codes[(string) $link->transaction] : false;
}

function pg_parameter_status($link, $name = MODERNIZE_ABSENT)
{
    $arguments = array($link, $name);
    $link = ModernizePgsql::takeLink($arguments, 1);
    return $link && isset($link->settings[$arguments[0]]) ? $link->settings[$arguments[0]] : false;
}

function pg_version($link = MODERNIZE_ABSENT)
{
    $server = pg_parameter_status($link, 'server_version');
    return $server ? array('client' => current(explode(' ', $server)), 'protocol' => 3, 'server' => $server) : false;
}

function pg_set_client_encoding($link, $name = MODERNIZE_ABSENT)
{
    $arguments = array($link, $name);
    if (!$link = ModernizePgsql::takeLink($arguments, 1)) {
        return false;
    }
    $link->ask('query', array("set client_encoding to '$arguments[0]'"));
    return $link->error === '' ? 0 : -1;
}

function pg_escape_string($link, $text = MODERNIZE_ABSENT)
{
    list($link, $text) = $text === MODERNIZE_ABSENT ? array($text, $link) : array($link, $text);
    if (!ModernizeBridge::isText($text, $link === MODERNIZE_ABSENT ? 1 : 2)) {
        return null;
    }
    $text = str_replace("'", "''", current(explode("\0", (string) $text, 2)));
    return ModernizePgsql::hasStandardStrings($link) ? $text : str_replace('\\', '\\\\', $text);
}

function pg_escape_bytea($link, $bytes = MODERNIZE_ABSENT)
{
    list($link, $bytes) = $bytes === MODERNIZE_ABSENT ? array($bytes, $link) : array($link, $bytes);
    return (ModernizePgsql::hasStandardStrings($link) ? '\x' : '\\\\x') . bin2hex($bytes);
}

function pg_unescape_bytea($text)
{
    if (strncmp($text, '\x', 2) === 0) {
        return pack('H*', (string) substr($text, 2));
    }
    return preg_replace_callback('/\\\\(\\\\|[0-3][0-7]{2})/', array('ModernizePgsql', 'unescaped'), (string) $text);
}

function pg_get_result($link)
{
    if (!($link = ModernizePgsql::link($link)) || !$link->pending) {
        return false;
    }
    return ModernizeBridge::resourceFor(new ModernizePgsqlResult($link, array_shift($link->pending)));
}

function pg_get_notify($link, $mode = PGSQL_ASSOC)
{
    if (!pg_ping($link) || !$first = array_shift(ModernizePgsql::link($link)->notifications)) {
        return false;
    }
    return ModernizeBridge::shaped(array($first['message'], $first['pid']), array('message', 'pid'), $mode);
}

function pg_put_line($link, $line = MODERNIZE_ABSENT)
{
    $arguments = array($link, $line);
    return ($link = ModernizePgsql::takeLink($arguments, 1)) && $link->transaction === 'A' && $link->tell('copy', array((string) $arguments[0])) !== null;
}

function pg_end_copy($link = MODERNIZE_ABSENT)
{
    return ($link = ModernizePgsql::link($link)) && $link->transaction === 'A' && $link->run('endCopy', array());
}

function pg_copy_from($link, $table, $rows, $delimiter = "\t", $null = '\\\\N')
{
    $sql = "COPY $table FROM STDIN " . ModernizePgsql::copyOptions($delimiter, $null);
    if (!($link = ModernizePgsql::link($link)) || !$link->run('query', array($sql), 'Copy command failed')) {
        return false;
    }
    foreach ($rows as $row) {
        $link->tell('copy', array(substr($row, -1) === "\n" ? $row : "$row\n"));
    }
    return (bool) $link->run('endCopy', array(), 'Copy command failed');
}

function pg_copy_to($link, $table, $delimiter = "\t", $null = '\\\\N')
{
    $sql = "COPY $table TO STDOUT " . ModernizePgsql::copyOptions($delimiter, $null);
    return ($link = ModernizePgsql::link($link)) && ($result = $link->run('query', array($sql), 'Copy command failed')) ? $result['lines'] : false;
}

/** Before PHP 5, the third argument was a kind of array. */
function pg_fetch_object($result, $position = null, $class = 'stdClass', $arguments = array())
{
    $row = ModernizePgsql::fetch($result, $position, PGSQL_ASSOC);
    return $row ? ModernizeBridge::objectFrom($row, is_string($class) ? $class : 'stdClass', $arguments) : false;
}

function pg_fetch_all($result)
{
    $rows = array();
    foreach (($result = ModernizePgsql::result($result)) ? $result->rows : array() as $row) {
        $rows[] = ModernizeBridge::shaped($row, $result->names, PGSQL_ASSOC);
    }
    return $rows ? $rows : false;
}

function pg_fetch_all_columns($result, $column = 0)
{
    if (!$result = ModernizePgsql::result($result)) {
        return false;
    }
    $values = array();
    if (!isset($result->names[$column = (int) $column])) {
        return ModernizeBridge::warn("Invalid column number '$column'");
    }
    foreach ($result->rows as $row) {
        $values[] = $row[$column];
    }
    return $values;
}

function pg_result_seek($result, $row)
{
    if (!($result = ModernizePgsql::result($result)) || !isset($result->rows[(int) $row])) {
        return false;
    }
    $result->position = (int) $row;
    return true;
}

/** The servers of PHP 5.2's day counted no rows for a SELECT. */
function pg_affected_rows($result)
{
    if (!$result = ModernizePgsql::result($result)) {
        return false;
    }
    return $result->status === PGSQL_TUPLES_OK && strpos($result->tag, 'SELECT') === 0 ? 0 : (int) strrchr($result->tag, ' ');
}

function pg_result_error_field($result, $code)
{
    if (!$result = ModernizeBridge::objectOf($result)) {
        return false;
    }
    return isset($result->details[chr($code)]) ? $result->details[chr($code)] : null;
}

function pg_field_table($result, $offset, $asOid = false)
{
    if (!$oid = ModernizePgsql::field($result, $offset, 'table')) {
        return false;
    }
    return $asOid ? $oid : ModernizePgsql::result($result)->link->nameOf('pg_class', 'relname', $oid);
}
