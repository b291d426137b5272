<?= $this->element('byline', compact('post')) ?>
<?php if ($post->photo) : ?>
<p><?= $this->Html->image('photos/' . $post->photo, ['alt' => $post->title]) ?></p>
<?php endif; ?>
<p><?= nl2br(h($post->body)) ?></p>
<?php if ($me) : ?>
<div class="actions">
    <?= $this->Html->link('Edit', ['action' => 'edit', $post->id]) ?>
    <?= $this->Form->postLink('Delete', ['action' => 'delete', $post->id], ['confirm' => 'Delete this post and its comments?']) ?>
</div>
<?php endif; ?>

<h3><a href="#" onclick="return toggle('comments');">Comments (<?= count($post->comments) ?>)</a></h3>
<div id="comments">
<?php foreach ($post->comments as $each) : ?>
    <p><strong><?= h($each->name) ?>:</strong> <?= nl2br(h($each->body)) ?></p>
<?php endforeach; ?>
</div>
<?= $this->Form->create($comment, ['novalidate' => true]) ?>
<?= $this->Form->control('name', ['label' => 'Your name']) ?>
<?= $this->Form->control('body', ['label' => 'Comment', 'rows' => 4, 'cols' => 60, 'id' => 'CommentBody']) ?>
<p id="left"></p>
<?= $this->Form->submit('Add comment') ?>
<?= $this->Form->end() ?>
<?= $this->Html->scriptBlock("countDown('CommentBody', 'left', 200);") ?>
