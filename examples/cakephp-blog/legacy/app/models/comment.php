<?php
class Comment extends AppModel {

	var $name = 'Comment';
	var $validate = array(
		'name' => array('rule' => 'notEmpty', 'message' => 'Please give your name.'),
		'body' => array(
			'given' => array('rule' => 'notEmpty', 'message' => 'Please write something.', 'last' => true),
			'short' => array('rule' => array('maxLength', 200), 'message' => 'Please keep to 200 characters.')
		)
	);
}
?>
