<?php
require 'common.php';
if (isset($_GET['out'])) {
    $_SESSION = array();
    go('/');
}
if ($_POST && query('SELECT id FROM members WHERE name = ? AND password = ?', array(posted('name'), md5(posted('password'))))) {
    $_SESSION['member'] = posted('name');
    go('/');
}
top('Sign in');
if ($_POST) {
    echo '<p>Wrong name or password.</p>';
}
?>
<form method="post">
<label>Name <input name="name"></label>
<label>Password <input type="password" name="password"></label>
<input type="submit" value="Enter">
</form>
