<?php
// This folder stands in for app/config where that lacks a file that CakePHP 1.2 needs.
if (ModernizeCake::isConfigured('core')) {
    require APP_PATH . 'config/core.php';
} else {
    define('LOG_ERROR', 2);
    Configure::write('debug', 1); // At 0, warnings are not even logged.
    Configure::write('App.encoding', 'UTF-8');
    Configure::write('Cache.disable', true);
    Configure::write('Security', array('level' => 'medium', 'salt' => 'modernize'));
    Configure::write('Session', array('save' => 'php', 'cookie' => 'CAKEPHP', 'timeout' => '120', 'start' => true));
}
