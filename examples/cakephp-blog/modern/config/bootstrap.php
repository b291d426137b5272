<?php

declare(strict_types=1);

use Cake\Cache\Cache;
use Cake\Core\Configure;
use Cake\Datasource\ConnectionManager;
use Cake\Error\ErrorTrap;
use Cake\Error\ExceptionTrap;
use Cake\Log\Log;
use Cake\Routing\Router;
use Cake\Utility\Security;

require __DIR__ . '/paths.php';
require CORE_PATH . 'config/bootstrap.php';

Configure::load('app', 'default', false);
Configure::load('app_local');

mb_internal_encoding(Configure::read('App.encoding'));
(new ErrorTrap(Configure::read('Error')))->register();
(new ExceptionTrap(Configure::read('Error')))->register();

Router::fullBaseUrl('http://' . env('HTTP_HOST'));
Cache::setConfig(Configure::consume('Cache'));
ConnectionManager::setConfig(Configure::consume('Datasources'));
Log::setConfig(Configure::consume('Log'));
Security::setSalt(Configure::consume('Security.salt'));
