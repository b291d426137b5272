<?php
// The `view` binding on CakePHP 1.2 and 1.3: what the dispatcher does for a GET, without the action.

require dirname(__FILE__) . '/job.php';

final class ModernizeView
{
    private static $controller;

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

try {
    require dirname(__FILE__) . '/cakephp1.php';
    ModernizeView::prepare(ModernizeJob::$request);
    ModernizeJob::checkpoint(array('ModernizeView', 'render'));
} catch (Exception $thrown) {
    ModernizeJob::failWith($thrown);
}
