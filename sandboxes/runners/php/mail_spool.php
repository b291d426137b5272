<?php
// What mail.php does. It writes the spool as sendmail/sendmail.c does, and answers SMTP in the same way.

final class ModernizeMail
{
    const SPOOL = '/tmp/.modernize-mail';
    const UNREACHABLE = 101;

    public static function spool(array $words, $message)
    {
        $arguments = $words ? implode("\0", $words) . "\0" : '';
        $record = strlen($arguments) . ' ' . strlen($message) . "\n$arguments$message";
        return (bool) file_put_contents(self::SPOOL, $record, FILE_APPEND);
    }

    public static function send($to, $subject, $message, $headers, $options)
    {
        $head = 'To: ' . self::oneLine($to) . "\nSubject: " . self::oneLine($subject) . "\n";
        $headers = rtrim((string) $headers);
        $text = $head . ($headers === '' ? '' : "$headers\n") . "\n" . strtr((string) $message, "\0", ' ') . "\n";
        return self::spool(array_merge(array('-t', '-i'), self::words($options)), $text);
    }

    /** In the charset of mb_language(), unless the headers name one. */
    public static function sendEncoded($to, $subject, $message, $headers, $options)
    {
        $settings = mb_get_info();
        $lines = array_filter(array(rtrim((string) $headers)), 'strlen');
        $isNamed = preg_match('/^Content-Type:.*charset="?([\w-]+)/mi', $headers, $named);
        $charset = $isNamed ? $named[1] : $settings['mail_charset'];
        if (!preg_match('/^Content-Type:/mi', $headers)) {
            $lines[] = "Content-Type: text/plain; charset=$charset";
        }
        $message = mb_convert_encoding($message, $charset);
        if (preg_match('/^Content-Transfer-Encoding: *base64/mi', $headers)) {
            $message = chunk_split(base64_encode($message));
        }
        return self::send($to, mb_encode_mimeheader($subject, $charset), $message, implode("\n", $lines), $options);
    }

    public static function connect($address, &$number, &$problem)
    {
        $port = ltrim((string) strrchr($address, ':'), ':');
        if (stripos($address, 'smtp') !== false || in_array($port, explode(' ', getenv('MODERNIZE_SMTP_PORTS')), true)) {
            list($number, $problem) = array(0, '');
            return fopen('modernize-smtp://', 'r+');
        }
        list($number, $problem) = array(self::UNREACHABLE, 'Network is unreachable');
        trigger_error("fsockopen(): unable to connect to $address ($problem)", E_USER_WARNING);
        return false;
    }

    public static function run($command, $mode)
    {
        $words = self::words($command);
        if (!$words || basename(array_shift($words)) !== 'sendmail') {
            return builtin_popen($command, $mode);
        }
        return fopen('modernize-sendmail://' . urlencode(serialize($words)), 'w');
    }

    private static function oneLine($text)
    {
        return preg_replace('/(\r\n[ \t])|[\x00-\x1f\x7f]/', '$1 ', rtrim((string) $text));
    }

    /** As a shell splits them, up to a redirection. */
    private static function words($command)
    {
        preg_match_all('/(?:\'[^\']*\'|"[^"]*"|\\\\.|[^\s\'"])+/s', (string) $command, $found);
        $words = array();
        foreach ($found[0] as $word) {
            if (preg_match('/^\d?[<>|;&]/', $word)) {
                break;
            }
            $words[] = preg_replace('/\'([^\']*)\'|"([^"]*)"|\\\\(.)/s', '$1$2$3', $word);
        }
        return $words;
    }
}

/** A pipe to sendmail. */
final class ModernizeSendmailStream
{
    private $words;
    private $message = '';

    public function stream_open($path)
    {
        $this->words = unserialize(urldecode(substr($path, strlen('modernize-sendmail://'))));
        return true;
    }

    public function stream_write($data)
    {
        $this->message .= $data;
        return strlen($data);
    }

    public function stream_eof()
    {
        return true;
    }

    public function stream_close()
    {
        ModernizeMail::spool($this->words, $this->message);
    }
}

/** A connection to an SMTP server, which takes any name and password. */
final class ModernizeSmtpStream
{
    private $unread = "220 localhost ESMTP\r\n";
    private $unfinished = '';
    private $sender = null;
    private $recipients = array();
    /** Null unless one is being received. */
    private $message = null;
    /** The rest of a login. */
    private $nextAnswers = array();
    private $hasQuit = false;

    public function stream_open()
    {
        return true;
    }

    public function stream_read($size)
    {
        $piece = (string) substr($this->unread, 0, $size);
        $this->unread = (string) substr($this->unread, $size);
        return $piece;
    }

    public function stream_eof()
    {
        return $this->hasQuit && $this->unread === '';
    }

    public function stream_write($data)
    {
        $lines = explode("\n", $this->unfinished . $data);
        $this->unfinished = array_pop($lines);
        foreach ($lines as $line) {
            $answer = $this->message === null ? $this->answer(rtrim($line)) : $this->receive($line);
            $this->unread .= $answer === null ? '' : "$answer\r\n";
        }
        return strlen($data);
    }

    private function receive($line)
    {
        if ($line !== ".\r" && $line !== '.') {
            $this->message .= preg_replace('/^\./', '', $line) . "\n";
            return null;
        }
        ModernizeMail::spool(array_merge(array('-i', '-f', $this->sender, '--'), $this->recipients), $this->message);
        return $this->startOver(null);
    }

    private function startOver($sender)
    {
        list($this->sender, $this->recipients, $this->message) = array($sender, array(), null);
        return '250 OK';
    }

    private function answer($line)
    {
        if ($this->nextAnswers) {
            return array_shift($this->nextAnswers);
        }
        $address = preg_match('/: *(?:<([^>]*)|(\S*))/', $line, $found) ? end($found) : '';
        switch (strtoupper(substr($line, 0, 4))) {
            case 'EHLO':
                return "250-localhost\r\n250-8BITMIME\r\n250-SMTPUTF8\r\n250-STARTTLS\r\n250 AUTH LOGIN PLAIN";
            case 'STAR':
                return '220 Go ahead';
            case 'AUTH':
                $questions = stripos($line, ' LOGIN') === 4 ? array('334 VXNlcm5hbWU6', '334 UGFzc3dvcmQ6') : array('334 ');
                $this->nextAnswers = array_slice($questions, substr_count($line, ' ') > 1 ? 1 : 0);
                $this->nextAnswers[] = '235 Accepted';
                return array_shift($this->nextAnswers);
            case 'MAIL':
                return $this->startOver($address);
            case 'RCPT':
                if ($this->sender === null) {
                    break;
                }
                $this->recipients[] = $address;
                return '250 OK';
            case 'DATA':
                if (!$this->recipients) {
                    break;
                }
                $this->message = '';
                return '354 Go ahead';
            case 'HELO':
            case 'RSET':
                return $this->startOver(null);
            case 'NOOP':
                return '250 OK';
            case 'QUIT':
                $this->hasQuit = true;
                return '221 Bye';
        }
        return '503 Not now';
    }
}

stream_wrapper_register('modernize-sendmail', 'ModernizeSendmailStream');
stream_wrapper_register('modernize-smtp', 'ModernizeSmtpStream');
