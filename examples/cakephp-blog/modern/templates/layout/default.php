<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "http://www.w3.org/TR/xhtml1/DTD/xhtml1-transitional.dtd">
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
    <?= $this->Html->charset() ?>
    <title>Plot 14: <?= h($title) ?></title>
    <?= $this->Html->css('blog') ?>
    <?= $this->Html->script('blog') ?>
</head>
<body>
    <h1><?= $this->Html->link('Plot 14', '/') ?></h1>
    <ul id="menu">
        <li><?= $this->Html->link('New post', ['controller' => 'Posts', 'action' => 'add']) ?></li>
    <?php if ($me) : ?>
        <li><?= h($me['name']) ?>: <?= $this->Html->link('Log out', ['controller' => 'Users', 'action' => 'logout']) ?></li>
    <?php else : ?>
        <li><?= $this->Html->link('Log in', ['controller' => 'Users', 'action' => 'login']) ?></li>
    <?php endif; ?>
    </ul>
    <div id="content">
        <?= $this->Flash->render() ?>
        <?= $this->Flash->render('auth') ?>
        <h2><?= h($title) ?></h2>
        <?= $this->fetch('content') ?>
    </div>
</body>
</html>
