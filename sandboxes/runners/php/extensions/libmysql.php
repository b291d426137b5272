<?php
// Connections and results as libmysql keeps them, for mysql.php and mysqli.php. Runs on PHP 5.2.

final class ModernizeMysqlLink
{
    const CLIENT_VERSION = '5.0.96';
    const NO_BACKSLASH_ESCAPES = 512;

    public $resourceType = 'mysql link';
    /** How many times mysql_connect() has given it out. */
    public $holders = 1;
    public $host;
    public $version;
    public $thread;
    public $charset = 'latin1';
    public $errno = 0;
    public $error = '';
    public $state = '00000';
    public $affected = 0;
    public $id = 0;
    public $info = '';
    public $warnings = 0;
    public $status = 0;
    /** The answers to the later statements of a query. */
    public $pending = array();
    // Only mysqli has these.
    public $options = array();
    public $allowsSeveral = false;
    public $held;
    public $columns = 0;
    private $number;

    /** Whatever the application asked for, it gets the sandbox's server. */
    public function open($host, $flags)
    {
        $this->host = preg_match('/^(localhost)?(:|$)/', $host) ? 'Localhost via UNIX socket' : current(explode(':', $host)) . ' via TCP/IP';
        if (!$this->number = ModernizeBridge::connect('mysql')) {
            return $this->fail(2002, 'The sandbox has no mysql server');
        }
        if (!$answer = $this->ask('open', array((int) $flags))) {
            $this->close();
            return ModernizeBridge::lack("the sandbox's server refused the connection ($this->error)");
        }
        $this->version = $answer['version'];
        $this->thread = $answer['thread'];
        return true;
    }

    /** The first answer, or false. */
    public function ask($order, array $words = array())
    {
        if ($this->pending) {
            return $this->fail(2014, "Commands out of sync; you can't run this command now");
        }
        $this->pending = $this->tell($order, $words);
        return $this->pending ? $this->next() : $this->fail(2006, 'MySQL server has gone away');
    }

    /** Leaves the error and the counts as they are. */
    public function tell($order, array $words)
    {
        return ModernizeBridge::ask(array_merge(array($order, $this->number), $words));
    }

    public function next()
    {
        $answer = array_shift($this->pending);
        if (isset($answer['errno'])) {
            return $this->fail($answer['errno'], $answer['error'], $answer['state']);
        }
        $this->fail(0, '', '00000');
        foreach (array('affected', 'id', 'info', 'warnings', 'status') as $name) {
            if (isset($answer[$name])) {
                $this->$name = $answer[$name];
            }
        }
        if (isset($answer['rows'])) {
            $this->affected = count($answer['rows']);
        }
        return $answer;
    }

    public function fail($errno, $error, $state = 'HY000')
    {
        $this->errno = $errno;
        $this->error = $error;
        $this->state = $state;
        $this->affected = -1;
        $this->info = '';
        return false;
    }

    /** For an order whose answer libmysql does not read, so that the last insert's id stays. */
    public function command($order, array $words = array())
    {
        $id = $this->id;
        $isDone = (bool) $this->ask($order, $words);
        $this->id = $id;
        $this->affected = -1;
        return $isDone;
    }

    public function setCharset($name)
    {
        if (!preg_match('/^\w+$/D', $name) || !$this->ask('query', array("SET NAMES $name"))) {
            return $this->fail(2019, "Can't initialize character set $name (path: /usr/share/mysql/charsets/)");
        }
        $this->charset = strtolower($name);
        return true;
    }

    public function escape($text)
    {
        if ($this->status & self::NO_BACKSLASH_ESCAPES) {
            return str_replace("'", "''", $text);
        }
        if (!in_array($this->charset, array('sjis', 'cp932', 'gbk', 'big5'), true)) {
            return self::withBackslashes($text);
        }
        // In these, a backslash can be the second byte of a character.
        $first = $this->charset === 'gbk' || $this->charset === 'big5' ? '\x81-\xfe' : '\x81-\x9f\xe0-\xfc';
        $pieces = preg_split("/([$first][\\x40-\\x7e\\x80-\\xfe])/", $text, -1, PREG_SPLIT_DELIM_CAPTURE);
        for ($n = 0; $n < count($pieces); $n += 2) {
            $pieces[$n] = preg_replace("/[$first]/", '\\\\$0', self::withBackslashes($pieces[$n]));
        }
        return implode('', $pieces);
    }

    public static function withBackslashes($text)
    {
        $special = array('\\', "'", '"', "\0", "\n", "\r", "\x1a");
        return str_replace($special, array('\\\\', "\\'", '\"', '\0', '\n', '\r', '\Z'), (string) $text);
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

final class ModernizeMysqlResult
{
    public $resourceType = 'mysql result';
    public $fields;
    public $names;
    public $rows;
    public $position = 0;
    public $fieldPosition = 0;
    public $last = null;

    public function __construct(array $answer)
    {
        $this->fields = $answer['fields'];
        $this->names = $answer['names'];
        $this->rows = $answer['rows'];
    }

    /** Null after the last row. */
    public function fetch($mode)
    {
        if (!isset($this->rows[$this->position])) {
            return $this->last = null;
        }
        return ModernizeBridge::shaped($this->last = $this->rows[$this->position++], $this->names, $mode);
    }

    public function lengths()
    {
        return $this->last ? array_map('strlen', $this->last) : false;
    }

    public function longest($column)
    {
        $longest = 0;
        foreach ($this->rows as $row) {
            if (isset($row[$column][$longest])) {
                $longest = strlen($row[$column]);
            }
        }
        return $longest;
    }

    public static function isNumeric($type)
    {
        return $type <= 9 || $type === 13 || $type === 246;
    }
}
