// PHP 5.2 as a WebAssembly module, put back to its first state before every run.
import { webcrypto } from 'node:crypto';
import fs from 'node:fs';
import v8 from 'node:v8';
import { IntegerWatch } from './wasm_integers.mjs';
import { freeMailNames } from './wasm_mail.mjs';
import { replaceZones } from './wasm_zones.mjs';

const LOADER = '/php52/php_5_2.mjs';
const SQLITE2_FUNCTIONS = '/modernize/php/sqlite2.php';
const BRIDGE_FUNCTIONS = '/modernize/php/extensions/bridge.php';
const RECORD_FILE = '/tmp/.modernize-probes';
const PROBES = 7;
const INI_FILE = '/internal/php.ini';
const WRITABLE_FOLDERS = ['/work', '/tmp'];
const SHARED_FOLDERS = ['/app', '/modernize', ...WRITABLE_FOLDERS];
const REALTIME_CLOCK = 0;
const NOT_A_LINK = 28;
const NO_SUCH_FILE = 44;
const CHECKPOINT_PAUSE_MS = 1999;
const PAUSE_BETWEEN_CALLS_MS = 1997;
const MAX_CHECKPOINTS = 8;
const BYTES_LEFT_BY_A_CONNECTION = 2048;
const HOST_ZONE = process.env.TZ ?? 'UTC';
const encoder = new TextEncoder();

globalThis.crypto ??= webcrypto;
// A run uses little of the 10 MB module, and every finding is confirmed in new hosts.
const tiering = process.execArgv.includes('--liftoff-only') ? [] : ['dynamic-tiering'];
for (const flag of ['lazy-compilation', 'lazy-validation', ...tiering]) v8.setFlagsFromString(`--wasm-${flag}`);

/** Thrown through PHP's own functions, to leave a request half done. */
class Checkpoint {
  constructor(snapshot) {
    this.snapshot = snapshot;
  }
}

export const writeTo = (descriptor) => (bytes) => {
  for (let done = 0; done < bytes.length; ) done += fs.writeSync(descriptor, bytes, done);
};

/** A command may have been started without it. The number is then free, or one end of a pipe of node's own. */
function hasProbePipe() {
  const target = (descriptor) => fs.statSync(`/proc/self/fd/${descriptor}`, { throwIfNoEntry: false });
  return target(PROBES)?.isFIFO() && [PROBES - 1, PROBES + 1].every((each) => target(each)?.ino !== target(PROBES).ino);
}

function forwardProbeRecord() {
  if (!fs.existsSync(RECORD_FILE)) return;
  writeTo(PROBES)(fs.readFileSync(RECORD_FILE));
  fs.unlinkSync(RECORD_FILE);
}

export class WasmPhp {
  #module;
  #exports;
  #first;
  #integers;
  #checkpoints = new Map();
  #awaitsCheckpoint = false;
  #seenInWritable = [];
  #clock = 0;
  #ticks = 0;
  #hasPaused = false;
  #takeNextCall = null;
  #databases = null;

  /** `sapi` is the name that PHP gives for its server, or null to leave the start to the command-line interpreter. */
  static async load(settings, sapi) {
    const php = new WasmPhp();
    if (process.env.MODERNIZE_SUPPLIED) php.#databases = new (await import('./wasm_databases.mjs')).Databases();
    await php.#instantiate(await import(LOADER));
    php.#mount(settings);
    replaceZones(php.#exports);
    php.#integers = new IntegerWatch(php.#exports, () => php.#clock);
    if (process.env.MODERNIZE_SMTP_PORTS) freeMailNames(php.#exports);
    if (process.env.MODERNIZE_SQLITE2) php.#freeNames(fs.readFileSync(SQLITE2_FUNCTIONS, 'utf8'));
    if (php.#databases) php.#freeNames(fs.readFileSync(BRIDGE_FUNCTIONS, 'utf8'));
    if (sapi !== null) {
      php.#askOnceAboutCode();
      php.#call('wasm_set_phpini_path', INI_FILE);
      php.#call('wasm_set_sapi_name', sapi);
      php.#call('php_wasm_init');
    }
    php.#first = php.#snapshot();
    return php;
  }

  /** WebAssembly memory only grows. */
  get memoryBytes() {
    return this.#exports.memory.buffer.byteLength + (this.#databases?.count ?? 0) * BYTES_LEFT_BY_A_CONNECTION;
  }

  /**
   * One request with CGI variables. `output` has onHeaders, onStdout and onStderr. Gives the exit status.
   *
   * With a `key`, the script may pause for $_SERVER['MODERNIZE_CHECKPOINT'] microseconds once it has loaded its
   * framework. This and later requests with that key then run the shutdown functions on a copy of that moment,
   * as in a fork. The script itself cannot be resumed: its calls are on the engine's stack, outside the memory.
   */
  request(given, body, output, key = null) {
    const variables = key ? { ...given, MODERNIZE_CHECKPOINT: String(CHECKPOINT_PAUSE_MS * 1000) } : given;
    return this.#run(variables, output, () => {
      if (this.#checkpoints.has(key)) return this.#resume(this.#checkpoints.get(key));
      this.#restore(this.#first);
      this.#awaitsCheckpoint = key !== null;
      const setters = {
        wasm_set_path_translated: variables.SCRIPT_FILENAME,
        wasm_set_request_uri: variables.REQUEST_URI,
        wasm_set_request_method: variables.REQUEST_METHOD,
        wasm_set_query_string: variables.QUERY_STRING,
        wasm_set_content_type: variables.CONTENT_TYPE,
        wasm_set_cookies: variables.HTTP_COOKIE,
        wasm_set_request_body: body.length ? body : undefined,
        wasm_set_content_length: body.length,
      };
      for (const [setter, value] of Object.entries(setters)) {
        if (value !== undefined) this.#call(setter, value);
      }
      for (const [name, value] of Object.entries(variables)) this.#call('wasm_add_SERVER_entry', name, value);
      try {
        return this.#exports.wasm_sapi_handle_request();
      } catch (thrown) {
        if (thrown instanceof Checkpoint) return this.#resume(this.#keep(key, thrown.snapshot));
        throw thrown;
      }
    });
  }

  /**
   * A request that makes several calls. After each but the last, the script pauses for $_SERVER['MODERNIZE_PAUSE']
   * microseconds. In place of that `takeNextCall` is called, and gives the clock of the next.
   */
  requestOfCalls(variables, output, takeNextCall) {
    this.#takeNextCall = takeNextCall;
    try {
      return this.request({ ...variables, MODERNIZE_PAUSE: String(PAUSE_BETWEEN_CALLS_MS * 1000) }, [], output);
    } finally {
      this.#takeNextCall = null;
    }
  }

  command(words, variables, output) {
    return this.#run(variables, output, () => {
      this.#restore(this.#first);
      for (const [name, value] of Object.entries(variables)) this.#call('wasm_add_ENV_entry', name, value);
      for (const word of ['php', '-c', INI_FILE, ...words]) this.#call('wasm_add_cli_arg', word);
      return this.#exports.run_cli();
    });
  }

