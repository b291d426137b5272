<?php
class AppController extends Controller {

	var $components = array('Auth');
	var $helpers = array('Html', 'Form', 'Javascript');

	function beforeFilter() {
		$this->Auth->loginRedirect = array('controller' => 'posts', 'action' => 'index');
		$this->Auth->logoutRedirect = '/';
		$this->Auth->authError = 'Please log in first.';
		$this->Auth->loginError = 'Wrong username or password.';
	}

	function beforeRender() {
		$this->set('me', $this->Auth->user());
	}
}
?>
