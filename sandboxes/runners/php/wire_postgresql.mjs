// The client's half of PostgreSQL's protocol 3.0, with text values.
// The server's front (runners/front) takes any user and database name, and asks for no password.
import { bytesOf, ConnectionLost, Reader, Socket } from './wire_socket.mjs';

const PROTOCOL = 3 << 16;
// libpq's ExecStatusType.
const [EMPTY_QUERY, COMMAND_OK, TUPLES_OK, COPY_OUT, COPY_IN, FATAL_ERROR] = [0, 1, 2, 3, 4, 7];
const [LINE_WIDTH, ROOM_AFTER_THE_CURSOR] = [60, 10];

/** Big-endian, as bytes in a text. */
const int = (number, size) => Array.from({ length: size }, (_, n) => String.fromCharCode((number >> (8 * (size - 1 - n))) & 255)).join('');
/** As in C, a text ends at its first NUL. */
const text = (value) => `${value.split('\0', 1)[0]}\0`;
const message = (type, body = '') => type + int(body.length + 4, 4) + body;

class Message extends Reader {
  int(size) {
    return this.number('IntBE', size);
  }

  list(readOne) {
    return Array.from({ length: this.int(2) }, readOne);
  }

  field() {
    const name = this.textToNul();
    const [table, , type, size] = [4, 2, 4, 2, 4, 2].map((bytes) => this.int(bytes));
    return { name, table, type, size };
  }

  value() {
    const size = this.int(4);
    return size < 0 ? null : this.text(size);
  }

  details() {
    const details = {};
    for (let code; (code = this.text(1)) !== '\0'; ) details[code] = this.textToNul();
    return details;
  }
}

/** The line of the query with a mark under the error, as libpq draws it. */
function cursor(sql, position) {
  const before = sql.slice(0, position - 1).split(/\r\n?|\n/);
  const column = before.at(-1).length;
  const line = sql.slice(position - 1 - column).split(/[\r\n]/, 1)[0].replaceAll('\t', ' ');
  const end = Math.min(line.length, Math.max(LINE_WIDTH, column + ROOM_AFTER_THE_CURSOR));
  const start = Math.max(0, end - LINE_WIDTH);
  const label = `LINE ${before.length}: ${start ? '...' : ''}`;
  return `${label}${line.slice(start, end)}${end < line.length ? '...' : ''}\n${' '.repeat(label.length + column - start)}^\n`;
}

function described(details, sql) {
  const labels = Object.entries({ D: 'DETAIL', H: 'HINT', q: 'QUERY', W: 'CONTEXT' }).filter(([code]) => details[code]);
  const place = details.P && sql ? cursor(sql, Number(details.P)) : '';
  return `${details.S}:  ${details.M}\n${place}${labels.map(([code, label]) => `${label}:  ${details[code]}\n`).join('')}`;
}

/** Its public methods are the orders that PHP can give. Each of those gives the results and the session's state. */
export class PostgresqlConnection {
  #socket;
  #settings = {};
  #process = 0;
  #isCopying = false;

  constructor(port) {
    this.#socket = new Socket(port);
  }

  open(user, database, options) {
    const settings = ['user', user, 'database', database, 'options', options];
    return this.#ask(message('', `${int(PROTOCOL, 4)}${settings.map(text).join('')}\0`));
  }

  query(sql) {
    return this.#ask(message('Q', text(sql)), sql);
  }

  prepare(name, sql) {
    return this.#ask(this.#parse(name, sql) + message('S'), sql);
  }

  execute(name, ...values) {
    return this.#ask(this.#run(name, values));
  }

  queryWith(sql, ...values) {
    return this.#ask(this.#parse('', sql) + this.#run('', values), sql);
  }

  copy(data) {
    this.#socket.write(bytesOf(message('d', data)));
    return {};
  }

  endCopy() {
    this.#isCopying = false;
    return this.#ask(message('c'));
  }

  /** The server hangs up once it has rolled back and unlocked. */
  close() {
    try {
      this.#socket.write(bytesOf(message('X')));
      for (;;) this.#socket.read(1);
    } catch (problem) {
      if (!(problem instanceof ConnectionLost)) throw problem;
    }
  }

  #parse(name, sql) {
    return message('P', text(name) + text(sql) + int(0, 2));
  }

  #run(name, values) {
    const sized = values.map((value) => (value === null ? int(-1, 4) : int(text(value).length - 1, 4) + text(value).slice(0, -1)));
    const bind = message('B', `\0${text(name)}${int(0, 2)}${int(values.length, 2)}${sized.join('')}${int(0, 2)}`);
    return bind + message('D', 'P\0') + message('E', `\0${int(0, 4)}`) + message('S');
  }

  #ask(messages, sql = '') {
    if (this.#isCopying) {
      this.#isCopying = false;
      this.#ask(message('f', text('COPY terminated by new PQexec')));
    }
    this.#socket.write(bytesOf(messages));
    const [results, notices, notifications] = [[], [], []];
    const reply = (transaction) => ({ results, notices, notifications, transaction, settings: this.#settings, process: this.#process });
    for (let result = {}; ; ) {
      const head = this.#socket.read(5);
      const type = String.fromCharCode(head[0]);
      const body = new Message(this.#socket.read(head.readInt32BE(1) - 4));
      if (type === 'D') result.rows.push(body.list(() => body.value()));
      else if (type === 'T') {
        const fields = body.list(() => body.field());
        result = { status: TUPLES_OK, fields, names: fields.map(({ name }) => name), rows: [] };
      } else if (type === 'C' || type === 'I') {
        results.push({ status: type === 'C' ? COMMAND_OK : EMPTY_QUERY, ...result, tag: body.textToNul() });
        result = {};
      } else if (type === 'E') {
        const details = body.details();
        results.push({ status: FATAL_ERROR, details, error: described(details, sql) });
        if (details.V === 'FATAL') return reply(null);
      } else if (type === 'G') {
        this.#isCopying = true;
        results.push({ status: COPY_IN });
        return reply('A');
      } else if (type === 'H') result = { status: COPY_OUT, lines: [] };
      else if (type === 'd') result.lines.push(body.text());
      else if (type === 'N') notices.push(described({ ...body.details(), W: null }, sql));
      else if (type === 'A') notifications.push({ pid: body.int(4), message: body.textToNul() });
      else if (type === 'S') this.#settings[body.textToNul()] = body.textToNul();
      else if (type === 'K') this.#process = body.int(4);
      else if (type === 'Z') {
        if (!results.length) results.push({ status: COMMAND_OK });
        return reply(body.text(1));
      }
    }
  }
}