  #keep(key, checkpoint) {
    // PHP holds the scripts that it has read open until the request ends. Every resumed request ends.
    for (const stream of checkpoint.streams.filter((each) => each?.nfd !== undefined)) {
      stream.stream_ops.close(stream);
      stream.stream_ops = {};
    }
    if (this.#checkpoints.size >= MAX_CHECKPOINTS) this.#checkpoints.clear();
    this.#checkpoints.set(key, checkpoint);
    return checkpoint;
  }

  #resume(checkpoint) {
    this.#restore(checkpoint);
    this.#awaitsCheckpoint = false;
    this.#module.FS.chdir(process.cwd());
    this.#exports.wasm_sapi_request_shutdown();
    return 0;
  }

  #run(variables, output, start) {
    this.#clock = Number(variables.MODERNIZE_CLOCK ?? Math.floor(Date.now() / 1000));
    // The C library's local time, which SQLite reads, is node's.
    const zone = variables.TZ ?? new URLSearchParams(variables.MODERNIZE_ENV).get('TZ') ?? HOST_ZONE;
    if (zone !== process.env.TZ) process.env.TZ = zone;
    this.#hasPaused = false;
    Object.assign(this.#module, output);
    try {
      return start();
    } catch (thrown) {
      if (thrown?.name === 'ExitStatus') return thrown.status;
      throw thrown;
    } finally {
      this.#databases?.endRequest();
      this.#forwardRecord();
    }
  }

  #forwardRecord() {
    forwardProbeRecord();
    const notes = this.#integers.take();
    if (notes.length && hasProbePipe()) writeTo(PROBES)(notes);
  }

  #instantiate(loader) {
    return new Promise((onRuntimeInitialized, onAbort) => {
      this.#module = loader.init('NODE', {
        ENV: { ...process.env },
        debug: false,
        noExitRuntime: true,
        onRuntimeInitialized,
        onAbort,
        instantiateWasm: (imports, receive) => {
          this.#fixClock(imports);
          if (this.#databases) {
            imports.env.__asyncjs__js_module_onMessage = (...places) => this.#databases.answerFor(this.#exports, ...places);
          }
          const compiled = new WebAssembly.Module(fs.readFileSync(loader.dependencyFilename));
          const instance = new WebAssembly.Instance(compiled, imports);
          this.#exports = instance.exports;
          receive(instance, compiled);
        },
      });
    });
  }

  #fixClock({ env, wasi_snapshot_preview1: wasi }) {
    // uniqid() pauses for a microsecond and then expects a later time. It alone gets one.
    const microseconds = () => {
      const tick = this.#hasPaused ? ++this.#ticks : 0;
      this.#hasPaused = false;
      return this.#clock * 1e6 + tick;
    };
    const realTime = wasi.clock_time_get;
    env.emscripten_date_now = () => (microseconds() + 0.5) / 1000;
    wasi.clock_time_get = (clock, precision, result) => {
      if (clock !== REALTIME_CLOCK) return realTime(clock, precision, result);
      new DataView(this.#exports.memory.buffer).setBigInt64(result, BigInt(microseconds()) * 1000n, true);
      return 0;
    };
    // The build's own versions of these two unwind the stack through functions that cannot be resumed.
    wasi.fd_sync = () => 0;
    env.emscripten_sleep = (milliseconds) => {
      if (this.#awaitsCheckpoint && milliseconds === CHECKPOINT_PAUSE_MS) {
        // A copy of the memory holds neither a connection nor what the tables will say next time.
        if (this.#databases?.isUsed) return;
        throw new Checkpoint(this.#snapshot());
      }
      if (this.#takeNextCall && milliseconds === PAUSE_BETWEEN_CALLS_MS) {
        this.#forwardRecord();
        this.#clock = this.#takeNextCall();
        this.#forgetWrittenFiles();
        return;
      }
      this.#hasPaused = milliseconds === 0;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
    };
  }

  #mount(settings) {
    const { FS } = this.#module;
    for (const folder of SHARED_FOLDERS.filter(fs.existsSync)) {
      FS.mkdirTree(folder);
      FS.mount(FS.filesystems.NODEFS, { root: folder }, folder);
    }
    // SQLite looks for its journal before every statement, and node is slow to build the error for a missing file.
    const { NODEFS } = FS.filesystems;
    NODEFS.getMode = (path) => {
      const found = NODEFS.tryFSOperation(() => fs.lstatSync(path, { throwIfNoEntry: false }));
      if (!found) throw new FS.ErrnoError(NO_SUCH_FILE);
      return found.mode;
    };
    // Node leaves these two out, and old code often skips the first two names of a listing.
    const { readdir } = NODEFS.node_ops;
    NODEFS.node_ops.readdir = (node) => ['.', '..', ...readdir(node)];
    const { hashAddNode } = FS;
    FS.hashAddNode = (node) => {
      if (WRITABLE_FOLDERS.includes(node.mount?.mountpoint)) this.#seenInWritable.push(node);
      hashAddNode(node);
    };
    FS.chdir(process.cwd());
    FS.writeFile(INI_FILE, settings.join('\n'));
    const stdin = FS.getStream(0);
    stdin.stream_ops = {
      read: (stream, buffer, offset, length) => fs.readSync(0, buffer, offset, length, null),
    };
  }

  /** PHP asks about every folder above each file that it loads, and a framework loads dozens. */
  #askOnceAboutCode() {
    const { FS } = this.#module;
    const operations = FS.filesystems.NODEFS.node_ops;
    const { getattr, readlink } = operations;
    operations.getattr = (node) =>
      WRITABLE_FOLDERS.includes(node.mount.mountpoint) ? getattr(node) : (node.attributes ??= getattr(node));
    operations.readlink = (node) => {
      if (!FS.isLink(node.mode)) throw new FS.ErrnoError(NOT_A_LINK);
      return readlink(node);
    };
  }

  /** Renames the built-in functions that a script defines too, before PHP has registered them. */
  #freeNames(script) {
    const constants = Buffer.from(this.#exports.memory.buffer, 0, this.#exports.__heap_base.value);
    for (const [, name] of script.matchAll(/^function (\w+)/gm)) {
      const place = constants.indexOf(`\0${name}\0`);
      if (place >= 0) constants.write('_', place + 1);
    }
  }

  #snapshot() {
    const { memory, emscripten_get_sbrk_ptr: heapEnd, emscripten_stack_get_current: stack } = this.#exports;
    const used = new DataView(memory.buffer).getUint32(heapEnd(), true);
    const streams = [...this.#module.FS.streams];
    return { memory: new Uint8Array(memory.buffer.slice(0, used)), stack: stack(), streams, ticks: this.#ticks };
  }

  /** A reused interpreter leaks seeds, session ids and heap damage from run to run. A copy of its memory cannot. */
  #restore(snapshot) {
    const { FS } = this.#module;
    FS.streams.forEach((stream, number) => {
      if (stream && number > 2 && stream !== snapshot.streams[number]) FS.close(stream);
    });
    snapshot.streams.forEach((stream, number) => {
      if (stream) stream.fd = number;
      FS.streams[number] = stream;
    });
    this.#forgetWrittenFiles();
    this.#ticks = snapshot.ticks;
    new Uint8Array(this.#exports.memory.buffer).set(snapshot.memory);
    this.#exports._emscripten_stack_restore(snapshot.stack);
  }

  /** Emscripten remembers each name that it has looked up, and the runner changes these folders behind its back. */
  #forgetWrittenFiles() {
    for (const node of this.#seenInWritable.splice(0)) this.#module.FS.hashRemoveNode(node);
  }

  /** Text and bytes are passed as C strings, which the next restore frees. */
  #call(name, ...values) {
    const pass = (value) => {
      if (typeof value === 'number') return value;
      const bytes = typeof value === 'string' ? encoder.encode(value) : value;
      const address = this.#exports.malloc(bytes.length + 1);
      const memory = new Uint8Array(this.#exports.memory.buffer);
      memory.set(bytes, address);
      memory[address + bytes.length] = 0;
      return address;
    };
    return this.#exports[name](...values.map(pass));
  }
}
