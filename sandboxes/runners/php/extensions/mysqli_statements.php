<?php
// The prepared statements of mysqli.php.

final class ModernizeMysqlStatement
{
    const MOST_VARIABLES = 100;

    public $link;
    public $number;
    public $parameters = 0;
    public $columns = array();
    public $types = '';
    public $inputs = array();
    public $longData = array();
    public $outputs = array();
    public $rows = array();
    public $position = 0;
    public $isStored = false;
    public $errno = 0;
    public $error = '';
    public $state = '00000';
    public $affected = 0;
    public $id = 0;

    /** PHP 5.2 passes a reference only to a parameter that is declared so. */
    public static function declareBinders()
    {
        $variables = '&$v' . implode(', &$v', range(1, self::MOST_VARIABLES));
        $parameters = str_replace(',', ' = null,', $variables) . ' = null';
        $body = "{ \$count = func_num_args(); return ModernizeMysqlStatement::bind(%s, array($variables), \$count - %d); }";
        eval(
            "function mysqli_stmt_bind_param(\$statement, \$types, $parameters)" . sprintf($body, '$statement, (string) $types', 2)
            . "function mysqli_stmt_bind_result(\$statement, $parameters)" . sprintf($body, '$statement, null', 1)
            . 'abstract class ModernizeMysqliBinders extends ModernizeMysqliObject {'
            . "function bind_param(\$types, $parameters)" . sprintf($body, '$this, (string) $types', 1)
            . "function bind_result($parameters)" . sprintf($body, '$this, null', 0) . '}'
        );
    }

    /** With no types, the variables are for the columns. */
    public static function bind($statement, $types, array $variables, $count)
    {
        if (!$statement = ModernizeMysqli::of($statement, 'mysqli_stmt')) {
            return null;
        }
        if ($count > self::MOST_VARIABLES) {
            return ModernizeBridge::lack("the sandbox's PHP 5.2 does not supply more than " . self::MOST_VARIABLES . ' bound variables');
        }
        if ($types === null) {
            if ($count !== count($statement->columns)) {
                return ModernizeBridge::warn("Number of bind variables doesn't match number of fields in prepared statement");
            }
            $statement->outputs = array_slice($variables, 0, $count);
            return true;
        }
        if (strlen($types) !== $count) {
            return ModernizeBridge::warn("Number of elements in type definition string doesn't match number of bind variables");
        }
        if ($count !== $statement->parameters) {
            return ModernizeBridge::warn("Number of variables doesn't match number of parameters in prepared statement");
        }
        if (($n = strspn($types, 'idsb')) < $count) {
            return ModernizeBridge::warn("Undefined fieldtype $types[$n] (parameter " . ($n + 2) . ')');
        }
        $statement->types = $types;
        $statement->inputs = array_slice($variables, 0, $count);
        return true;
    }

    public function prepare($sql)
    {
        $this->forget();
        if ($answer = $this->link->ask('prepare', array((string) $sql))) {
            $this->number = $answer['statement'];
            $this->parameters = $answer['parameters'];
            $this->columns = $answer['columns'];
            $this->inputs = $this->outputs = $this->rows = array();
        }
        return $this->outcome($answer);
    }

    public function execute()
    {
        if (count($this->inputs) !== $this->parameters) {
            return $this->outcome($this->link->fail(2031, 'No data supplied for parameters in prepared statement'));
        }
        $words = array($this->number, $this->types);
        foreach ($this->inputs as $n => $value) {
            $words[] = isset($this->longData[$n]) ? $this->longData[$n] : self::packed($this->types[$n], $value);
        }
        $answer = $this->link->ask('execute', $words);
        $this->rows = isset($answer['rows']) ? $answer['rows'] : array();
        $this->columns = isset($answer['fields']) ? $answer['fields'] : $this->columns;
        $this->longData = array();
        $this->position = 0;
        $this->isStored = false;
        $this->affected = isset($answer['rows']) ? -1 : $this->link->affected;
        $this->id = $this->link->id;
        return $this->outcome($answer);
    }

    private static function packed($type, $value)
    {
        if ($value === null) {
            return null;
        }
        return $type === 'i' ? pack('l', (int) $value) : ($type === 'd' ? pack('d', (float) $value) : ($type === 's' ? (string) $value : ''));
    }

    public function fetch()
    {
        if (!isset($this->rows[$this->position])) {
            return null;
        }
        $row = $this->rows[$this->position++];
        foreach (array_keys($this->outputs) as $n) {
            $this->outputs[$n] = $row[$n];
        }
        return true;
    }

    public function forget()
    {
        if ($this->number) {
            $this->link->tell('forget', array($this->number));
        }
        $this->number = 0;
    }

    private function outcome($answer)
    {
        $this->errno = $this->link->errno;
        $this->error = $this->link->error;
        $this->state = $this->link->state;
        return ModernizeMysqli::checked((bool) $answer, $this);
    }
}

ModernizeMysqlStatement::declareBinders();

