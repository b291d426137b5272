<?php $this->setLayout('error'); ?>
<h2><?= h($message) ?></h2>
