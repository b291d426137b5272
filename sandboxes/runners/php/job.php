<?php
// What a call and a view share: the request, and one reply however the code ends. Runs on PHP 5.2 to 8.

require dirname(__FILE__) . '/values.php';

final class ModernizeJob
{
    // Only the command-line interpreter can reach the runner's descriptors, so the host passes these files on.
    const REQUEST_FILE = '/tmp/.modernize-request';
    const REPLY_FILE = '/tmp/.modernize-reply';
    const PAUSE_SOCKET = 'unix:///tmp/.modernize-pause';

    public static $request;
    /** What a call may change, `args` and `self`. It is sent however the call ends. */
    public static $state = array();
    private static $rest;
    private static $hasReplied = false;

    public static function start()
    {
        self::readRequest();
        register_shutdown_function(array(__CLASS__, 'atShutdown'));
    }

    /** Runs the rest of the job. The WebAssembly host starts later jobs here, if only their variables differ. */
    public static function checkpoint($rest)
    {
        if (isset($_SERVER['MODERNIZE_CHECKPOINT'])) {
            self::$rest = $rest;
            usleep((int) $_SERVER['MODERNIZE_CHECKPOINT']);
            self::$rest = null; // The host took no checkpoint.
        }
        call_user_func($rest);
    }

    /** False if the request is to end. Otherwise it waits for the next job, which is another call in it. */
    public static function takeNextCall()
    {
        if (empty(self::$request['goes_on'])) {
            return false;
        }
        if (class_exists('ModernizeProbes', false)) {
            ModernizeProbes::write();
        }
        if (headers_sent()) { // Otherwise nothing was printed, and this would send them.
            flush();
        }
        self::pause();
        self::$state = array();
        self::$hasReplied = false;
        self::readRequest();
        putenv('MODERNIZE_CLOCK=' . self::$request['clock']);
        foreach (self::$request['env'] as $name => $value) {
            putenv("$name=$value");
            $_SERVER[$name] = $_ENV[$name] = $value;
        }
        $input = is_resource(STDIN) ? stream_get_meta_data(STDIN) : array();
        if (!empty($input['seekable'])) { // Only the first of these drops what was read ahead.
            fseek(STDIN, 0, SEEK_END);
            rewind(STDIN);
        }
        return true;
    }

    private static function pause()
    {
        if (isset($_SERVER['MODERNIZE_PAUSE'])) {
            usleep((int) $_SERVER['MODERNIZE_PAUSE']);
            return;
        }
        $host = stream_socket_client(self::PAUSE_SOCKET);
        stream_set_timeout($host, 86400);
        fread($host, 1);
        fclose($host);
    }

    public static function atShutdown()
    {
        if (self::$rest) {
            clearstatcache();
            ModernizePrelude::makeScratchFolders();
            self::readRequest();
            call_user_func(self::$rest);
        } elseif (!self::$hasReplied) {
            self::$request['goes_on'] = false;
            self::replyCutShort();
        }
    }

    private static function readRequest()
    {
        self::$request = json_decode(file_get_contents(self::REQUEST_FILE), true);
    }

    public static function reply(array $fields)
    {
        $members = array();
        $fields['headers'] = headers_list();
        $fields['goes_on'] = !empty(self::$request['goes_on']);
        foreach ($fields + self::$state as $name => $value) {
            $isState = isset(self::$state['self']) && $value === self::$state['self'];
            $members[] = "\"$name\":" . ModernizeValues::encode($value, $isState);
        }
        self::write('{' . implode(',', $members) . '}');
    }

    public static function fail($type, $message, array $more = array())
    {
        $message = preg_match('//u', $message) ? $message : addcslashes($message, "\200..\377");
        self::reply(array('error' => array('type' => $type, 'message' => $message) + $more));
    }

    public static function failWith($thrown)
    {
        // PHP lists an alias among the declared classes, in lower case.
        $names = array();
        foreach (get_declared_classes() as $class) {
            if ($thrown instanceof $class) {
                $names = array_merge($names, ModernizeValues::namesOf($class));
            }
        }
        $own = ModernizeValues::namesOf(get_class($thrown));
        $isRaised = $thrown instanceof Exception && !$thrown instanceof ErrorException;
        $message = "{$thrown->getMessage()} in {$thrown->getFile()} on line {$thrown->getLine()}";
        $more = array('names' => $names, 'is_raised' => $isRaised);
        self::fail($own[0], $message, $more + ModernizeValues::dataOfError($thrown));
    }

    /** A fatal error takes the name of what PHP 7 throws in its place, so that the same fault agrees. */
    private static function replyCutShort()
    {
        $error = error_get_last();
        $types = array(
            E_ERROR => 'Error',
            E_CORE_ERROR => 'Error',
            E_COMPILE_ERROR => 'Error',
            E_USER_ERROR => 'Error',
            E_RECOVERABLE_ERROR => 'Error',
            E_PARSE => 'ParseError',
        );
        if (!$error || !isset($types[$error['type']])) {
            self::fail('exit', 'the code called exit');
            return;
        }
        $type = preg_match('/^Argument \d+ passed to /', $error['message']) ? 'TypeError' : $types[$error['type']];
        $message = "{$error['message']} in {$error['file']} on line {$error['line']}";
        self::fail($type, $message, array('is_raised' => $error['type'] === E_USER_ERROR));
    }

    private static function write($reply)
    {
        self::$hasReplied = true;
        file_put_contents(self::REPLY_FILE, $reply);
    }
}

ModernizeJob::start();
