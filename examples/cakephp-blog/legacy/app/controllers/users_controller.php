<?php
class UsersController extends AppController {

	var $name = 'Users';

	function login() {
		$this->pageTitle = 'Log in';
	}

	function logout() {
		$this->Session->setFlash('You are logged out.');
		$this->redirect($this->Auth->logout());
	}
}
?>
