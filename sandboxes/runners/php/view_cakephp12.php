<?php
// The `view` binding on CakePHP 1.2 and 1.3: what the dispatcher does for a GET, without the action.

require dirname(__FILE__) . '/job.php';

final class ModernizeView
{
    private static $controller;

    public static function isConfigured($name)
    {
        return is_file(APP_PATH . "config/$name.php");
    }

    public static function prepare(array $request)
    {
        $folder = dirname($request['view']);
        $action = basename($request['view']);
        $controllerPath = $folder === '.' ? 'pages' : current(explode('/', $folder));
        $url = "$controllerPath/$action";
        $_GET['url'] = $url;
        $_SERVER['REQUEST_URI'] = "/$url";

        App::import('Core', array('Router', 'Controller', 'View', 'ClassRegistry'));
        $dispatcher = new Dispatcher();
        $own = array('controller' => $controllerPath, 'action' => $action, 'plugin' => null);
        $params = array_merge($dispatcher->parseParams($url), $own, array('pass' => array(), 'named' => array()));
        Router::setRequestInfo(array($params, array('base' => '', 'here' => "/$url", 'webroot' => '/')));

        $controller = new Controller();
        $controller->name = Inflector::camelize($controllerPath);
        $controller->viewPath = $folder;
        $controller->action = $action;
        $controller->params = $params + array('models' => array());
        $controller->base = '';
        $controller->here = "/$url";
        $controller->webroot = '/';
        $controller->autoLayout = $request['layout'] !== null;
        if ($request['helpers'] !== null) {
            $controller->helpers = $request['helpers'];
        }
        foreach (array_merge($controller->helpers, array('Html', 'Session')) as $helper) {
            App::import('Helper', $helper);
        }
        self::$controller = $controller;
    }

    public static function render()
    {
        $request = ModernizeJob::$request;
        try {
            // Controller::set() would rename some variables.
            self::$controller->viewVars = ModernizeValues::decode($request['variables']);
            $view = new View(self::$controller);
            ModernizeJob::reply(array('body' => (string) $view->render(self::$controller->action, $request['layout'])));
        } catch (Exception $thrown) {
            ModernizeJob::failWith($thrown);
        }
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
if (count(array_filter(array('core', 'bootstrap', 'routes'), array('ModernizeView', 'isConfigured'))) < 3) {
    define('CONFIGS', dirname(__FILE__) . '/cakephp12_config/');
}
set_include_path(APP_PATH . PATH_SEPARATOR . get_include_path());

try {
    require CORE_PATH . 'cake/bootstrap.php';
    set_error_handler(array('ModernizePrelude', 'keepOffThePage'), E_ALL);
    ModernizeView::prepare(ModernizeJob::$request);
    ModernizeJob::checkpoint(array('ModernizeView', 'render'));
} catch (Exception $thrown) {
    ModernizeJob::failWith($thrown);
}
