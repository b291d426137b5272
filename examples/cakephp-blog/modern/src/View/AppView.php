<?php

declare(strict_types=1);

namespace App\View;

use Cake\View\View;

class AppView extends View
{
    public function initialize(): void
    {
        // The markup that the stylesheet was written for.
        $this->loadHelper('Paginator', ['templates' => [
            'prevActive' => '<a href="{{url}}">{{text}}</a>',
            'prevDisabled' => '<div class="disabled">{{text}}</div>',
            'nextActive' => '<a href="{{url}}">{{text}}</a>',
            'nextDisabled' => '<div class="disabled">{{text}}</div>',
        ]]);
    }
}
