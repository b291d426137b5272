<?php
// Starts CakePHP 1.2 or 1.3 for a view or a call. It is loaded in the global scope, as the front controller is.

final class ModernizeCake
{
    public static function isConfigured($name)
    {
        return is_file(APP_PATH . "config/$name.php");
    }

    /** Loads the class in a call's file, with the parents that the framework gives it. */
    public static function load($path, $class)
    {
        App::import('Core', array('Router', 'Controller', 'View', 'ClassRegistry'));
        if (!class_exists('AppController')) {
            App::import('Controller', 'App');
        }
        if (!class_exists('AppHelper')) {
            App::import('Helper', 'Html');
        }
        if (!class_exists('AppModel')) {
            App::import('Core', 'Model');
            App::import('Model', 'App');
        }
        $kind = self::kindOf($path);
        if ($kind && !class_exists($class)) {
            App::import($kind, self::nameOf($path, $class, $kind));
        }
    }

    /** Null for a class that the framework does not make. */
    public static function make($path, $class)
    {
        $kind = self::kindOf($path);
        $name = self::nameOf($path, $class, $kind);
        $bare = preg_replace('/^.*\./', '', $name);
        if (is_subclass_of($class, 'Model')) {
            return ClassRegistry::init($name);
        }
        if (!in_array($kind, array('Controller', 'Component', 'Helper'), true)) {
            return null;
        }
        $controller = self::controller($kind === 'Controller' ? $class : 'Controller', $bare);
        if ($kind === 'Helper') {
            $view = new View($controller);
            $loaded = array();
            $loaded = $view->_loadHelpers($loaded, array($name));
            return $loaded[$bare];
        }
        if ($kind === 'Controller') {
            $controller->constructClasses();
        } else {
            $controller->components = array($name);
            $controller->Component->init($controller);
        }
        $controller->Component->initialize($controller);
        return $kind === 'Controller' ? $controller : $controller->$bare;
    }

    public static function builders()
    {
        return array();
    }

    public static function plain($result)
    {
        return $result;
    }

    /** As the dispatcher leaves one for `GET /`. */
    private static function controller($class, $name)
    {
        $path = $class === 'Controller' ? 'pages' : Inflector::underscore($name);
        $params = array('controller' => $path, 'action' => 'index', 'plugin' => null, 'pass' => array(), 'named' => array());
        $params += array('form' => array(), 'url' => array('url' => '/'), 'models' => array());
        $dispatcher = new Dispatcher();
        $dispatcher->parseParams('/'); // This loads the routes.
        Router::setRequestInfo(array($params, array('base' => '', 'here' => '/', 'webroot' => '/')));
        $controller = new $class();
        list($controller->params, $controller->action) = array($params, 'index');
        list($controller->base, $controller->here, $controller->webroot) = array('', '/', '/');
        return $controller;
    }

    private static function kindOf($path)
    {
        $kinds = array('components' => 'Component', 'helpers' => 'Helper', 'behaviors' => 'Behavior');
        foreach ($kinds + array('controllers' => 'Controller', 'models' => 'Model') as $folder => $kind) {
            if (strpos($path, "/$folder/") !== false) {
                return $kind;
            }
        }
        return '';
    }

    /** Such as `Shop.Price` for a plugin's PriceHelper. */
    private static function nameOf($path, $class, $kind)
    {
        $plugin = preg_match('#/plugins/(\w+)/#', $path, $found) ? Inflector::camelize($found[1]) . '.' : '';
        return $plugin . ($kind === 'Model' ? $class : preg_replace("/$kind\$/", '', $class));
    }
}

/** CakePHP would render a page of its own for a missing view or helper, and exit. */
class AppError
{
    public function __construct($problem, $details)
    {
        $details = isset($details[0]) ? $details[0] : $details;
        $file = isset($details['file']) ? $details['file'] : '';
        ModernizeJob::fail(ucfirst($problem), "CakePHP reports $problem $file");
        exit;
    }
}

define('DS', '/');
define('ROOT', is_dir('/app/app') ? '/app' : ''); // The root may be the application's folder.
define('APP_DIR', 'app');
define('APP_PATH', ROOT . '/app/');
define('WEBROOT_DIR', 'webroot');
define('WWW_ROOT', APP_PATH . 'webroot/');
define('CAKE_CORE_INCLUDE_PATH', '/app');
define('CORE_PATH', '/app/');
if (count(array_filter(array('core', 'bootstrap', 'routes'), array('ModernizeCake', 'isConfigured'))) < 3) {
    define('CONFIGS', dirname(__FILE__) . '/cakephp12_config/');
}
set_include_path(APP_PATH . PATH_SEPARATOR . get_include_path());

require CORE_PATH . 'cake/bootstrap.php';
set_error_handler(array('ModernizePrelude', 'keepOffThePage'), E_ALL);
