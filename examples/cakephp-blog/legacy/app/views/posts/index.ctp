<?php $paginator->options(array('url' => $this->params['pass'])); ?>
<?php foreach ($posts as $post): ?>
<div class="post<?php echo $post['Post']['published'] ? '' : ' draft'; ?>">
	<h3><?php echo $html->link($post['Post']['title'], array('action' => 'view', $post['Post']['id'])); ?></h3>
	<?php echo $this->element('byline', array('post' => $post)); ?>
	<p><?php echo h($text->truncate($post['Post']['body'], 100)); ?></p>
</div>
<?php endforeach; ?>
<?php if (empty($posts)): ?>
<p>Nothing here yet.</p>
<?php else: ?>
<div class="paging">
	<?php echo $paginator->prev('<< Newer', array(), null, array('class' => 'disabled')); ?>
	<?php echo $paginator->counter(array('format' => 'Page %page% of %pages%')); ?>
	<?php echo $paginator->next('Older >>', array(), null, array('class' => 'disabled')); ?>
</div>
<?php endif; ?>
<ul id="categories">
<?php foreach ($categories as $id => $name): ?>
	<li><?php echo $html->link($name, array('action' => 'category', $id)); ?></li>
<?php endforeach; ?>
</ul>