class mysqli_stmt extends ModernizeMysqliBinders
{
    public function __construct($mysqli, $sql = null)
    {
        $this->modernize = new ModernizeMysqlStatement();
        $this->modernize->link = ModernizeMysqli::of($mysqli);
        if ($sql !== null) {
            $this->modernize->prepare($sql);
        }
    }

    public function prepare($sql) { return mysqli_stmt_prepare($this, $sql); }
    public function execute() { return mysqli_stmt_execute($this); }
    public function fetch() { return mysqli_stmt_fetch($this); }
    public function store_result() { return mysqli_stmt_store_result($this); }
    public function free_result() { mysqli_stmt_free_result($this); }
    public function result_metadata() { return mysqli_stmt_result_metadata($this); }
    public function data_seek($row) { mysqli_stmt_data_seek($this, $row); }
    public function num_rows() { return mysqli_stmt_num_rows($this); }
    public function send_long_data($position, $data) { return mysqli_stmt_send_long_data($this, $position, $data); }
    public function reset() { return mysqli_stmt_reset($this); }
    public function close() { return mysqli_stmt_close($this); }
}

function mysqli_prepare($mysqli, $sql)
{
    return ($statement = mysqli_stmt_init($mysqli)) && $statement->modernize->prepare($sql) ? $statement : false;
}

function mysqli_stmt_store_result($statement)
{
    if (($statement = ModernizeMysqli::of($statement, 'mysqli_stmt')) && $statement->columns) {
        $statement->isStored = true;
        $statement->affected = count($statement->rows);
    }
    return (bool) $statement;
}

function mysqli_stmt_result_metadata($statement)
{
    $names = array();
    foreach ($fields = (array) ModernizeMysqli::about($statement, 'columns', 'mysqli_stmt') as $field) {
        $names[] = $field['name'];
    }
    return $names ? ModernizeMysqli::resultOf(array('fields' => $fields, 'names' => $names, 'rows' => array())) : false;
}

function mysqli_stmt_send_long_data($statement, $position, $data)
{
    if (!($statement = ModernizeMysqli::of($statement, 'mysqli_stmt')) || !isset($statement->types[$position])) {
        return false;
    }
    $statement->longData[$position] = (isset($statement->longData[$position]) ? $statement->longData[$position] : '') . $data;
    return strpos('sb', $statement->types[$position]) !== false;
}

function mysqli_stmt_reset($statement)
{
    if ($statement = ModernizeMysqli::of($statement, 'mysqli_stmt')) {
        $statement->rows = $statement->longData = array();
    }
    return (bool) $statement;
}

function mysqli_stmt_data_seek($statement, $row)
{
    if ($statement = ModernizeMysqli::of($statement, 'mysqli_stmt')) {
        $statement->position = (int) $row;
    }
}

function mysqli_stmt_close($statement)
{
    if ($inner = ModernizeMysqli::of($statement, 'mysqli_stmt')) {
        $inner->forget();
        $statement->modernize = null;
    }
    return (bool) $inner;
}

function mysqli_stmt_init($mysqli) { return ModernizeMysqli::of($mysqli) ? new mysqli_stmt($mysqli) : null; }
function mysqli_stmt_prepare($statement, $sql) { return ($statement = ModernizeMysqli::of($statement, 'mysqli_stmt')) ? $statement->prepare($sql) : null; }
function mysqli_stmt_execute($statement) { return ($statement = ModernizeMysqli::of($statement, 'mysqli_stmt')) ? $statement->execute() : null; }
function mysqli_stmt_fetch($statement) { return ($statement = ModernizeMysqli::of($statement, 'mysqli_stmt')) ? $statement->fetch() : null; }
function mysqli_stmt_free_result($statement) { mysqli_stmt_reset($statement); }
function mysqli_stmt_num_rows($statement) { return ModernizeMysqli::about($statement, 'isStored', 'mysqli_stmt') ? count($statement->modernize->rows) : 0; }
function mysqli_stmt_field_count($statement) { return count(ModernizeMysqli::about($statement, 'columns', 'mysqli_stmt')); }
function mysqli_stmt_param_count($statement) { return ModernizeMysqli::about($statement, 'parameters', 'mysqli_stmt'); }
function mysqli_stmt_affected_rows($statement) { return ModernizeMysqli::about($statement, 'affected', 'mysqli_stmt'); }
function mysqli_stmt_insert_id($statement) { return ModernizeMysqli::about($statement, 'id', 'mysqli_stmt'); }
function mysqli_stmt_errno($statement) { return ModernizeMysqli::about($statement, 'errno', 'mysqli_stmt'); }
function mysqli_stmt_error($statement) { return ModernizeMysqli::about($statement, 'error', 'mysqli_stmt'); }
function mysqli_stmt_sqlstate($statement) { return ModernizeMysqli::about($statement, 'state', 'mysqli_stmt'); }
function mysqli_execute($statement) { return mysqli_stmt_execute($statement); }
function mysqli_fetch($statement) { return mysqli_stmt_fetch($statement); }
