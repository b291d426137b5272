<?php

declare(strict_types=1);

require __DIR__ . '/common.php';

function problem(): string
{
    if (posted('title') === '' || strlen(posted('title')) > 30) {
        return 'Give a title of up to 30 letters.';
    }
    return ctype_digit(posted('price')) && (float) posted('price') <= 500 ? '' : 'Give a price of up to 500 pounds.';
}

if ($_POST && !problem()) {
    $upload = $_FILES['photo'] ?? null;
    $photo = $upload && $upload['error'] === UPLOAD_ERR_OK ? "{$upload['size']} bytes" : '';
    $values = [posted('title'), posted('details'), posted('section'), (int) posted('price'), (int) isset($_POST['urgent']), $photo];
    query('INSERT INTO adverts VALUES (NULL, ?, ?, ?, ?, ?, ?)', $values);
    go('/');
}
top('Place an advert');
?>
<p><?= $_POST ? problem() : '' ?></p>
<form method="post" enctype="multipart/form-data">
    <?= token() ?>
    <label>Title <input name="title" value="<?= h(posted('title')) ?>"></label>
    <label>Details <textarea name="details"><?= h(posted('details')) ?></textarea></label>
    <label>Section <select name="section"><option value="sale">For sale<option value="wanted">Wanted</select></label>
    <label>Price <input name="price" value="0"></label>
    <label><input type="checkbox" name="urgent"> Urgent</label>
    <label>Photo <input type="file" name="photo"></label>
    <input type="submit" value="Place it">
</form>
