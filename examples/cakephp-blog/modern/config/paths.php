<?php

declare(strict_types=1);

define('ROOT', dirname(__DIR__));
define('APP_DIR', 'src');
define('APP', ROOT . '/src/');
define('CONFIG', ROOT . '/config/');
define('WWW_ROOT', ROOT . '/webroot/');
define('TMP', ROOT . '/tmp/');
define('LOGS', ROOT . '/logs/');
define('CACHE', TMP . 'cache/');
define('CORE_PATH', ROOT . '/vendor/cakephp/cakephp/');
define('CAKE', CORE_PATH . 'src/');
define('PHOTO_DIR', WWW_ROOT . 'img/photos/');
