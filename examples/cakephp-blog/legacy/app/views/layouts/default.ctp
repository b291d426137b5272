<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "http://www.w3.org/TR/xhtml1/DTD/xhtml1-transitional.dtd">
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
	<?php echo $html->charset(); ?>
	<title>Plot 14: <?php echo h($title_for_layout); ?></title>
	<?php echo $html->css('blog'); ?>
	<?php echo $javascript->link('blog'); ?>
</head>
<body>
	<h1><?php echo $html->link('Plot 14', '/'); ?></h1>
	<ul id="menu">
		<li><?php echo $html->link('New post', array('controller' => 'posts', 'action' => 'add')); ?></li>
	<?php if ($me): ?>
		<li><?php echo h($me['User']['name']); ?>: <?php echo $html->link('Log out', array('controller' => 'users', 'action' => 'logout')); ?></li>
	<?php else: ?>
		<li><?php echo $html->link('Log in', array('controller' => 'users', 'action' => 'login')); ?></li>
	<?php endif; ?>
	</ul>
	<div id="content">
		<?php $session->flash(); ?>
		<?php $session->flash('auth'); ?>
		<h2><?php echo h($title_for_layout); ?></h2>
		<?php echo $content_for_layout; ?>
	</div>
</body>
</html>
