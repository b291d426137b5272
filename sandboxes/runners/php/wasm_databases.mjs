// Carries out the orders of extensions/bridge.php on the sandbox's database server.
import fs from 'node:fs';
import { MysqlConnection } from './wire_mysql.mjs';
import { PostgresqlConnection } from './wire_postgresql.mjs';
import { bytesOf, ConnectionLost, Reader } from './wire_socket.mjs';

const ENGINES = { mysql: MysqlConnection, postgresql: PostgresqlConnection };
const STDERR = 2;

/** As PHP's serialize(), whose reader is the fastest that PHP 5.2 has, and the only one for any bytes. */
function serialized(value) {
  if (typeof value === 'string') return `s:${value.length}:"${value}";`;
  if (value === null || value === undefined) return 'N;';
  if (typeof value === 'boolean') return `b:${Number(value)};`;
  if (typeof value === 'number' || value instanceof Number) return `${(value | 0) === value ? 'i' : 'd'}:${value};`;
  let members = '';
  if (Array.isArray(value)) {
    for (let n = 0; n < value.length; n++) members += `i:${n};${serialized(value[n])}`;
    return `a:${value.length}:{${members}}`;
  }
  const keys = Object.keys(value);
  for (const key of keys) members += serialized(key) + serialized(value[key]);
  return `a:${keys.length}:{${members}}`;
}

export class Databases {
  /** How many connections there have been. Each leaves a little memory behind, since no event loop runs. */
  count = 0;
  isUsed = false;
  #open = new Map();
  #dropped = new Set();

  /** Takes the place of the build's post_message_to_js(). An order is a count, and then texts after their sizes. */
  answerFor({ memory, malloc }, order, replyAt) {
    const reader = new Reader(Buffer.from(memory.buffer), order);
    const words = Array.from({ length: reader.number('Int32LE', 4) }, () => {
      const size = reader.number('Int32LE', 4);
      return size < 0 ? null : reader.text(size);
    });
    const reply = serialized(this.#obey(...words));
    const address = malloc(reply.length + 1);
    const bytes = Buffer.from(memory.buffer);
    bytes.write(`${reply}\0`, address, 'latin1');
    bytes.writeUInt32LE(address, replyAt);
    return reply.length;
  }

  /** However a request has ended, its transactions are rolled back and its locks released. */
  endRequest() {
    this.isUsed = false;
    for (const number of this.#open.keys()) this.#close(number);
  }

  #obey(order, subject, ...words) {
    this.isUsed = true;
    // Past PHP, so that no `@` or error handler can hide it.
    if (order === 'lacks') return fs.writeSync(STDERR, bytesOf(`PHP Warning:  ${subject}\n`));
    if (order === 'connect') return this.#connect(subject);
    if (order === 'close') return this.#close(subject);
    // PHP also destroys objects before the last code has run, so a connection stays until a new one needs the room.
    if (order === 'drop') return this.#open.has(subject) && this.#dropped.add(subject) && null;
    const connection = this.#open.get(subject);
    this.#dropped.delete(subject);
    try {
      return connection ? connection[order](...words) : null;
    } catch (problem) {
      if (problem instanceof ConnectionLost) return null;
      throw problem;
    }
  }

  #connect(engine) {
    const url = process.env.DATABASE_URL ?? '';
    if (!url.startsWith(`${engine}://`)) return null;
    this.#dropped.forEach((number) => this.#close(number));
    const number = String(++this.count);
    this.#open.set(number, new ENGINES[engine](Number(new URL(url).port)));
    return number;
  }

  #close(number) {
    this.#open.get(number)?.close();
    this.#open.delete(number);
    this.#dropped.delete(number);
  }
}
