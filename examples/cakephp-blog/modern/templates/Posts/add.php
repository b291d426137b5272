<?= $this->Form->create($post, ['type' => 'file', 'novalidate' => true]) ?>
<?= $this->element('post_fields') ?>
<?= $this->Form->submit('Save') ?>
<?= $this->Form->end() ?>
