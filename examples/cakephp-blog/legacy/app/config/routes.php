<?php
Router::connect('/', array('controller' => 'posts', 'action' => 'index'));
?>
