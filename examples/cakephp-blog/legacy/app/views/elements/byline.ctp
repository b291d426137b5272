<p class="byline">
	<?php echo h($post['User']['name']); ?>, <?php echo date('j F Y', strtotime($post['Post']['created'])); ?>,
	in <?php echo h($post['Category']['name']); ?>
</p>
