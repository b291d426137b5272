<?php
require 'common.php';
$page = isset($_GET['page']) ? (int) $_GET['page'] : 1;
$adverts = query('SELECT * FROM adverts ORDER BY urgent DESC, id DESC LIMIT 4 OFFSET ' . ($page - 1) * 3);
top('Village board');
echo '<ul>';
foreach (array_slice($adverts, 0, 3) as $advert) {
    echo '<li><a href="/advert.php?id=', $advert['id'], '">', h($advert['title']), '</a></li>';
}
echo '</ul>';
if (count($adverts) > 3) {
    echo '<a href="/?page=', $page + 1, '">Older</a>';
}
