<?php

declare(strict_types=1);

namespace App\Controller;

use Cake\Datasource\EntityInterface;
use Cake\Http\Exception\RedirectException;
use Cake\Http\Response;
use Cake\Routing\Router;

class PostsController extends AppController
{
    public $paginate = ['limit' => 3, 'order' => ['Posts.id' => 'desc']];

    protected array $publicActions = ['index', 'category', 'view'];

    public function index(): void
    {
        $this->set('title', 'Latest posts');
        $this->listPosts([]);
    }

    public function category(string $id): void
    {
        $this->set('title', $this->Posts->Categories->get($id)->name);
        $this->listPosts(['Posts.category_id' => $id]);
        $this->viewBuilder()->setTemplate('index');
    }

    public function view(?string $id = null): ?Response
    {
        $post = $this->post($id);
        $comment = $this->Posts->Comments->newEmptyEntity();
        if ($this->request->is('post')) {
            $this->Posts->Comments->patchEntity($comment, $this->request->getData(), ['fields' => ['name', 'body']]);
            $comment->post_id = $post->id;
            if ($this->Posts->Comments->save($comment)) {
                $this->Flash->set('Thank you for your comment.');

                return $this->redirect(['action' => 'view', $id]);
            }
            $this->Flash->set('Your comment could not be saved.');
        }
        $this->set(['title' => $post->title] + compact('post', 'comment'));

        return null;
    }

    public function add(): ?Response
    {
        $this->set('title', 'New post');

        return $this->form($this->Posts->newEmptyEntity()->set('user_id', $this->me()['id']));
    }

    public function edit(?string $id = null): ?Response
    {
        $this->set('title', 'Edit post');

        return $this->form($this->ownPost($id));
    }

    public function delete(?string $id = null): ?Response
    {
        $this->request->allowMethod(['post', 'delete']);
        $this->Posts->deleteOrFail($this->ownPost($id));
        $this->Flash->set('The post has been deleted.');

        return $this->redirect(['action' => 'index']);
    }

    private function listPosts(array $conditions): void
    {
        if (!$this->me()) {
            $conditions['Posts.published'] = true;
        }
        $this->set('posts', $this->paginate($this->Posts->find()->contain(['Users', 'Categories'])->where($conditions)));
        $this->set('categories', $this->Posts->Categories->find('list')->order('name'));
    }

    private function post(?string $id): EntityInterface
    {
        $post = $this->Posts->findById((int)$id)->contain(['Users', 'Categories', 'Comments'])->first();
        if (!$post || (!$post->published && !$this->me())) {
            $this->Flash->set('There is no such post.');
            throw new RedirectException(Router::url(['action' => 'index'], true));
        }

        return $post;
    }

    private function ownPost(?string $id): EntityInterface
    {
        $post = $this->post($id);
        if ($post->user_id !== $this->me()['id']) {
            $this->Flash->set('You can only change your own posts.');
            throw new RedirectException(Router::url(['action' => 'view', $id], true));
        }

        return $post;
    }

    private function form(EntityInterface $post): ?Response
    {
        if ($this->request->is(['post', 'put'])) {
            $fields = ['title', 'category_id', 'body', 'upload', 'published'];
            $this->Posts->patchEntity($post, $this->request->getData(), compact('fields'));
            if ($this->Posts->save($post)) {
                $this->Flash->set('The post has been saved.');

                return $this->redirect(['action' => 'view', $post->id]);
            }
            $this->Flash->set('The post could not be saved. Please try again.');
        }
        $this->set('post', $post);
        $this->set('categories', $this->Posts->Categories->find('list')->order('name'));

        return null;
    }
}
