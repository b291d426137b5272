<?php echo $this->element('byline', array('post' => $post)); ?>
<?php if ($post['Post']['photo']): ?>
<p><?php echo $html->image('photos/' . $post['Post']['photo'], array('alt' => $post['Post']['title'])); ?></p>
<?php endif; ?>
<p><?php echo nl2br(h($post['Post']['body'])); ?></p>
<?php if ($me): ?>
<div class="actions">
	<?php echo $html->link('Edit', array('action' => 'edit', $post['Post']['id'])); ?>
	<?php echo $html->link('Delete', array('action' => 'delete', $post['Post']['id']), null, 'Delete this post and its comments?'); ?>
</div>
<?php endif; ?>

<h3><a href="#" onclick="return toggle('comments');">Comments (<?php echo count($post['Comment']); ?>)</a></h3>
<div id="comments">
<?php foreach ($post['Comment'] as $comment): ?>
	<p><strong><?php echo h($comment['name']); ?>:</strong> <?php echo nl2br(h($comment['body'])); ?></p>
<?php endforeach; ?>
</div>
<?php
echo $form->create('Comment', array('url' => '/posts/view/' . $post['Post']['id']));
echo $form->input('name', array('label' => 'Your name'));
echo $form->input('body', array('label' => 'Comment', 'rows' => 4, 'cols' => 60));
?>
<p id="left"></p>
<?php echo $form->end('Add comment'); ?>
<?php echo $javascript->codeBlock("countDown('CommentBody', 'left', 200);"); ?>
