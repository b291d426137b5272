<?= $this->Form->control('title') ?>
<?= $this->Form->control('category_id', ['empty' => '(choose one)']) ?>
<?= $this->Form->control('body', ['rows' => 12, 'cols' => 60]) ?>
<?= $this->Form->control('upload', ['type' => 'file', 'label' => 'Photo']) ?>
<?= $this->Form->control('published') ?>
