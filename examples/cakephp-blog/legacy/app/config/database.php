<?php
class DATABASE_CONFIG {

	var $default = array(
		'driver' => 'mysql',
		'persistent' => false,
		'host' => 'localhost',
		'login' => 'plot14',
		'password' => 'example-only',
		'database' => 'allotment_blog',
		'prefix' => '',
		'encoding' => 'utf8'
	);
}
?>
