<?php
define('PHOTO_DIR', WWW_ROOT . 'img' . DS . 'photos' . DS);
?>
