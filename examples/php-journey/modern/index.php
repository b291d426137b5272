<?php

declare(strict_types=1);

require __DIR__ . '/common.php';

const PER_PAGE = 3;

$page = (int) ($_GET['page'] ?? 1);
$adverts = query('SELECT * FROM adverts ORDER BY urgent DESC, id DESC LIMIT ? OFFSET ?', [PER_PAGE + 1, ($page - 1) * PER_PAGE]);
top('Village board');
?>
<ul>
<?php foreach (array_slice($adverts, 0, PER_PAGE) as $advert) : ?>
    <li><a href="/advert.php?id=<?= $advert['id'] ?>"><?= h($advert['title']) ?></a></li>
<?php endforeach ?>
</ul>
<?php if (count($adverts) > PER_PAGE) : ?>
    <a href="/?page=<?= $page + 1 ?>">Older</a>
<?php endif ?>
