// The client's half of MySQL's protocol 4.1, with the capabilities that libmysql 5.0 had.
// The server's front (runners/front) takes any user and database name, and asks for no password.
import { binaryRow, boundValues } from './wire_mysql_binary.mjs';
import { bytesOf, ConnectionLost, Reader, Socket } from './wire_socket.mjs';

const [QUIT, INIT_DB, QUERY, STATISTICS, PING] = [1, 2, 3, 9, 14];
const [PREPARE, EXECUTE, CLOSE_STATEMENT, SET_OPTION, RESET_CONNECTION] = [22, 23, 25, 27, 31];
const [OK, NULL, EOF, ERROR] = [0, 0xfb, 0xfe, 0xff];
// LONG_PASSWORD, LONG_FLAG, PROTOCOL_41, TRANSACTIONS and SECURE_CONNECTION.
const CAPABILITIES = 0x1 | 0x4 | 0x200 | 0x2000 | 0x8000;
// FOUND_ROWS, NO_SCHEMA, IGNORE_SPACE, INTERACTIVE, MULTI_STATEMENTS and MULTI_RESULTS.
const OPTIONAL_CAPABILITIES = 0x2 | 0x10 | 0x100 | 0x400 | 0x10000 | 0x20000;
const MORE_RESULTS = 0x8;
const LATIN1 = 8;
const LONGEST_PACKET = 0xffffff;
const GONE = { errno: 2006, state: 'HY000', error: 'MySQL server has gone away' };

const isEnd = (packet) => packet.bytes[0] === ERROR || (packet.bytes[0] === EOF && packet.bytes.length < 9);

function littleEndian(number, size) {
  const bytes = Buffer.alloc(size);
  bytes.writeUIntLE(number, 0, size);
  return bytes;
}

class Packet extends Reader {
  int(size) {
    return this.number('UIntLE', size);
  }

  /** A length-encoded integer. */
  count() {
    const first = this.bytes[this.at++];
    if (first < NULL) return first;
    if (first === NULL) return null;
    return first === EOF ? Number(this.number('BigUInt64LE', 8)) : this.int(first - 0xfa);
  }

  value() {
    const size = this.count();
    return size === null ? null : this.text(size);
  }
}

const textRow = (packet, fields) => fields.map(() => packet.value());

/** Its public methods are the orders that PHP can give. Each of those gives a list of answers. */
export class MysqlConnection {
  #socket;
  #sequence = 0;

  constructor(port) {
    this.#socket = new Socket(port);
  }

  open(flags) {
    const greeting = this.#receive();
    if (greeting.bytes[0] === ERROR) return [this.#ending(greeting)];
    greeting.at = 1;
    const [version, thread] = [greeting.textToNul(), greeting.int(4)];
    const capabilities = littleEndian(CAPABILITIES | (flags & OPTIONAL_CAPABILITIES), 4);
    const limits = [littleEndian(2 ** 30, 4), Buffer.of(LATIN1), Buffer.alloc(23)];
    this.#send(capabilities, ...limits, bytesOf('app\0\0'));
    return [{ ...this.#ending(this.#receive()), version, thread }];
  }

  select(name) {
    return this.#ask(INIT_DB, bytesOf(name));
  }

  query(sql) {
    return this.#ask(QUERY, bytesOf(sql));
  }

  ping() {
    return this.#ask(PING);
  }

  allowSeveral(isAllowed) {
    return this.#ask(SET_OPTION, littleEndian(isAllowed ? 0 : 1, 2));
  }

  statistics() {
    this.#command(STATISTICS);
    return [{ info: this.#receive().text() }];
  }

  prepare(sql) {
    this.#command(PREPARE, bytesOf(sql));
    const packet = this.#receive();
    if (packet.int(1) === ERROR) return [this.#ending(packet)];
    const [statement, columns, parameters] = [packet.int(4), packet.int(2), packet.int(2)];
    if (parameters) this.#fields();
    return [{ statement, parameters, columns: columns ? this.#fields() : [] }];
  }

  /** `types` has one of bind_param's letters for each value. */
  execute(statement, types, ...values) {
    const [noCursor, once] = [Buffer.of(0), littleEndian(1, 4)];
    this.#command(EXECUTE, littleEndian(Number(statement), 4), noCursor, once, ...boundValues(types, values));
    return this.#answers(binaryRow);
  }

  forget(statement) {
    this.#command(CLOSE_STATEMENT, littleEndian(Number(statement), 4));
    return [{}];
  }

  reset() {
    return this.#ask(RESET_CONNECTION);
  }

  /** The server hangs up before it rolls back and unlocks, so the next request could still meet the locks. */
  close() {
    try {
      this.reset();
      this.#command(QUIT);
    } catch (problem) {
      if (!(problem instanceof ConnectionLost)) throw problem;
    }
    this.#socket.close();
  }

  #ask(...command) {
    this.#command(...command);
    return this.#answers(textRow);
  }

  #answers(readRow) {
    const answers = [];
    do answers.push(this.#answer(readRow));
    while (answers.at(-1).status & MORE_RESULTS);
    return answers;
  }

  #answer(readRow) {
    let packet = this.#receive();
    if (packet.bytes[0] === OK || isEnd(packet)) return this.#ending(packet);
    const [fields, rows] = [this.#fields(), []];
    while (!isEnd((packet = this.#receive()))) rows.push(readRow(packet, fields));
    if (packet.bytes[0] === ERROR) return this.#ending(packet);
    return { ...this.#ending(packet), fields, names: fields.map(({ name }) => name), rows };
  }

  #fields() {
    const fields = [];
    for (let packet; !isEnd((packet = this.#receive())); ) {
      const [, , table, orgtable, name, orgname] = Array.from({ length: 6 }, () => packet.value());
      const [, charsetnr, length, type, flags, decimals] = [1, 2, 4, 1, 2, 1].map((size) => packet.int(size));
      fields.push({ name, orgname, table, orgtable, length: length | 0, charsetnr, flags, type, decimals });
    }
    return fields;
  }

  /** An OK, EOF or ERR packet. */
  #ending(packet) {
    packet.at = 1;
    if (packet.bytes[0] === OK) {
      const [affected, id, status, warnings] = [packet.count(), packet.count(), packet.int(2), packet.int(2)];
      return { affected, id, status, warnings, info: packet.hasMore ? packet.value() : '' };
    }
    if (packet.bytes[0] === EOF) return packet.bytes.length < 5 ? GONE : { warnings: packet.int(2), status: packet.int(2) };
    const errno = packet.int(2);
    const [, state = 'HY000', error] = /^(?:#(.{5}))?(.*)/s.exec(packet.text());
    return { errno, state, error };
  }

  #command(code, ...pieces) {
    this.#sequence = 0;
    this.#send(Buffer.of(code), ...pieces);
  }

  #send(...pieces) {
    const payload = Buffer.concat(pieces);
    for (let start = 0; start <= payload.length; start += LONGEST_PACKET) {
      const part = payload.subarray(start, start + LONGEST_PACKET);
      this.#socket.write(Buffer.concat([littleEndian(part.length, 3), Buffer.of(this.#sequence++), part]));
    }
  }

  #receive() {
    for (const parts = []; ; ) {
      const head = this.#socket.read(4);
      this.#sequence = head[3] + 1;
      const part = this.#socket.read(head.readUIntLE(0, 3));
      if (part.length < LONGEST_PACKET) return new Packet(parts.length ? Buffer.concat([...parts, part]) : part);
      parts.push(Buffer.from(part));
    }
  }
}
