<?php

use Cake\Cache\Engine\FileEngine;
use Cake\Database\Connection;
use Cake\Database\Driver\Mysql;
use Cake\Log\Engine\FileLog;

return [
    'debug' => false,
    'App' => [
        'namespace' => 'App',
        'encoding' => 'UTF-8',
        'base' => false,
        'dir' => 'src',
        'webroot' => 'webroot',
        'wwwRoot' => WWW_ROOT,
        'imageBaseUrl' => 'img/',
        'cssBaseUrl' => 'css/',
        'jsBaseUrl' => 'js/',
        'paths' => ['templates' => [ROOT . '/templates/'], 'locales' => []],
    ],
    'Cache' => [
        '_cake_core_' => ['className' => FileEngine::class, 'path' => CACHE . 'persistent/', 'duration' => '+1 years'],
        '_cake_model_' => ['className' => FileEngine::class, 'path' => CACHE . 'models/', 'duration' => '+1 years'],
    ],
    'Error' => ['errorLevel' => E_ALL, 'log' => true, 'trace' => true],
    'Datasources' => [
        'default' => [
            'className' => Connection::class,
            'driver' => Mysql::class,
            'persistent' => false,
            'encoding' => 'utf8',
            'timezone' => 'UTC',
            'cacheMetadata' => true,
        ],
    ],
    'Log' => [
        'error' => ['className' => FileLog::class, 'path' => LOGS, 'file' => 'error'],
    ],
    'Session' => ['defaults' => 'php', 'ini' => ['session.cookie_lifetime' => 7 * 86400]],
];
