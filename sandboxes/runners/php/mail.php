<?php
// The ways to send mail, for the WebAssembly build, which can start no program and open no socket. Runs on PHP 5.2.
// wasm_mail.mjs has renamed the built-in functions. This file is compiled for every request, so the work is in another.

function mail($to, $subject, $message, $headers = '', $options = '')
{
    require_once dirname(__FILE__) . '/mail_spool.php';
    return ModernizeMail::send($to, $subject, $message, $headers, $options);
}

function mb_send_mail($to, $subject, $message, $headers = '', $options = '')
{
    require_once dirname(__FILE__) . '/mail_spool.php';
    return ModernizeMail::sendEncoded($to, $subject, $message, $headers, $options);
}

function fsockopen($host, $port = -1, &$number = null, &$problem = null, $timeout = 60)
{
    require_once dirname(__FILE__) . '/mail_spool.php';
    return ModernizeMail::connect($port > 0 ? "$host:$port" : $host, $number, $problem);
}

function pfsockopen($host, $port = -1, &$number = null, &$problem = null, $timeout = 60)
{
    return fsockopen($host, $port, $number, $problem);
}

function stream_socket_client($address, &$number = null, &$problem = null, $timeout = 60, $flags = 0, $context = null)
{
    return fsockopen($address, -1, $number, $problem);
}

function stream_socket_enable_crypto($stream, $enables)
{
    return true; // Every connection is to the mail server.
}

function popen($command, $mode)
{
    require_once dirname(__FILE__) . '/mail_spool.php';
    return ModernizeMail::run($command, $mode);
}

function pclose($stream)
{
    $about = stream_get_meta_data($stream);
    return $about['stream_type'] === 'user-space' ? (int) !fclose($stream) : builtin_pclose($stream);
}
