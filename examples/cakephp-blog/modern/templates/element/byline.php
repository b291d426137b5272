<p class="byline">
    <?= h($post->user->name) ?>, <?= $post->created->format('j F Y') ?>,
    in <?= h($post->category->name) ?>
</p>
