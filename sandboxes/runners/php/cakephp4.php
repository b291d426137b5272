<?php
// Starts a CakePHP 4 application for a view or a call.

use Cake\Cache\Cache;
use Cake\Controller\Component;
use Cake\Controller\Controller;
use Cake\Core\Configure;
use Cake\Core\PluginApplicationInterface;
use Cake\Datasource\EntityInterface;
use Cake\Datasource\FactoryLocator;
use Cake\Datasource\QueryInterface;
use Cake\Datasource\ResultSetDecorator;
use Cake\Http\ServerRequest;
use Cake\I18n\FrozenDate;
use Cake\I18n\FrozenTime;
use Cake\ORM\Behavior;
use Cake\ORM\Entity;
use Cake\ORM\Table;
use Cake\Routing\Route\DashedRoute;
use Cake\Routing\RouteBuilder;
use Cake\Routing\Router;
use Cake\Utility\Security;
use Cake\View\Helper;
use Cake\View\View;

final class ModernizeCake
{
    private const CONFIG = '/app/config/';

    public static function start(): void
    {
        $application = self::application();
        set_error_handler(['ModernizePrelude', 'keepOffThePage']);
        self::connectRoutes($application);
    }

    /** Composer's loader finds a class's parents. */
    public static function load(string $path, string $class): void
    {
    }

    /** Null for a class that the framework does not make. */
    public static function make(string $path, string $class): ?object
    {
        $name = preg_replace('/^.*\\\\|(Table|Helper|Component|Controller|Behavior)$/', '', $class);
        $params = ['controller' => is_subclass_of($class, Controller::class) ? $name : 'Pages', 'action' => 'index'];
        $params += ['plugin' => null, 'pass' => [], '_ext' => null];
        $request = new ServerRequest(['url' => '/', 'params' => $params, 'webroot' => '/', 'environment' => $_SERVER]);
        Router::setRequest($request);
        $options = ['className' => $class];
        if (is_subclass_of($class, Table::class)) {
            $tables = FactoryLocator::get('Table');
            return $tables->exists($name) ? $tables->get($name) : $tables->get($name, $options);
        }
        if (is_subclass_of($class, Helper::class)) {
            $view = self::viewClass();
            $helpers = (new $view($request))->helpers();
            return $helpers->has($name) ? $helpers->get($name) : $helpers->load($name, $options);
        }
        if (is_subclass_of($class, Component::class)) {
            return (new Controller($request))->components()->load($name, $options);
        }
        if (is_subclass_of($class, Behavior::class)) {
            return (new Table(['alias' => 'Rows']))->behaviors()->load($name, $options);
        }
        return is_subclass_of($class, Controller::class) ? new $class($request, null, $name) : null;
    }

    public static function viewClass(): string
    {
        $class = Configure::read('App.namespace') . '\View\AppView';
        return class_exists($class) ? $class : View::class;
    }

    /** For ModernizeValues::decode(). */
    public static function builders(): array
    {
        return [
            '@entity' => fn (array $fields): Entity => new Entity($fields, ['markNew' => false, 'markClean' => true]),
            '@resultset' => fn (array $rows): ResultSetDecorator => new ResultSetDecorator($rows),
            '@date' => fn (string $text): FrozenDate => new FrozenDate($text),
            '@datetime' => fn (string $text): FrozenTime => new FrozenTime($text),
        ];
    }

    /** What the ORM gives, as the arrays and texts that earlier versions have in its place. */
    public static function plain($value, int $depth = 0)
    {
        if ($value instanceof FrozenDate || $value instanceof FrozenTime) {
            return $value->format($value instanceof FrozenDate ? 'Y-m-d' : 'Y-m-d H:i:s');
        }
        if ($value instanceof EntityInterface) {
            // toArray() would leave out the hidden fields, which a caller can read.
            $value = $value->extract(array_merge($value->getVisible(), array_filter($value->getHidden(), [$value, 'has'])));
        } elseif ($value instanceof QueryInterface || $value instanceof Cake\Collection\CollectionInterface) {
            $value = $value->toArray();
        }
        $goesOn = is_array($value) && $depth < ModernizeValues::MAX_DEPTH;
        return $goesOn ? array_map(fn ($item) => self::plain($item, $depth + 1), $value) : $value;
    }

    private static function application(): ?PluginApplicationInterface
    {
        if (!is_file(self::CONFIG . 'bootstrap.php')) {
            self::configureByDefault();
            return null;
        }
        if (!class_exists('App\Application')) {
            require self::CONFIG . 'bootstrap.php';
            return null;
        }
        $application = new App\Application(self::CONFIG);
        $application->bootstrap();
        $application->pluginBootstrap();
        return $application;
    }

    private static function configureByDefault(): void
    {
        $constants = ['DS' => '/', 'ROOT' => '/app', 'APP' => '/app/src/', 'CONFIG' => self::CONFIG];
        $constants += ['WWW_ROOT' => '/app/webroot/', 'CORE_PATH' => '/app/vendor/cakephp/cakephp/'];
        foreach ($constants as $name => $value) {
            defined($name) || define($name, $value);
        }
        Configure::write('debug', false);
        Configure::write('App', [
            'namespace' => 'App',
            'encoding' => 'UTF-8',
            'defaultLocale' => 'en_US',
            'fullBaseUrl' => 'http://' . $_SERVER['HTTP_HOST'],
            'wwwRoot' => WWW_ROOT,
            'imageBaseUrl' => 'img/',
            'cssBaseUrl' => 'css/',
            'jsBaseUrl' => 'js/',
            'paths' => ['templates' => ['/app/templates/'], 'locales' => ['/app/resources/locales/']],
        ]);
        ini_set('intl.default_locale', 'en_US');
        Cache::setConfig('_cake_core_', ['className' => 'Array']);
        Security::setSalt(str_repeat('modernize', 4));
    }

    private static function connectRoutes(?PluginApplicationInterface $application): void
    {
        Router::reload();
        $routes = Router::createRouteBuilder('/');
        if (!is_file(self::CONFIG . 'routes.php')) {
            $routes->setRouteClass(DashedRoute::class);
            $routes->scope('/', fn (RouteBuilder $scope) => $scope->fallbacks());
        } elseif ($application) {
            $application->routes($routes);
            $application->pluginRoutes($routes);
        } elseif (($connect = require self::CONFIG . 'routes.php') instanceof Closure) {
            $connect($routes);
        }
    }
}

require_once '/app/vendor/autoload.php';
ModernizeCake::start();
