<?php
// The `call` binding. Runs on PHP 5.2 to 8.

require dirname(__FILE__) . '/job.php';

final class ModernizeCall
{
    /** Whether the framework was started for the call at hand. */
    private static function hasFramework()
    {
        return isset(ModernizeJob::$request['bootstrap']);
    }

    public static function run($name, array $encoded)
    {
        $arguments = ModernizeValues::decode($encoded, self::hasFramework() ? ModernizeCake::builders() : array());
        $target = self::find(ltrim($name, '\\'));
        if (!$target) {
            $kind = strpos($name, '::') ? 'method' : 'function';
            ModernizeJob::fail('Error', "Call to undefined $kind $name()");
            return;
        }
        // PHP 5.2 would let a reference through to a parameter that did not ask for one.
        $passed = $arguments;
        $parameters = $target['parameters'];
        foreach (array_keys($arguments) as $position) {
            $parameter = $parameters ? $parameters[min($position, count($parameters) - 1)] : null;
            if ($parameter && $parameter->isPassedByReference()) {
                $passed[$position] = &$arguments[$position];
            }
        }
        ModernizeJob::$state['args'] = &$arguments;
        // What a framework's object holds is mostly the framework's, and no two versions hold the same.
        if (is_array($target['callback']) && is_object($target['callback'][0]) && !self::hasFramework()) {
            ModernizeJob::$state['self'] = $target['callback'][0];
        }
        $result = call_user_func_array($target['callback'], $passed);
        if (self::hasFramework()) {
            list($result, $arguments) = ModernizeCake::plain(array($result, $arguments));
        }
        ModernizeJob::reply(array('result' => $result));
    }

    private static function find($name)
    {
        if (!strpos($name, '::')) {
            $function = function_exists($name) ? new ReflectionFunction($name) : null;
            return $function ? array('callback' => $name, 'parameters' => $function->getParameters()) : null;
        }
        list($class, $methodName) = explode('::', $name, 2);
        if (!class_exists($class) || !method_exists($class, $methodName)) {
            $callback = array($class, $methodName);
            return is_callable($callback) ? array('callback' => $callback, 'parameters' => array()) : null;
        }
        $method = new ReflectionMethod($class, $methodName);
        $owner = new ReflectionClass($class);
        $constructor = $owner->getConstructor();
        $canMake = $owner->isInstantiable() && !($constructor && $constructor->getNumberOfRequiredParameters());
        $isOfFramework = self::hasFramework() && !$method->isStatic();
        $receiver = $isOfFramework ? ModernizeCake::make(ModernizeJob::$request['path'], $owner->getName()) : null;
        if (!$receiver) {
            $receiver = !$method->isStatic() && $canMake ? new $class() : $class;
        }
        return array('callback' => array($receiver, $methodName), 'parameters' => $method->getParameters());
    }
}

if (!defined('STDIN')) {
    define('STDIN', fopen('php://stdin', 'r'));
    define('STDOUT', fopen('php://output', 'w'));
    define('STDERR', fopen('php://stderr', 'w'));
}
do {
    try {
        // The file is loaded here so that its variables are global. What it prints while loading is not the call's.
        ob_start();
        if (version_compare(PHP_VERSION, '5.3', '>=') && is_file('/app/vendor/autoload.php')) {
            require_once '/app/vendor/autoload.php';
        }
        if (isset(ModernizeJob::$request['bootstrap'])) {
            require_once ModernizeJob::$request['bootstrap'];
            ModernizeCake::load(ModernizeJob::$request['path'], strtok(ModernizeJob::$request['name'], ':'));
        }
        require_once ModernizeJob::$request['path'];
        ob_end_clean();
        ModernizeCall::run(ModernizeJob::$request['name'], ModernizeJob::$request['args']);
    } catch (Exception $thrown) {
        ModernizeJob::failWith($thrown);
    } catch (Throwable $thrown) {
        ModernizeJob::failWith($thrown);
    }
} while (ModernizeJob::takeNextCall());
