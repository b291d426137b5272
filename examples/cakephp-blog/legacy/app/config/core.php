<?php
Configure::write('debug', 0);
Configure::write('App.encoding', 'UTF-8');
define('LOG_ERROR', 2);

Configure::write('Session.save', 'php');
Configure::write('Session.cookie', 'CAKEPHP');
Configure::write('Session.timeout', '120');
Configure::write('Session.start', true);
Configure::write('Session.checkAgent', true);

Configure::write('Security.level', 'medium');
Configure::write('Security.salt', 'd41c7a90be5f4e2b8a6630f1c97be0a2f5d83c14');

Cache::config('default', array('engine' => 'File'));
?>
