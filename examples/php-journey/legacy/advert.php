<?php
require 'common.php';
list($advert) = query('SELECT * FROM adverts WHERE id = ?', array($_GET['id']));
if (isset($_POST['remove'])) {
    query('DELETE FROM adverts WHERE id = ?', array($advert['id']));
    go('/');
}
top($advert['title']);
echo '<p>', $sections[$advert['section']], '</p><p>', nl2br(h($advert['details'])), '</p>';
echo '<p>', $advert['price'] > 0 ? $advert['price'] . ' pounds' : 'Free', '</p>';
if ($advert['photo'] != '') {
    echo '<p>With a photo of ', $advert['photo'], '</p>';
}
if (isset($_SESSION['member'])) {
    echo '<form method="post"><input type="submit" name="remove" value="Remove"></form>';
}
