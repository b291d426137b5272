// The host for PHP 5.2: `node wasm_host.mjs SAPI NAME=VALUE...`, with the settings for the code.
// SAPI is `cli` for programs, and `cgi` for all else.
import fs from 'node:fs';
import { WasmPhp, writeTo } from './wasm_php.mjs';

const REQUEST_FILE = '/tmp/.modernize-request';
const REPLY_FILE = '/tmp/.modernize-reply';
const [STDOUT, STDERR, REQUEST, REPLY, ORDERS, STATUS] = [1, 2, 3, 4, 5, 6];
const RETIRE_AT_BYTES = 96 * 1024 ** 2;
const SIGSEGV = 11;
const NOTHING = new Uint8Array();

const ignore = () => {};
const streams = { onHeaders: ignore, onStdout: writeTo(STDOUT), onStderr: writeTo(STDERR) };

function readRequest() {
  const text = Buffer.alloc(fs.fstatSync(REQUEST).size);
  fs.readSync(REQUEST, text, 0, text.length, 0);
  return text;
}

/** Replies with a CGI response, as php-cgi does. */
function page(php, request) {
  const [head, body] = [[], []];
  const keepIn = (pieces) => (bytes) => pieces.push(Buffer.from(bytes));
  let size = 0;
  const onStdout = (bytes) => {
    keepIn(body)(bytes);
    // Past the output limit the runner has to see it, and will end the job.
    if ((size += bytes.length) > request.output_bytes) body.splice(0).forEach(writeTo(REPLY));
  };
  php.request(request.server, Buffer.from(request.body, 'base64'), { ...streams, onHeaders: keepIn(head), onStdout });
  // This is JSON but for control characters and bytes that are not UTF-8.
  const sent = Buffer.concat(head).toString('latin1');
  const [, status = '200', list = ''] = /"status": (\d+), "headers": \[(.*?)"__terminator__"/s.exec(sent) ?? [];
  const headers = [...list.matchAll(/"((?:[^"\\]|\\.)*)",\n/gs)].map(([, line]) => line.replace(/\\(.)/gs, '$1'));
  writeTo(REPLY)(Buffer.from([`Status: ${status}`, ...headers, '', ''].join('\r\n'), 'latin1'));
  writeTo(REPLY)(Buffer.concat(body));
  return 0;
}

function passRequest(text) {
  fs.writeFileSync(REQUEST_FILE, text);
  fs.writeFileSync(REPLY_FILE, '');
}

function passReply() {
  if (fs.existsSync(REPLY_FILE)) writeTo(REPLY)(fs.readFileSync(REPLY_FILE));
}

/** Ends the job and takes the next, while the script waits in the middle of its request. Gives that job's clock. */
function takeNextCall() {
  passReply();
  fs.writeSync(STATUS, 'exit 0\n');
  if (!fs.readSync(ORDERS, Buffer.alloc(64))) process.exit(0);
  const text = readRequest();
  passRequest(text);
  return JSON.parse(text).clock;
}

function script(php, request, text) {
  passRequest(text);
  const key = request.kind === 'view' ? JSON.stringify({ ...request, variables: null }) : null;
  if (request.goes_on) php.requestOfCalls(request.server, streams, takeNextCall);
  else php.request(request.server, NOTHING, streams, key);
  // After a checkpoint, a fatal error or an exit leaves no PHP code to reply. A whole run then says which it was.
  if (key && fs.statSync(REPLY_FILE, { throwIfNoEntry: false })?.size === 0) php.request(request.server, NOTHING, streams);
  passReply();
  return 0;
}

function program(php, request) {
  const asGiven = (word) => (typeof word === 'string' ? word : Buffer.from(word.$bytes, 'base64'));
  const env = Object.fromEntries(Object.entries(request.env).map(([name, value]) => [name, asGiven(value)]));
  return php.command([request.path, ...request.argv.map(asGiven)], { ...env, MODERNIZE_CLOCK: String(request.clock) }, streams);
}

const [sapi, ...settings] = process.argv.slice(2);
const php = await WasmPhp.load(settings, sapi === 'cli' ? null : sapi);
fs.writeSync(STATUS, 'ready\n');
while (fs.readSync(ORDERS, Buffer.alloc(64))) {
  const text = readRequest();
  const request = JSON.parse(text);
  try {
    const status = ({ http: page, program }[request.kind] ?? script)(php, request, text) & 255;
    if (php.memoryBytes > RETIRE_AT_BYTES) process.exit(status);
    fs.writeSync(STATUS, `exit ${status}\n`);
  } catch (trap) {
    // What traps here, such as endless recursion, is a segmentation fault in a native build.
    fs.writeSync(STDERR, `PHP 5.2 crashed: ${trap?.message ?? trap}\n`);
    fs.writeSync(STATUS, `signal ${SIGSEGV}\n`);
  }
}
