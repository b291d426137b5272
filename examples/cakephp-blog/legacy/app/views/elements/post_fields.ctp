<?php
echo $form->input('title');
echo $form->input('category_id', array('empty' => '(choose one)'));
echo $form->input('body', array('rows' => 12, 'cols' => 60));
echo $form->input('upload', array('type' => 'file', 'label' => 'Photo'));
echo $form->input('published');
?>
