<?php
// PHP values to and from the tagged JSON of requests and replies. Runs on PHP 5.2 to 8.

final class ModernizeValues
{
    const MAX_DEPTH = 100;
    const MAX_ITEMS = 100000;
    /** Of objects that are met again. In a web of them, the paths to each can be too many to follow. */
    const MAX_REPEATS = 2000;

    private static $escapes = array();
    private static $met = array();
    private static $repeats = 0;

    /** $builders gives a callback for each further tag, such as '@entity'. */
    public static function decode($value, array $builders = array())
    {
        if (!is_array($value)) {
            return $value;
        }
        $tag = count($value) === 1 ? key($value) : null;
        if ($tag === '$bytes') {
            return base64_decode($value[$tag]);
        }
        if ($tag === '$decimal') {
            return $value[$tag];
        }
        if ($tag === '$float') {
            $special = array('nan' => NAN, 'inf' => INF, '-inf' => -INF);
            return isset($special[$value[$tag]]) ? $special[$value[$tag]] : (float) $value[$tag];
        }
        if (in_array($tag, array('@entity', '@resultset', '@date', '@datetime'), true)) {
            $content = self::decode($value[$tag], $builders);
            return isset($builders[$tag]) ? call_user_func($builders[$tag], $content) : $content;
        }
        $decoded = array();
        if ($tag === '$map' || $tag === '$ordered') {
            foreach ($value[$tag] as $pair) {
                $decoded[self::decode($pair[0])] = self::decode($pair[1], $builders);
            }
            return $decoded;
        }
        foreach ($value as $key => $item) {
            $decoded[$key] = self::decode($item, $builders);
        }
        return $decoded;
    }

    /**
     * json_encode() would lose digits and bytes, and lose them differently in each version of PHP.
     * With $isState, the value is what an object holds for its own use: no generator or connection in it is read.
     */
    public static function encode($value, $isState = false, array $enclosing = array())
    {
        if (is_string($value)) {
            return self::text($value);
        }
        if (is_int($value)) {
            return (string) $value;
        }
        if (is_float($value)) {
            return '{"$float":"' . self::spell($value) . '"}';
        }
        if ($value === null || is_bool($value)) {
            return $value === null ? 'null' : ($value ? 'true' : 'false');
        }
        if (count($enclosing) >= self::MAX_DEPTH) {
            return '{"$cut":"the value is nested more than ' . self::MAX_DEPTH . ' deep"}';
        }
        if (is_array($value)) {
            $enclosing[] = null;
            if (!$value || array_keys($value) === range(0, count($value) - 1)) {
                return '[' . implode(',', self::items($value, $isState, $enclosing)) . ']';
            }
            return '{"$ordered":' . self::pairs($value, $isState, $enclosing) . '}';
        }
        if (is_resource($value) || gettype($value) !== 'object') {
            return '{"$opaque":"resource"}';
        }
        if (in_array($value, $enclosing, true)) {
            return '"*RECURSION*"';
        }
        $enclosing[] = $value;
        return self::instance($value, $isState, $enclosing);
    }

    /** The class's name without its namespace, then with more and more of it, as PHP 5.2 would spell that. */
    public static function namesOf($class)
    {
        $names = array();
        $parts = explode('\\', strpos($class, "@anonymous") ? 'class@anonymous' : $class);
        for ($count = 1; $count <= count($parts); $count++) {
            $names[] = implode('_', array_slice($parts, -$count));
        }
        return $names;
    }

    private static function instance($object, $isState, array $enclosing)
    {
        if ($object instanceof DateTime || $object instanceof DateTimeInterface) {
            return self::text($object->format('c'));
        }
        if ($object instanceof Closure) {
            return '{"$opaque":"Closure"}';
        }
        $names = self::namesOf(get_class($object));
        $isError = $object instanceof Exception || $object instanceof Throwable;
        $seen = self::seen($object);
        if (($isState && !$isError && !$seen && !self::isData($object)) || self::isMetTooOften($object)) {
            return '{"$opaque":' . self::text($names[0]) . '}';
        }
        if ($object instanceof Generator) {
            return self::iterator($object, $enclosing);
        }
        // An exception's other fields hold paths and line numbers, which no port keeps.
        $stored = $isError ? array('message' => $object->getMessage(), 'code' => $object->getCode()) : (array) $object;
        if (!$stored && !$seen && self::isOutOfSight($object)) {
            return '{"$opaque":' . self::text($names[0]) . '}';
        }
        $inherited = ($isState || $seen) && !$isError ? self::namesOfLibraries($object) : array();
        $fields = $private = array();
        foreach ($stored as $scoped => $field) {
            $parts = explode("\0", (string) $scoped); // A private or protected field's name starts with its scope.
            $name = end($parts);
            if (in_array($name, $inherited, true)) {
                continue;
            }
            // PHP 4 had only the underscore. An object with no class of its own is a record, and has no secrets.
            $isPrivate = count($parts) > 1 || (strpos($name, '_') === 0 && $names[0] !== 'stdClass');
            if ($isPrivate) {
                $private[] = $name;
            }
            $fields[] = '[' . self::text($name) . ',' . self::encode($field, $isState || $isPrivate, $enclosing) . ']';
        }
        foreach ($seen as $name => $field) {
            $fields[] = '[' . self::text($name) . ',' . self::encode($field, $isState, $enclosing) . ']';
        }
        return '{"$object":{"class":' . self::text($names[0]) . ',"aliases":' . self::encode($names)
            . ',"private":' . self::encode($private) . ',"fields":[' . implode(',', $fields) . ']}}';
    }

