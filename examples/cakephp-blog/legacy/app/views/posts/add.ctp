<?php
echo $form->create('Post', array('type' => 'file'));
echo $this->element('post_fields');
echo $form->end('Save');
?>
