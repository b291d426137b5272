<?php
// The `view` binding on CakePHP 4: the application is started, and its View renders as for a GET.

use Cake\Http\ServerRequest;
use Cake\Routing\Router;
use Cake\Utility\Inflector;

require __DIR__ . '/job.php';

final class ModernizeView
{
    public static function render(array $job): string
    {
        $folder = dirname($job['view']);
        $template = basename($job['view']);
        $request = self::request($folder === '.' ? 'Pages' : $folder, $template);
        Router::setRequest($request);

        $class = ModernizeCake::viewClass();
        $view = new $class($request, null, null, [
            'name' => $request->getParam('controller'),
            'templatePath' => $folder === '.' ? '' : $folder,
            'helpers' => $job['helpers'] ?? [],
            'viewVars' => ModernizeValues::decode($job['variables'], ModernizeCake::builders()),
        ]);
        return $view->render($template, $job['layout'] ?? false);
    }

    private static function request(string $folder, string $template): ServerRequest
    {
        $prefixes = explode('/', $folder);
        $params = ['controller' => array_pop($prefixes), 'action' => Inflector::variable($template), 'plugin' => null];
        if ($prefixes) {
            $params['prefix'] = implode('/', $prefixes);
        }
        try {
            $url = Router::url($params);
        } catch (Cake\Routing\Exception\MissingRouteException $unrouted) {
            $url = '/' . Inflector::dasherize("$folder/$template");
        }
        return new ServerRequest([
            'url' => $url,
            'params' => $params + ['pass' => [], '_ext' => null],
            'webroot' => '/',
            'environment' => ['REQUEST_URI' => $url] + $_SERVER,
        ]);
    }
}

try {
    require __DIR__ . '/cakephp4.php';
    ModernizeJob::reply(['body' => ModernizeView::render(ModernizeJob::$request)]);
} catch (Throwable $thrown) {
    ModernizeJob::failWith($thrown);
}
