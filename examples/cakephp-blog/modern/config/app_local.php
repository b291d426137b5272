<?php

return [
    // The old salt, which the stored passwords were hashed with.
    'Security' => ['salt' => 'd41c7a90be5f4e2b8a6630f1c97be0a2f5d83c14'],
    'Datasources' => [
        'default' => [
            'host' => 'localhost',
            'username' => 'blog',
            'password' => 'also-example-only',
            'database' => 'blog',
        ],
    ],
];
