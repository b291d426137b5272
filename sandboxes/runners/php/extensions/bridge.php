<?php
// What the extensions that are written in PHP share: the host's connections, resources and warnings. Runs on PHP 5.2.
// The host renames the built-in functions that are defined here, by making their first letter `_`.

/** An argument that was left out. An explicit null is no link, and gets a warning. */
define('MODERNIZE_ABSENT', "\0absent");

/** A stream is the one resource that can own an object. */
final class ModernizeResource
{
    public $object;

    public function stream_open() { return true; }
    public function stream_eof() { return true; }
}

stream_wrapper_register('modernize', 'ModernizeResource');

final class ModernizeBridge
{
    const BY_NAME = 1;
    const BY_NUMBER = 2;

    /** Gives an order to wasm_databases.mjs. The answer is null if the connection is lost. */
    public static function ask(array $words)
    {
        $order = pack('l', count($words));
        foreach ($words as $word) {
            $order .= $word === null ? pack('l', -1) : pack('l', strlen($word)) . $word;
        }
        return unserialize(post_message_to_js($order));
    }

    /** A new connection's number, or null. */
    public static function connect($engine)
    {
        $number = self::ask(array('connect', $engine));
        if (!$number) {
            self::lack("the sandbox has no $engine server");
        }
        return $number;
    }

    /** Makes the run say `sandbox-lacks`, whatever the code does next. */
    public static function lack($message)
    {
        list($function, $file, $line) = self::caller();
        self::ask(array('lacks', "$function(): $message in $file on line $line"));
        return false;
    }

    /** The functions exist, as they did, and a call of one is a lack of the sandbox. */
    public static function leaveOut($prefix, $names)
    {
        $body = '{ return ModernizeBridge::lack("the sandbox\'s PHP 5.2 does not supply this function"); }';
        eval(preg_replace('/\w+/', "function $prefix\$0() $body", $names));
    }

    public static function define($prefix, array $constants)
    {
        foreach ($constants as $name => $value) {
            define($prefix . $name, $value);
        }
    }

    /** A resource that stands for the object, and frees it along with itself. */
    public static function resourceFor($object)
    {
        $resource = fopen('modernize://', 'r');
        $about = stream_get_meta_data($resource);
        $about['wrapper_data']->object = $object;
        return $resource;
    }

    /** Null for anything else. */
    public static function objectOf($resource)
    {
        $about = is_resource($resource) && _et_resource_type($resource) === 'stream' ? stream_get_meta_data($resource) : null;
        return isset($about['wrapper_data']) && $about['wrapper_data'] instanceof ModernizeResource ? $about['wrapper_data']->object : null;
    }

    /** The object, or else null and the warning about a resource of the wrong kind. */
    public static function expect($resource, $class, $kind)
    {
        $object = self::objectOf($resource);
        if ($object instanceof $class) {
            return $object;
        }
        $isClosed = gettype($resource) === 'unknown type';
        $subject = $isClosed ? (int) $resource : (is_resource($resource) ? 'supplied resource' : 'supplied argument');
        self::warn("$subject is not a valid $kind resource");
    }

    /** Whether PHP's own functions would take it as a string. */
    public static function isText($value, $position)
    {
        if (is_scalar($value) || $value === null || (is_object($value) && method_exists($value, '__toString'))) {
            return true;
        }
        return self::wrongType($value, $position, 'string');
    }

    public static function wrongType($value, $position, $expected)
    {
        $given = strtolower(gettype($value));
        return self::warn("expects parameter $position to be $expected, $given given", E_WARNING, ' ');
    }

    /** As a built-in function warns: at the caller's line, and at a level that trigger_error() refuses. Gives false. */
    public static function warn($message, $level = E_WARNING, $separator = ': ')
    {
        list($function, $file, $line) = self::caller();
        $message = "$function()$separator$message";
        $handler = set_error_handler(array(__CLASS__, 'decline'));
        try {
            $isHandled = is_callable($handler) && call_user_func($handler, $level, $message, $file, $line, array()) !== false;
        } catch (Exception $thrown) {
            restore_error_handler();
            throw $thrown;
        }
        if (!$isHandled) {
            @trigger_error($message, E_USER_WARNING); // For error_get_last().
            if (error_reporting() & $level) {
                $name = $level === E_NOTICE ? 'Notice' : 'Warning';
                file_put_contents('php://stderr', "PHP $name:  $message in $file on line $line\n");
            }
        }
        restore_error_handler();
        return false;
    }

    public static function decline()
    {
        return false;
    }

    /** A row as the fetch functions give it: by name, by number, or by both. */
    public static function shaped(array $row, array $names, $mode)
    {
        if (get_magic_quotes_runtime()) {
            foreach (array_filter($row, 'is_string') as $n => $value) {
                $row[$n] = addslashes($value);
            }
        }
        if ($mode == self::BY_NUMBER) {
            return $row;
        }
        if ($mode == self::BY_NAME) {
            return array_combine($names, $row);
        }
        $both = array();
        foreach ($names as $n => $name) {
            $both[$n] = $row[$n];
            $both[$name] = $row[$n];
        }
        return $both;
    }

    /** As the fetch_object functions make one: the properties are set before the constructor runs. */
    public static function objectFrom(array $row, $class, $arguments)
    {
        if (strcasecmp($class, 'stdClass') === 0) {
            return (object) $row;
        }
        $reflection = new ReflectionClass($class);
        $members = array();
        foreach ($row as $name => $value) {
            $property = $reflection->hasProperty($name) ? $reflection->getProperty($name) : null;
            $scope = !$property || $property->isPublic() ? '' : ($property->isPrivate() ? "\0$reflection->name\0" : "\0*\0");
            $members[$scope . $name] = $value;
        }
        $object = unserialize('O:' . strlen($class) . ":\"$class\"" . substr(serialize($members), 1));
        if ($constructor = $reflection->getConstructor()) {
            call_user_func_array(array($object, $constructor->name), (array) $arguments);
        }
        return $object;
    }

    /** The function that the application called, and where. */
    private static function caller()
    {
        $function = '';
        foreach (debug_backtrace(false) as $frame) {
            $name = (isset($frame['class']) ? "$frame[class]::" : '') . $frame['function'];
            $function = preg_match('/^(mysql|pg_)/', $name) ? $name : $function;
            if (isset($frame['file']) && strpos($frame['file'], dirname(__FILE__)) !== 0) {
                return array($function, $frame['file'], $frame['line']);
            }
        }
        return array($function, 'Unknown', 0);
    }
}

function extension_loaded($name)
{
    return _xtension_loaded($name) || in_array(strtolower($name), explode(' ', getenv('MODERNIZE_SUPPLIED')), true);
}

function get_loaded_extensions($ofZend = false)
{
    return array_merge(_et_loaded_extensions($ofZend), $ofZend ? array() : explode(' ', getenv('MODERNIZE_SUPPLIED')));
}

function get_resource_type($resource)
{
    $object = ModernizeBridge::objectOf($resource);
    return $object ? $object->resourceType : _et_resource_type($resource);
}
