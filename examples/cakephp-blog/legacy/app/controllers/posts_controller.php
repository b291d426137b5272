<?php
class PostsController extends AppController {

	var $name = 'Posts';
	var $helpers = array('Text');
	var $paginate = array('limit' => 3, 'order' => array('Post.id' => 'desc'));

	function beforeFilter() {
		parent::beforeFilter();
		$this->Auth->allow('index', 'category', 'view');
	}

	function index() {
		$this->pageTitle = 'Latest posts';
		$this->_list(array());
	}

	function category($id = null) {
		$this->pageTitle = $this->Post->Category->field('name', array('Category.id' => $id));
		$this->_list(array('Post.category_id' => $id));
		$this->render('index');
	}

	function view($id = null) {
		$post = $this->_post($id);
		if (!empty($this->data)) {
			$this->data['Comment']['post_id'] = $id;
			$this->Post->Comment->create();
			if ($this->Post->Comment->save($this->data, true, array('post_id', 'name', 'body', 'created'))) {
				$this->Session->setFlash('Thank you for your comment.');
				$this->redirect(array('action' => 'view', $id));
			}
			$this->Session->setFlash('Your comment could not be saved.');
		}
		$this->pageTitle = $post['Post']['title'];
		$this->set('post', $post);
	}

	function add() {
		if (!empty($this->data)) {
			$this->Post->create();
			$this->data['Post']['user_id'] = $this->Auth->user('id');
			$this->_save();
		}
		$this->pageTitle = 'New post';
		$this->set('categories', $this->Post->Category->find('list', array('order' => 'Category.name')));
	}

	function edit($id = null) {
		$post = $this->_ownPost($id);
		if (empty($this->data)) {
			$this->data = $post;
		} else {
			$this->data['Post']['id'] = $id;
			$this->_save();
		}
		$this->pageTitle = 'Edit post';
		$this->set('categories', $this->Post->Category->find('list', array('order' => 'Category.name')));
	}

	function delete($id = null) {
		$this->_ownPost($id);
		$this->Post->del($id);
		$this->Session->setFlash('The post has been deleted.');
		$this->redirect(array('action' => 'index'));
	}

	function _list($conditions) {
		if (!$this->Auth->user()) {
			$conditions['Post.published'] = 1;
		}
		$this->Post->recursive = 0;
		$this->set('posts', $this->paginate('Post', $conditions));
		$this->set('categories', $this->Post->Category->find('list', array('order' => 'Category.name')));
	}

	function _post($id) {
		$post = $this->Post->findById($id);
		if (!$post || (!$post['Post']['published'] && !$this->Auth->user())) {
			$this->Session->setFlash('There is no such post.');
			$this->redirect(array('action' => 'index'));
		}
		return $post;
	}

	function _ownPost($id) {
		$post = $this->_post($id);
		if ($post['Post']['user_id'] != $this->Auth->user('id')) {
			$this->Session->setFlash('You can only change your own posts.');
			$this->redirect(array('action' => 'view', $id));
		}
		return $post;
	}

	function _save() {
		if ($this->Post->save($this->data)) {
			$this->Session->setFlash('The post has been saved.');
			$this->redirect(array('action' => 'view', $this->Post->id));
		}
		$this->Session->setFlash('The post could not be saved. Please try again.');
	}
}
?>
