<?php

declare(strict_types=1);

const SECTIONS = ['sale' => 'For sale', 'wanted' => 'Wanted'];

session_start();
$_SESSION['token'] ??= bin2hex(random_bytes(16));
if ($_SERVER['REQUEST_METHOD'] === 'POST' && !hash_equals($_SESSION['token'], posted('token'))) {
    http_response_code(403);
    exit('This form has expired.');
}

function h(string $text): string
{
    return htmlspecialchars($text, ENT_QUOTES, 'UTF-8');
}

function posted(string $name): string
{
    return trim($_POST[$name] ?? '');
}

function query(string $sql, array $values = []): array
{
    $statement = (new PDO('sqlite:app.db'))->prepare($sql);
    $statement->execute($values);
    return $statement->fetchAll(PDO::FETCH_ASSOC);
}

function go(string $path): void
{
    header("Location: $path");
    exit;
}

function token(): string
{
    return '<input type="hidden" name="token" value="' . $_SESSION['token'] . '">';
}

function top(string $title): void
{
    $links = isset($_SESSION['member'])
        ? '<a href="/place.php">Place an advert</a> <a href="/login.php?out=1">Sign out</a>'
        : '<a href="/login.php">Sign in</a>';
    echo '<html><head><title>', h($title), '</title></head><body>';
    echo '<div id="menu"><a href="/">Board</a> ', $links, '</div><h1>', h($title), '</h1>';
}
