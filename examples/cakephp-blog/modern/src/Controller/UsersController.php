<?php

declare(strict_types=1);

namespace App\Controller;

use Cake\Http\Response;
use Cake\Utility\Security;

class UsersController extends AppController
{
    protected array $publicActions = ['login'];

    public function login(): ?Response
    {
        $session = $this->request->getSession();
        if ($this->request->is('post')) {
            $user = $this->Users->find()->where([
                'username' => (string)$this->request->getData('username'),
                'password' => Security::hash((string)$this->request->getData('password'), 'sha1', true),
            ])->first();
            if ($user) {
                $session->renew();
                $session->write('Auth.User', $user->extract(['id', 'username', 'name']));
                $target = $session->consume('Auth.redirect') ?? '/';

                return $this->redirect($target === '/users/login' ? '/' : $target);
            }
            $this->Flash->set('Wrong username or password.', ['key' => 'auth']);
        } elseif (!$session->check('Auth.redirect')) {
            $session->write('Auth.redirect', $this->referer('/'));
        }
        $this->set('title', 'Log in');

        return null;
    }

    public function logout(): ?Response
    {
        $this->request->getSession()->delete('Auth');
        $this->Flash->set('You are logged out.');

        return $this->redirect('/');
    }
}
