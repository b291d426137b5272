<?= $this->Form->create() ?>
<?= $this->Form->control('username', ['maxlength' => 30]) ?>
<?= $this->Form->control('password', ['value' => '']) ?>
<?= $this->Form->submit('Log in') ?>
<?= $this->Form->end() ?>
