<?php
// Connections and results as libpq keeps them, for pgsql.php. Runs on PHP 5.2.

final class ModernizePgsqlLink
{
    const LOST = "server closed the connection unexpectedly\n";

    public $resourceType = 'pgsql link';
    /** How many times pg_connect() has given it out. */
    public $holders = 1;
    /** What the application asked for. */
    public $given = array('host' => '', 'port' => '5432', 'user' => 'app', 'dbname' => '', 'options' => '', 'tty' => '');
    public $settings = array();
    public $process = 0;
    /** The letter of ReadyForQuery, or null once the connection is lost. */
    public $transaction = null;
    public $error = '';
    public $notice = false;
    public $notifications = array();
    /** The results of pg_send_query() and its like. */
    public $pending = array();
    private $number;

    public function __construct($description)
    {
        preg_match_all("/(\w+)\s*=\s*(?:'((?:[^'\\\\]|\\\\.)*)'|((?:[^\s\\\\]|\\\\.)*))/s", $description, $pairs, PREG_SET_ORDER);
        foreach ($pairs as $pair) {
            $this->given[$pair[1]] = preg_replace('/\\\\(.)/s', '$1', end($pair));
        }
    }

    /** Whatever the application asked for, it gets the sandbox's database. */
    public function open()
    {
        if (!$this->number = ModernizeBridge::connect('postgresql')) {
            $this->error = 'The sandbox has no postgresql server';
            return false;
        }
        $encoding = isset($this->given['client_encoding']) ? ' -c client_encoding=' . $this->given['client_encoding'] : '';
        $this->ask('open', array($this->given['user'], $this->given['dbname'], $this->given['options'] . $encoding));
        if (!$this->transaction) {
            $this->close();
            ModernizeBridge::lack("the sandbox's server refused the connection (" . rtrim($this->error) . ')');
        }
        return (bool) $this->transaction;
    }

    /** A result for each statement. */
    public function ask($order, array $words)
    {
        if (!$reply = $this->tell($order, $words)) {
            $this->transaction = null;
            $this->error = self::LOST;
            return array(array('status' => PGSQL_FATAL_ERROR, 'error' => self::LOST));
        }
        $this->settings = $reply['settings'];
        $this->process = $reply['process'];
        $this->transaction = $reply['transaction'];
        $this->notifications = array_merge($this->notifications, $reply['notifications']);
        $this->notice = $reply['notices'] ? rtrim(end($reply['notices']), ".\n") : $this->notice;
        $last = end($reply['results']);
        $this->error = isset($last['error']) ? $last['error'] : '';
        return $reply['results'];
    }

    /** Leaves the error as it is. */
    public function tell($order, array $words)
    {
        return ModernizeBridge::ask(array_merge(array($order, $this->number), $words));
    }

    /** The last statement's result, or else false and a warning. */
    public function run($order, array $words, $failure = 'Query failed')
    {
        if ($this->pending) {
            ModernizeBridge::warn('Found results on this connection. Use pg_get_result() to get these results first', E_NOTICE);
            $this->pending = array();
        }
        $results = $this->ask($order, $words);
        $last = end($results);
        if ($last['status'] === PGSQL_EMPTY_QUERY || $last['status'] === PGSQL_FATAL_ERROR) {
            return ModernizeBridge::warn("$failure: " . rtrim($this->error, ".\n"));
        }
        return $last;
    }

    /** The name that a catalog has for an oid. */
    public function nameOf($catalog, $column, $oid)
    {
        static $known = array();
        if (!isset($known[$catalog][$oid])) {
            $reply = $this->tell('query', array("SELECT $column FROM pg_catalog.$catalog WHERE oid = $oid"));
            $known[$catalog][$oid] = isset($reply['results'][0]['rows'][0]) ? $reply['results'][0]['rows'][0][0] : null;
        }
        return $known[$catalog][$oid];
    }

    public function close()
    {
        $this->tell('close', array());
    }

    public function __destruct()
    {
        $this->tell('drop', array());
    }
}

final class ModernizePgsqlResult
{
    public $resourceType = 'pgsql result';
    public $link;
    public $status;
    public $tag = '';
    public $error = '';
    public $details = array();
    public $fields = array();
    public $names = array();
    public $rows = array();
    public $position = 0;

    public function __construct($link, array $result)
    {
        $this->link = $link;
        foreach ($result as $name => $value) {
            $this->$name = $value;
        }
    }

    /** As PQfnumber(): a name is in lower case unless it is quoted. -1 if there is none. */
    public function column($field)
    {
        if (!is_string($field)) {
            return isset($this->names[(int) $field]) ? (int) $field : -1;
        }
        $name = preg_match('/^"(.*)"$/sD', $field, $quoted) ? str_replace('""', '"', $quoted[1]) : strtolower($field);
        $column = array_search($name, $this->names, true);
        return $column === false ? -1 : $column;
    }

    public function typeName($oid)
    {
        static $common = array(
            16 => 'bool', 'bytea', 'char', 'name', 'int8', 'int2', 23 => 'int4', 25 => 'text', 'oid', 700 => 'float4', 'float8',
            1042 => 'bpchar', 'varchar', 1082 => 'date', 'time', 1114 => 'timestamp', 1184 => 'timestamptz', 1700 => 'numeric',
        );
        return isset($common[$oid]) ? $common[$oid] : (string) $this->link->nameOf('pg_type', 'typname', $oid);
    }
}
