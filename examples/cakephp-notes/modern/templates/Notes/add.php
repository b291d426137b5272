<?= $this->Form->create($note, ['novalidate' => true]) ?>
<?= $this->Form->control('title', ['maxlength' => 40]) ?>
<?= $this->Form->control('stars', ['type' => 'text', 'maxlength' => 1]) ?>
<?= $this->Form->submit('Save') ?>
<?= $this->Form->end() ?>
