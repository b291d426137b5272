<div id="<?= h($key) ?>Message" class="message"><?= h($message) ?></div>
