<?php

declare(strict_types=1);

require __DIR__ . '/../src/Fines.php';

$loan = ['days_late' => (int) $_GET['days'], 'shelf' => '1'];
if ($loan['days_late'] === 0) {
    header('Location: /thanks.html');
    exit;
}
$pence = Library\Fines::charge($loan, 30);
?>
<h1>Dear <?= htmlspecialchars($_GET['name'], ENT_QUOTES, 'ISO-8859-1') ?></h1>
<p class="fine">
    You owe £<?= number_format($pence / 100, 2) ?>.
</p>
<?php if (isset($loan['lost'])): ?>
    <p>We now count the book as lost.</p>
<?php endif ?>
