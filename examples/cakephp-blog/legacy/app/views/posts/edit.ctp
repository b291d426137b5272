<?php
echo $form->create('Post', array('type' => 'file'));
echo $form->input('id');
echo $this->element('post_fields');
echo $form->end('Save');
?>
<p><?php echo $html->link('Cancel', array('action' => 'view', $form->value('Post.id'))); ?></p>
