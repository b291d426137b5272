<?php

declare(strict_types=1);

require __DIR__ . '/common.php';

if (isset($_GET['out'])) {
    unset($_SESSION['member']);
    go('/');
}
if ($_POST && query('SELECT id FROM members WHERE name = ? AND password = ?', [posted('name'), md5(posted('password'))])) {
    $_SESSION['member'] = posted('name');
    go('/');
}
top('Sign in');
?>
<?php if ($_POST) : ?>
    <p>Wrong name or password.</p>
<?php endif ?>
<form method="post">
    <?= token() ?>
    <label>Name <input name="name"></label>
    <label>Password <input type="password" name="password"></label>
    <input type="submit" value="Enter">
</form>
