<?php
class Shop extends mysqli
{
    public function query($sql)
    {
        return mysqli_query($this, $sql);
    }
}

function objects()
{
    $shop = new Shop('localhost', 'root', 'secret', 'shop');
    $shop->set_charset('utf8');
    $result = $shop->query('SELECT name, price FROM items Item WHERE id = 2');
    $seen = array($shop->connect_error, $result->num_rows, $result->fetch_assoc(), $result->fetch_row(), $result->fetch_field()->table);
    array_push($seen, $shop->multi_query('SELECT 1; SELECT 2'), $shop->store_result()->fetch_row(), $shop->query('DO 1'), $shop->errno);
    array_push($seen, $shop->next_result(), $shop->use_result()->fetch_row(), $shop->more_results(), $shop->query('DO 1; DO 2'));
    mysqli_report(MYSQLI_REPORT_ERROR | MYSQLI_REPORT_STRICT);
    try {
        $shop->query('SELECT lost');
    } catch (mysqli_sql_exception $problem) {
        $seen[] = $problem->getCode();
    }
    return $seen;
}

function statements()
{
    $shop = mysqli_connect('localhost', 'root', 'secret', 'shop');
    $insert = mysqli_prepare($shop, 'INSERT INTO items (name, price) VALUES (?, ?)');
    mysqli_stmt_bind_param($insert, 'sd', $name, $price);
    foreach (array("it's" => 1.25, 'jam' => null) as $name => $price) {
        $insert->execute();
    }
    $seen = array($insert->insert_id, $shop->insert_id, $insert->execute(), $insert->errno);
    $select = $shop->prepare("SELECT id, name, price, 2e0, 1 << 40, TIMESTAMP '2020-01-02 03:04:05', TIME '-30:00:01', DATE '2020-01-02' FROM items WHERE id > ?");
    call_user_func_array(array($select, 'bind_param'), array('i', 2));
    $select->execute();
    $select->store_result();
    $select->bind_result($id, $name, $price, $float, $large, $moment, $time, $date);
    while ($select->fetch()) {
        $seen[] = array($id, $name, $price);
    }
    array_push($seen, $select->num_rows, gettype($float), $large, $moment, $time, $date);
    return $seen;
}

/** The values that come back changed. The sizes lie around those at which the protocol counts differently. */
function round_trips()
{
    mt_srand(1);
    $shop = new mysqli('localhost', 'root', 'secret', 'shop');
    $echo = $shop->prepare('SELECT ?, ?, ?');
    $echo->bind_param('sid', $text, $integer, $float);
    $echo->bind_result($back[0], $back[1], $back[2]);
    $changed = array();
    foreach (array_merge(range(0, 20), range(248, 258), range(65533, 65538)) as $size) {
        for ($text = ''; strlen($text) < min($size, 300); $text .= chr(mt_rand(0, 255)));
        $text = $size ? str_pad('', $size, $text) : '';
        $integer = mt_rand() - mt_rand();
        $float = (float) $integer / mt_rand(1, 9);
        $echo->execute();
        $echo->fetch();
        $row = $shop->query("SELECT '" . $shop->real_escape_string($text) . "'")->fetch_row();
        if ($back !== array($text, $integer, $float) || $row[0] !== $text) {
            $changed[] = $size;
        }
    }
    return $changed;
}
