<?php
// The objects of mysqli.php. Each method and property stands for a function.

class mysqli_sql_exception extends RuntimeException
{
}

abstract class ModernizeMysqliObject
{
    /** The link, result or statement. Null once it is closed. */
    public $modernize;

    public function __get($name)
    {
        if ($function = $this->functionFor($name)) {
            return $function($this);
        }
        trigger_error('Undefined property: ' . get_class($this) . "::\$$name", E_USER_NOTICE);
    }

    public function __isset($name)
    {
        return $this->functionFor($name) && $this->__get($name) !== null;
    }

    private function functionFor($property)
    {
        static $functions = array(
            'mysqli' => array(
                'affected_rows' => 'affected_rows', 'connect_errno' => 'connect_errno', 'connect_error' => 'connect_error',
                'errno' => 'errno', 'error' => 'error', 'field_count' => 'field_count', 'info' => 'info', 'insert_id' => 'insert_id',
                'sqlstate' => 'sqlstate', 'thread_id' => 'thread_id', 'warning_count' => 'warning_count',
                'client_info' => 'get_client_info', 'client_version' => 'get_client_version', 'host_info' => 'get_host_info',
                'protocol_version' => 'get_proto_info', 'server_info' => 'get_server_info', 'server_version' => 'get_server_version',
            ),
            'mysqli_result' => array(
                'current_field' => 'field_tell', 'field_count' => 'num_fields', 'lengths' => 'fetch_lengths', 'num_rows' => 'num_rows',
            ),
            'mysqli_stmt' => array(
                'affected_rows' => 'stmt_affected_rows', 'errno' => 'stmt_errno', 'error' => 'stmt_error',
                'field_count' => 'stmt_field_count', 'insert_id' => 'stmt_insert_id', 'num_rows' => 'stmt_num_rows',
                'param_count' => 'stmt_param_count', 'sqlstate' => 'stmt_sqlstate',
            ),
        );
        foreach ($functions as $class => $own) {
            if ($this instanceof $class && isset($own[$property])) {
                return "mysqli_$own[$property]";
            }
        }
    }
}

class mysqli extends ModernizeMysqliObject
{
    public function __construct($host = MODERNIZE_ABSENT, $user = '', $password = '', $database = '')
    {
        if ($host === MODERNIZE_ABSENT) {
            $this->modernize = new ModernizeMysqlLink();
        } else {
            mysqli_real_connect($this, $host, $user, $password, $database);
        }
    }

    public function init() { $this->modernize = new ModernizeMysqlLink(); return $this; }
    public function connect($host = '', $user = '', $password = '', $database = '') { mysqli_real_connect($this, $host, $user, $password, $database); }
    public function real_connect($host = '', $user = '', $password = '', $database = '', $port = 0, $socket = '', $flags = 0) { return mysqli_real_connect($this, $host, $user, $password, $database, $port, $socket, $flags); }
    public function options($option, $value) { return mysqli_options($this, $option, $value); }
    public function set_opt($option, $value) { return mysqli_options($this, $option, $value); }
    public function ssl_set() { return mysqli_ssl_set($this); }
    public function close() { return mysqli_close($this); }
    public function change_user($user, $password, $database) { return mysqli_change_user($this, $user, $password, $database); }
    public function select_db($name) { return mysqli_select_db($this, $name); }
    public function query($sql) { return mysqli_query($this, $sql); }
    public function real_query($sql) { return mysqli_real_query($this, $sql); }
    public function multi_query($sql) { return mysqli_multi_query($this, $sql); }
    public function store_result() { return mysqli_store_result($this); }
    public function use_result() { return mysqli_store_result($this); }
    public function more_results() { return mysqli_more_results($this); }
    public function next_result() { return mysqli_next_result($this); }
    public function prepare($sql) { return mysqli_prepare($this, $sql); }
    public function stmt_init() { return mysqli_stmt_init($this); }
    public function autocommit($isOn) { return mysqli_autocommit($this, $isOn); }
    public function commit() { return mysqli_commit($this); }
    public function rollback() { return mysqli_rollback($this); }
    public function real_escape_string($text) { return mysqli_real_escape_string($this, $text); }
    public function escape_string($text) { return mysqli_real_escape_string($this, $text); }
    public function set_charset($name) { return mysqli_set_charset($this, $name); }
    public function character_set_name() { return mysqli_character_set_name($this); }
    public function client_encoding() { return mysqli_character_set_name($this); }
    public function get_client_info() { return mysqli_get_client_info(); }
    public function get_server_info() { return mysqli_get_server_info($this); }
    public function ping() { return mysqli_ping($this); }
    public function stat() { return mysqli_stat($this); }
    public function kill() { return mysqli_kill(); }
    public function debug() { return mysqli_debug(); }
    public function dump_debug_info() { return mysqli_dump_debug_info(); }
    public function get_charset() { return mysqli_get_charset(); }
    public function get_warnings() { return mysqli_get_warnings(); }
}

class mysqli_result extends ModernizeMysqliObject
{
    /** For a subclass, which takes the rows of the link's last real_query(). */
    public function __construct($mysqli = null)
    {
        if ($mysqli && $stored = mysqli_store_result($mysqli)) {
            $this->modernize = $stored->modernize;
        }
    }

    public function fetch_row() { return mysqli_fetch_row($this); }
    public function fetch_assoc() { return mysqli_fetch_assoc($this); }
    public function fetch_array($mode = MYSQLI_BOTH) { return mysqli_fetch_array($this, $mode); }
    public function fetch_object($class = 'stdClass', $arguments = array()) { return mysqli_fetch_object($this, $class, $arguments); }
    public function fetch_field() { return mysqli_fetch_field($this); }
    public function fetch_fields() { return mysqli_fetch_fields($this); }
    public function fetch_field_direct($offset) { return mysqli_fetch_field_direct($this, $offset); }
    public function data_seek($row) { return mysqli_data_seek($this, $row); }
    public function field_seek($offset) { return mysqli_field_seek($this, $offset); }
    public function free() { mysqli_free_result($this); }
    public function free_result() { mysqli_free_result($this); }
    public function close() { mysqli_free_result($this); }
}
