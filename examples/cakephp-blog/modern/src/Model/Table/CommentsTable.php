<?php

declare(strict_types=1);

namespace App\Model\Table;

use Cake\ORM\Table;
use Cake\Validation\Validator;

class CommentsTable extends Table
{
    public function initialize(array $config): void
    {
        $this->addBehavior('Timestamp');
    }

    public function validationDefault(Validator $validator): Validator
    {
        return $validator
            ->notEmptyString('name', 'Please give your name.')
            ->notBlank('name', 'Please give your name.')
            ->notEmptyString('body', 'Please write something.')
            ->add('body', 'given', ['rule' => 'notBlank', 'message' => 'Please write something.', 'last' => true])
            ->maxLengthBytes('body', 200, 'Please keep to 200 characters.');
    }
}
