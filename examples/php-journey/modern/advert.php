<?php

declare(strict_types=1);

require __DIR__ . '/common.php';

[$advert] = query('SELECT * FROM adverts WHERE id = ?', [$_GET['id']]);
if ($_POST) {
    query('DELETE FROM adverts WHERE id = ?', [$advert['id']]);
    go('/');
}
top($advert['title']);
?>
<p><?= SECTIONS[$advert['section']] ?></p>
<p><?= nl2br(h($advert['details'])) ?></p>
<p><?= $advert['price'] > 0 ? "{$advert['price']} pounds" : 'Free' ?></p>
<?php if ($advert['photo'] !== '') : ?>
    <p>With a photo of <?= $advert['photo'] ?></p>
<?php endif ?>
<?php if (isset($_SESSION['member'])) : ?>
    <form method="post"><?= token() ?><input type="submit" value="Remove"></form>
<?php endif ?>
