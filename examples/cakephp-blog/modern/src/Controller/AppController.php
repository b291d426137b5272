<?php

declare(strict_types=1);

namespace App\Controller;

use Cake\Controller\Controller;
use Cake\Event\EventInterface;

class AppController extends Controller
{
    /** @var string[] The actions that need no login. */
    protected array $publicActions = [];

    public function initialize(): void
    {
        $this->loadComponent('Flash');
    }

    public function beforeFilter(EventInterface $event)
    {
        if ($this->me() || in_array($this->request->getParam('action'), $this->publicActions, true)) {
            return null;
        }
        $this->Flash->set('Please log in first.', ['key' => 'auth']);
        $this->request->getSession()->write('Auth.redirect', $this->request->getRequestTarget());

        return $this->redirect(['controller' => 'Users', 'action' => 'login']);
    }

    public function beforeRender(EventInterface $event)
    {
        $this->set('me', $this->me());
    }

    protected function me(): ?array
    {
        return $this->request->getSession()->read('Auth.User');
    }
}
