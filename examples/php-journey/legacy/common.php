<?php
session_start();
$db = new PDO('sqlite:app.db');
$sections = array('sale' => 'For sale', 'wanted' => 'Wanted');

function h($text) {
    return htmlspecialchars($text, ENT_QUOTES, 'UTF-8');
}

function posted($name) {
    $text = isset($_POST[$name]) ? $_POST[$name] : '';
    return trim(get_magic_quotes_gpc() ? stripslashes($text) : $text);
}

function query($sql, $values = array()) {
    global $db;
    $statement = $db->prepare($sql);
    $statement->execute($values);
    return $statement->fetchAll(PDO::FETCH_ASSOC);
}

function go($path) {
    header("Location: $path");
    exit;
}

function top($title) {
    header('Content-Type: text/html; charset=UTF-8');
    echo '<html><head><title>', h($title), '</title></head><body><div id="menu"><a href="/">Board</a> ';
    if (isset($_SESSION['member'])) {
        echo '<a href="/place.php">Place an advert</a> <a href="/login.php?out=1">Sign out</a>';
    } else {
        echo '<a href="/login.php">Sign in</a>';
    }
    echo '</div><h1>', h($title), '</h1>';
}
