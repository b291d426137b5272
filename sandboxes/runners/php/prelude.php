<?php
// Runs before every script, on PHP 5.2 to 8. It leaves no variable in the global scope.

final class ModernizePrelude
{
    const ROOT = '/app';
    const SCRATCH = '/tmp/framework/';
    const SEED = 20240229;

    public static function run()
    {
        chdir('/work');
        self::fixClock();
        self::takeSettings();
        self::setZone();
        $seed = self::SEED + (isset($_SERVER['MODERNIZE_SEED']) ? (int) $_SERVER['MODERNIZE_SEED'] : 0);
        mt_srand($seed);
        srand($seed);
        $folders = array('.', self::ROOT, dirname($_SERVER['SCRIPT_FILENAME']), get_include_path());
        set_include_path(implode(PATH_SEPARATOR, $folders));
        set_error_handler(array(__CLASS__, 'keepOffThePage'), E_ALL);
        if (getenv('MODERNIZE_SQLITE2')) {
            require dirname(__FILE__) . '/sqlite2.php';
        }
        if (getenv('MODERNIZE_SUPPLIED')) {
            foreach (explode(' ', 'bridge ' . getenv('MODERNIZE_SUPPLIED')) as $name) {
                require dirname(__FILE__) . "/extensions/$name.php";
            }
        }
        if (function_exists('builtin_fsockopen')) {
            require dirname(__FILE__) . '/mail.php';
        }
        if (getenv('MODERNIZE_FRAMEWORK')) {
            self::makeRoomFor(getenv('MODERNIZE_FRAMEWORK'));
        }
    }

    /** Warnings go to stderr even where the code has turned display_errors on. */
    public static function keepOffThePage($level, $message)
    {
        ini_set('display_errors', '0');
        // An application that defines these itself is not to blame for finding them taken.
        return getenv('MODERNIZE_FRAMEWORK') && preg_match('/^Constant (TMP|LOGS|CACHE) already defined/', $message);
    }

    private static function fixClock()
    {
        // uniqid() waits for the clock to move, so it is shown to the fixed clock as the one caller for which it does.
        if (version_compare(PHP_VERSION, '5.3', '>=')) {
            putenv('MODERNIZE_CLOCK_MARK=1');
            // Before 7.2, PHP reads another form of zone data.
            $zones = version_compare(PHP_VERSION, '7.2', '>=') ? 'zones' : 'zones-5';
            putenv('MODERNIZE_PHP_ZONES=' . dirname(__FILE__) . "/$zones");
            uniqid();
            putenv('MODERNIZE_PHP_ZONES');
            putenv('MODERNIZE_CLOCK_MARK');
        }
        $now = $_SERVER['MODERNIZE_CLOCK'];
        putenv("MODERNIZE_CLOCK=$now");
        $_SERVER['REQUEST_TIME'] = (int) $now;
        if (isset($_SERVER['REQUEST_TIME_FLOAT'])) {
            $_SERVER['REQUEST_TIME_FLOAT'] = (float) $now;
        }
    }

    /** A server in a zone has that as its date.timezone, since from 5.4 on PHP heeds neither TZ nor the system. */
    private static function setZone()
    {
        $zone = ltrim((string) (isset($_SERVER['TZ']) ? $_SERVER['TZ'] : getenv('TZ')), ':');
        $isNamed = $zone !== '' && is_file(dirname(__FILE__) . "/../zoneinfo/$zone");
        if ($zone !== ini_get('date.timezone') && $isNamed && !getenv('MODERNIZE_OWN_DATE_TIMEZONE')) {
            ini_set('date.timezone', $zone);
        }
        // An older PHP puts TZ before that setting, even if the code sets it. Servers do not have the variable.
        if (version_compare(PHP_VERSION, '5.4', '<') && !getenv('MODERNIZE_OWN_TZ')) {
            putenv('TZ=');
        }
    }

    /** The binding's `env`. A host that stays up has only the environment of its first job. */
    private static function takeSettings()
    {
        $settings = isset($_SERVER['MODERNIZE_ENV']) ? array_filter(explode('&', $_SERVER['MODERNIZE_ENV'])) : array();
        foreach ($settings as $setting) {
            list($name, $value) = array_map('urldecode', explode('=', $setting));
            putenv("$name=$value");
            $_SERVER[$name] = $_ENV[$name] = $value;
        }
    }

    public static function makeScratchFolders()
    {
        if (!is_dir(self::SCRATCH)) {
            foreach (array('', 'logs', 'sessions', 'cache', 'cache/models', 'cache/persistent', 'cache/views') as $name) {
                mkdir(self::SCRATCH . $name);
            }
        }
    }

    /** The code's own folder is read-only, so the framework's caches and logs move to /tmp. */
    private static function makeRoomFor($framework)
    {
        self::makeScratchFolders();
        define('TMP', self::SCRATCH);
        if ($framework === 'cakephp4') {
            define('LOGS', TMP . 'logs/');
            define('CACHE', TMP . 'cache/');
            spl_autoload_register(array(__CLASS__, 'loadApplicationClass'));
        }
        register_shutdown_function('register_shutdown_function', array(__CLASS__, 'forwardErrorLog')); // To be last.
    }

    /** For a vendor folder that was not built with this application's composer.json. Composer's loader goes first. */
    public static function loadApplicationClass($class)
    {
        $file = self::ROOT . '/src/' . strtr(substr($class, strlen('App\\')), '\\', '/') . '.php';
        if (strpos($class, 'App\\') === 0 && is_file($file)) {
            require_once $file;
        }
    }

    /** Behind a framework's error page, only its log says what went wrong. */
    public static function forwardErrorLog()
    {
        $log = self::SCRATCH . 'logs/error.log';
        if (is_file($log)) {
            file_put_contents('php://stderr', file_get_contents($log));
            unlink($log);
        }
    }
}

// A build has no clock, and needs none of this.
if (isset($_SERVER['MODERNIZE_CLOCK'])) {
    ModernizePrelude::run();
}
