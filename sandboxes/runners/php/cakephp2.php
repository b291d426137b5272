<?php
// Starts CakePHP 2 for a call. It is loaded in the global scope, as the front controller is. Runs on PHP 5.2 to 7.

final class ModernizeCake
{
    /** In the root, where Composer puts it, or on the include path. */
    public static function entrance()
    {
        $folders = array('lib', 'app/Vendor/cakephp/cakephp/lib', 'Vendor/cakephp/cakephp/lib', 'vendor/cakephp/cakephp/lib');
        foreach (array_merge($folders, array('vendors/cakephp/cakephp/lib')) as $folder) {
            if (is_file("/app/$folder/Cake/bootstrap.php")) {
                return "/app/$folder/Cake/bootstrap.php";
            }
        }
        return 'Cake/bootstrap.php';
    }

    /** Names the parents that an application's classes may use without saying so. */
    public static function load($path, $class)
    {
        $packages = array('Model' => 'Model', 'AppModel' => 'Model', 'ModelBehavior' => 'Model', 'Router' => 'Routing');
        $packages += array('Controller' => 'Controller', 'AppController' => 'Controller', 'Component' => 'Controller');
        $packages += array('View' => 'View', 'Helper' => 'View', 'AppHelper' => 'View/Helper');
        $packages += array('ClassRegistry' => 'Utility', 'CakeRequest' => 'Network', 'CakeResponse' => 'Network');
        foreach ($packages as $name => $package) {
            App::uses($name, $package);
        }
        if (preg_match('#/Plugin/(\w+)/(Model|Controller)/#', $path, $found)) {
            App::uses("$found[1]App$found[2]", "$found[1].$found[2]");
        }
    }

    /** Null for a class that the framework does not make. */
    public static function make($path, $class)
    {
        $plugin = preg_match('#/Plugin/(\w+)/#', $path, $found) ? "$found[1]." : '';
        $request = new CakeRequest('/');
        $request->addParams(array('controller' => 'pages', 'action' => 'index'));
        Router::setRequestInfo($request);
        if (is_subclass_of($class, 'Model')) {
            return ClassRegistry::init($plugin . $class);
        }
        if (is_subclass_of($class, 'Controller')) {
            $controller = new $class($request, new CakeResponse());
            $controller->constructClasses();
            return $controller;
        }
        $controller = new Controller($request, new CakeResponse());
        $name = $plugin . preg_replace('/(Helper|Component)$/', '', $class);
        if (is_subclass_of($class, 'Helper')) {
            $view = new View($controller);
            return $view->loadHelper($name);
        }
        if (!is_subclass_of($class, 'Component')) {
            return null;
        }
        $controller->components = array($name);
        $controller->Components->init($controller);
        $component = $controller->Components->load($name);
        $component->initialize($controller);
        return $component;
    }

    public static function builders()
    {
        return array();
    }

    public static function plain($result)
    {
        return $result;
    }
}

define('DS', '/');
define('ROOT', is_dir('/app/app') ? '/app' : ''); // The root may be the application's folder.
define('APP_DIR', 'app');
define('WEBROOT_DIR', 'webroot');
define('WWW_ROOT', ROOT . '/app/webroot/');
define('CONFIG', ROOT . '/app/Config/');
require ModernizeCake::entrance();
set_error_handler(array('ModernizePrelude', 'keepOffThePage'), E_ALL);
