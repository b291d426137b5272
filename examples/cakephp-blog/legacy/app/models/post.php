<?php
class Post extends AppModel {

	var $name = 'Post';
	var $belongsTo = array('User', 'Category');
	var $hasMany = array('Comment' => array('dependent' => true, 'order' => 'Comment.id'));
	var $validate = array(
		'title' => array(
			'given' => array('rule' => 'notEmpty', 'message' => 'Please give a title.', 'last' => true),
			'unique' => array('rule' => 'isUnique', 'message' => 'Another post has this title.')
		),
		'category_id' => array('rule' => 'numeric', 'message' => 'Please choose a category.'),
		'body' => array('rule' => 'notEmpty', 'message' => 'Please write something.'),
		'upload' => array('rule' => 'isPicture', 'message' => 'The photo must be a GIF, JPEG or PNG.')
	);

	function isPicture($check) {
		if ($check['upload']['error'] == UPLOAD_ERR_NO_FILE) {
			return true;
		}
		return preg_match('/\.(gif|jpe?g|png)$/i', $check['upload']['name']) && @getimagesize($check['upload']['tmp_name']);
	}

	function beforeSave() {
		if (!empty($this->data['Post']['upload']['name'])) {
			$upload = $this->data['Post']['upload'];
			$name = preg_replace('/[^a-z0-9.]+/', '-', strtolower($upload['name']));
			if (!move_uploaded_file($upload['tmp_name'], PHOTO_DIR . $name)) {
				return false;
			}
			$this->data['Post']['photo'] = $name;
		}
		return true;
	}
}
?>
