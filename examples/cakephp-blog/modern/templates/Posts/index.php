<?php foreach ($posts as $post) : ?>
<div class="post<?= $post->published ? '' : ' draft' ?>">
    <h3><?= $this->Html->link($post->title, ['action' => 'view', $post->id]) ?></h3>
    <?= $this->element('byline', compact('post')) ?>
    <p><?= h($this->Text->truncate($post->body, 100)) ?></p>
</div>
<?php endforeach; ?>
<?php if ($posts->isEmpty()) : ?>
<p>Nothing here yet.</p>
<?php else : ?>
<div class="paging">
    <?= $this->Paginator->prev('<< Newer') ?>
    <?= $this->Paginator->counter('Page {{page}} of {{pages}}') ?>
    <?= $this->Paginator->next('Older >>') ?>
</div>
<?php endif; ?>
<ul id="categories">
<?php foreach ($categories as $id => $name) : ?>
    <li><?= $this->Html->link($name, ['action' => 'category', $id]) ?></li>
<?php endforeach; ?>
</ul>
