<?php
// The host for a native PHP, 5.3 to 8: `php fastcgi_host.php NAME=VALUE...`, with the settings for the code.
// Each job is one request to a php-cgi that stays up. PHP itself clears all state between requests, and
// keeps the compiled code. Calls that share a process are one request, which pauses after each job but the last.

final class FastCgiServer
{
    const BEGIN = 1, END = 3, PARAMS = 4, STDIN = 5, STDOUT = 6, STDERR = 7;
    const RESPONDER = 1, KEEP_CONNECTION = 1, MAX_RECORD = 65535;
    const SOCKET = '/tmp/.modernize-fastcgi';

    private $process;
    private $pid;
    private $connection;
    private $descriptors;
    /** The connection on which a request waits for its next call. */
    private $pause;

    public function __construct(array $settings)
    {
        if (!extension_loaded('Zend OPcache') && is_file(ini_get('extension_dir') . '/opcache.so')) {
            $settings[] = 'zend_extension=' . ini_get('extension_dir') . '/opcache.so';
        }
        $command = 'PHP_FCGI_MAX_REQUESTS=0 exec php-cgi -C -b ' . self::SOCKET;
        foreach ($settings as $setting) {
            $command .= ' -d ' . escapeshellarg($setting);
        }
        $this->process = proc_open("$command 3<&- 4>&- 5<&- 6>&-", array(), $pipes);
        while (!$this->connection = @stream_socket_client('unix://' . self::SOCKET)) {
            $status = proc_get_status($this->process);
            if (!$status['running']) {
                fwrite(STDERR, "php-cgi cannot be started. Use an image that has it, such as one of php:*-cli.\n");
                exit(127);
            }
            usleep(1000);
        }
        unlink(self::SOCKET);
        stream_set_timeout($this->connection, 86400); // The runner keeps the time limit.
        $status = proc_get_status($this->process);
        $this->pid = $status['pid'];
        $this->waitUntilIdle(); // After this, it has opened all of its own.
        $this->descriptors = $this->countDescriptors();
    }

    /** Gives the CGI response to $take piece by piece. Returns whether the server lived to finish it. */
    public function request(array $variables, $body, $take, $pauses = null)
    {
        $params = '';
        foreach ($variables as $name => $value) {
            $params .= pack('NN', strlen($name) | 1 << 31, strlen($value) | 1 << 31) . $name . $value;
        }
        $begin = self::record(self::BEGIN, pack('nCx5', self::RESPONDER, self::KEEP_CONNECTION));
        fwrite($this->connection, $begin . self::stream(self::PARAMS, $params) . self::stream(self::STDIN, $body));
        return $this->receive($take, $pauses);
    }

    /** It answers a request for no script once it is done with all before. */
    public function waitUntilIdle()
    {
        return $this->request(array('REQUEST_METHOD' => 'GET'), '', 'strlen');
    }

    public function isPaused()
    {
        return (bool) $this->pause;
    }

    /** Like `request`, for the rest of one that has paused. */
    public function resume($take, $pauses)
    {
        fclose($this->pause);
        $this->pause = null;
        return $this->receive($take, $pauses);
    }

    /** `$pauses` is the socket to which the script connects if it is to pause. All that it has printed comes first. */
    private function pausesNext($pauses)
    {
        $ready = array($this->connection, $pauses);
        $none = null;
        stream_select($ready, $none, $none, null);
        if (!in_array($this->connection, $ready, true)) {
            $this->pause = stream_socket_accept($pauses);
        }
        return $this->isPaused();
    }

    private function receive($take, $pauses)
    {
        while (!($pauses && $this->pausesNext($pauses))) {
            if (strlen($head = stream_get_contents($this->connection, 8)) !== 8) {
                return false;
            }
            $record = unpack('x/Ctype/x2/nlength/Cpadding', $head);
            $size = $record['length'] + $record['padding'];
            $content = $size ? (string) substr(stream_get_contents($this->connection, $size), 0, $record['length']) : '';
            if ($record['type'] === self::END) {
                return true;
            }
            $record['type'] === self::STDERR ? fwrite(STDERR, $content) : $take($content);
        }
        return true;
    }