    /** What a caller sees of one of PHP's own objects that keeps its content in no field. */
    private static function seen($object)
    {
        if ($object instanceof DOMNode) {
            return self::node($object);
        }
        if ($object instanceof SimpleXMLElement) {
            return array('asXML' => @$object->asXML());
        }
        if ($object instanceof DateTimeZone) {
            return array('timezone' => $object->getName());
        }
        if ($object instanceof DOMNodeList) {
            return array('items' => iterator_to_array($object, false));
        }
        foreach (array('SplDoublyLinkedList', 'SplHeap', 'SplPriorityQueue', 'SplObjectStorage') as $class) {
            if ($object instanceof $class) {
                return array('items' => iterator_to_array(clone $object, false)); // Reading a heap empties it.
            }
        }
        return array();
    }

    private static function node(DOMNode $node)
    {
        $attributes = $children = array();
        foreach ($node instanceof DOMElement ? $node->attributes : array() as $attribute) {
            $attributes[$attribute->nodeName] = $attribute->nodeValue;
        }
        ksort($attributes, SORT_STRING);
        $isParent = $node instanceof DOMElement || $node instanceof DOMDocument || $node instanceof DOMDocumentFragment;
        for ($child = $isParent ? $node->firstChild : null; $child; $child = $child->nextSibling) {
            $children[] = $child;
        }
        return array(
            'nodeName' => $node->nodeName,
            'nodeValue' => $isParent ? null : $node->nodeValue,
            'namespaceURI' => $node->namespaceURI,
            'attributes' => $attributes,
            'childNodes' => $children,
        );
    }

    /** Whether an object that shows no field may hold something all the same. */
    private static function isOutOfSight($object)
    {
        $class = new ReflectionClass($object);
        $containers = array('stdClass', 'ArrayObject', 'ArrayIterator', 'SplFixedArray');
        return $class->isInternal() && !in_array($class->getName(), $containers, true);
    }

    /** What a handler can tell of an exception beside its class and its words. */
    public static function dataOfError($thrown)
    {
        $bases = $fields = $details = array();
        $class = new ReflectionClass($thrown);
        // The codes of an extension's errors, such as PDO's, change with its version.
        if (!$class->isInternal() || in_array($class->getExtensionName(), array(false, 'Core', 'SPL'), true)) {
            $fields['code'] = $thrown->getCode();
        }
        $inherited = array_merge(self::namesOfLibraries($thrown), array('string', 'trace', 'previous'));
        foreach (self::isOwn($class) ? (array) $thrown : array() as $scoped => $field) {
            $parts = explode("\0", (string) $scoped);
            $name = end($parts);
            if (in_array($name, $inherited, true) || is_object($field)) {
                continue;
            }
            if (count($parts) > 1 || strpos($name, '_') === 0) {
                $details[$name] = $field;
            } else {
                $fields[$name] = $field;
            }
        }
        for (; self::isOwn($class) && ($base = $class->getParentClass()); $class = $base) {
            if ($base->isInternal() || self::isOwn($base)) {
                $names = self::namesOf($base->getName());
                $bases[] = array('', $names[0]);
            }
        }
        return array('bases' => $bases, 'data' => array('fields' => $fields, 'details' => $details));
    }

    private static function isMetTooOften($object)
    {
        $id = spl_object_hash($object);
        $isMet = isset(self::$met[$id]);
        self::$met[$id] = $object; // It is kept, so that no later object gets its hash.
        return $isMet && ++self::$repeats > self::MAX_REPEATS;
    }

    private static function isData($object)
    {
        return get_class($object) === 'stdClass' || $object instanceof ArrayObject
            || self::isOwn(new ReflectionClass($object));
    }

    private static function isOwn(ReflectionClass $class)
    {
        return !$class->isInternal() && !preg_match('#/(vendors?|cake|lib/Cake)/#', $class->getFileName());
    }

    /** The fields that a base in a library declares. They change with the library's version. */
    private static function namesOfLibraries($object)
    {
        $names = array();
        for ($class = new ReflectionClass($object); $class; $class = $class->getParentClass()) {
            foreach (self::isOwn($class) ? array() : $class->getProperties() as $property) {
                $names[] = $property->getName();
            }
        }
        return $names;
    }

    private static function iterator($generator, array $enclosing)
    {
        $encoded = array();
        foreach ($generator as $item) {
            if (count($encoded) === self::MAX_ITEMS) {
                $encoded[] = '{"$cut":"the generator has more than ' . number_format(self::MAX_ITEMS) . ' items"}';
                break;
            }
            $encoded[] = self::encode($item, false, $enclosing);
        }
        return '{"$iterator":[' . implode(',', $encoded) . ']}';
    }

    private static function items(array $items, $isState, array $enclosing)
    {
        $encoded = array();
        foreach ($items as $item) {
            $encoded[] = self::encode($item, $isState, $enclosing);
        }
        return $encoded;
    }

    private static function pairs(array $items, $isState, array $enclosing)
    {
        $encoded = array();
        foreach ($items as $key => $item) {
            $encoded[] = '[' . self::encode($key) . ',' . self::encode($item, $isState, $enclosing) . ']';
        }
        return '[' . implode(',', $encoded) . ']';
    }

    private static function spell($number)
    {
        if (is_nan($number) || is_infinite($number)) {
            return is_nan($number) ? 'nan' : ($number > 0 ? 'inf' : '-inf');
        }
        return sprintf('%.17e', $number);
    }

    private static function text($text)
    {
        if (!preg_match('//u', $text)) {
            return '{"$bytes":"' . base64_encode($text) . '"}';
        }
        if (!self::$escapes) {
            foreach (array_merge(range(0, 31), array(ord('"'), ord('\\'))) as $code) {
                self::$escapes[chr($code)] = sprintf('\u%04x', $code);
            }
        }
        return '"' . strtr($text, self::$escapes) . '"';
    }
}
