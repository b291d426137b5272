<?= $this->Form->create($post, ['type' => 'file', 'novalidate' => true]) ?>
<?= $this->element('post_fields') ?>
<?= $this->Form->submit('Save') ?>
<?= $this->Form->end() ?>
<p><?= $this->Html->link('Cancel', ['action' => 'view', $post->id]) ?></p>