    /** A persistent database connection is the one state that outlives a request. */
    public function holdsConnections()
    {
        return !$this->isPaused() && $this->countDescriptors() > $this->descriptors;
    }

    private function countDescriptors()
    {
        return count((array) @scandir("/proc/$this->pid/fd"));
    }

    public function ending()
    {
        while (($status = proc_get_status($this->process)) && $status['running']) {
            usleep(1000);
        }
        return $status['signaled'] ? "signal {$status['termsig']}" : "exit {$status['exitcode']}";
    }

    private static function record($type, $content)
    {
        return pack('CCnnxx', 1, $type, 1, strlen($content)) . $content;
    }

    private static function stream($type, $content)
    {
        $records = '';
        for ($at = 0; $at < strlen($content); $at += self::MAX_RECORD) {
            $records .= self::record($type, substr($content, $at, self::MAX_RECORD));
        }
        return $records . self::record($type, '');
    }
}

final class FastCgiHost
{
    const REQUEST_FILE = '/tmp/.modernize-request';
    const REPLY_FILE = '/tmp/.modernize-reply';
    const RECORD_FILE = '/tmp/.modernize-probes';
    const PAUSE_SOCKET = '/tmp/.modernize-pause';

    public static function serve(FastCgiServer $server)
    {
        $requests = fopen('php://fd/3', 'r');
        $replies = fopen('php://fd/4', 'w');
        $orders = fopen('php://fd/5', 'r');
        $status = fopen('php://fd/6', 'w');
        fwrite($status, "ready\n");
        while (fgets($orders) !== false) {
            fseek($requests, 0);
            $text = stream_get_contents($requests);
            $request = json_decode($text, true);
            $lived = $request['kind'] === 'http'
                ? self::page($server, $request, $replies)
                : self::script($server, $request, $text, $replies);
            self::forwardProbeRecord();
            if (!$lived) {
                $ending = explode(' ', $server->ending());
                if ($ending[0] === 'exit') {
                    exit((int) $ending[1]);
                }
                fwrite($status, "signal $ending[1]\n");
            } elseif ($server->holdsConnections()) {
                exit(0);
            } else {
                fwrite($status, "exit 0\n");
            }
        }
    }

    private static function forwardProbeRecord()
    {
        if (file_exists(self::RECORD_FILE)) {
            file_put_contents('php://fd/7', file_get_contents(self::RECORD_FILE));
            unlink(self::RECORD_FILE);
        }
    }

    /** The reply to an `http` job is the CGI response as it is. */
    private static function page(FastCgiServer $server, array $request, $replies)
    {
        $lived = $server->request($request['server'], base64_decode($request['body']), function ($piece) use ($replies) {
            fwrite($replies, $piece);
        });
        // PHP removes the temporary files of uploads only after it has answered.
        $type = isset($request['server']['CONTENT_TYPE']) ? $request['server']['CONTENT_TYPE'] : '';
        return $lived && (stripos($type, 'multipart/') !== 0 || $server->waitUntilIdle());
    }

    private static function script(FastCgiServer $server, array $request, $text, $replies)
    {
        file_put_contents(self::REQUEST_FILE, $text);
        file_put_contents(self::REPLY_FILE, '');
        static $head;
        $head = $server->isPaused() ? $head : '';
        $take = function ($piece) use (&$head) {
            if ($head !== null) {
                $parts = explode("\r\n\r\n", $head . $piece, 2);
                list($head, $piece) = isset($parts[1]) ? array(null, $parts[1]) : array($parts[0], '');
            }
            fwrite(STDOUT, $piece);
        };
        $pauses = isset($request['goes_on']) ? stream_socket_server('unix://' . self::PAUSE_SOCKET) : null;
        $lived = $server->isPaused()
            ? $server->resume($take, $pauses)
            : $server->request($request['server'], '', $take, $pauses);
        if ($pauses) {
            @unlink(self::PAUSE_SOCKET);
        }
        fwrite($replies, (string) @file_get_contents(self::REPLY_FILE));
        return $lived;
    }
}

FastCgiHost::serve(new FastCgiServer(array_slice($argv, 1)));
