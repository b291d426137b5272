<?php

declare(strict_types=1);

namespace App\Model\Table;

use Cake\Datasource\EntityInterface;
use Cake\Event\EventInterface;
use Cake\ORM\Table;
use Cake\Validation\Validator;
use Psr\Http\Message\UploadedFileInterface;

class PostsTable extends Table
{
    public function initialize(array $config): void
    {
        $this->addBehavior('Timestamp');
        $this->belongsTo('Users');
        $this->belongsTo('Categories');
        $this->hasMany('Comments', ['dependent' => true, 'sort' => 'Comments.id']);
    }

    public function validationDefault(Validator $validator): Validator
    {
        return $validator
            ->notEmptyString('title', 'Please give a title.')
            ->add('title', 'given', ['rule' => 'notBlank', 'message' => 'Please give a title.', 'last' => true])
            ->add('title', 'unique', [
                'rule' => 'validateUnique',
                'provider' => 'table',
                'message' => 'Another post has this title.',
            ])
            ->notEmptyString('category_id', 'Please choose a category.')
            ->notEmptyString('body', 'Please write something.')
            ->notBlank('body', 'Please write something.')
            ->allowEmptyFile('upload')
            ->add('upload', 'picture', [
                'rule' => [$this, 'isPicture'],
                'message' => 'The photo must be a GIF, JPEG or PNG.',
            ]);
    }

    public function isPicture($upload): bool
    {
        return $upload instanceof UploadedFileInterface
            && preg_match('/\.(gif|jpe?g|png)$/i', $upload->getClientFilename())
            && @getimagesize($upload->getStream()->getMetadata('uri'));
    }

    public function beforeSave(EventInterface $event, EntityInterface $post): void
    {
        if ($post->upload && $post->upload->getError() === UPLOAD_ERR_OK) {
            $post->photo = preg_replace('/[^a-z0-9.]+/', '-', strtolower($post->upload->getClientFilename()));
            $post->upload->moveTo(PHOTO_DIR . $post->photo);
        }
    }
}
