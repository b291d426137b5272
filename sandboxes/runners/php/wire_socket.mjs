// A connection to a server on this machine that blocks, since PHP cannot wait for node's event loop.
import fs from 'node:fs';

const FIRST_BUFFER_BYTES = 65536;

/** The server has closed the connection, or never took it. */
export class ConnectionLost extends Error {}

/** All text on the wire is held with one character for each byte, as PHP holds it. */
export const bytesOf = (text) => Buffer.from(text, 'latin1');

export class Socket {
  #handle;
  #buffer = Buffer.allocUnsafe(FIRST_BUFFER_BYTES);
  #start = 0;
  #end = 0;

  constructor(port) {
    // `net` connects only on a later tick, and its sockets cannot block.
    const { TCP, TCPConnectWrap, constants } = process.binding('tcp_wrap');
    this.#handle = new TCP(constants.SOCKET);
    this.#handle.connect(Object.assign(new TCPConnectWrap(), { oncomplete() {} }), '127.0.0.1', port);
    this.#handle.setBlocking(true);
    this.#handle.setNoDelay(true);
  }

  write(bytes) {
    for (let done = 0; done < bytes.length; ) done += this.#transfer(fs.writeSync, bytes, done);
  }

  /** Exactly so many bytes, which the next read may overwrite. */
  read(count) {
    if (this.#start + count > this.#buffer.length) {
      const room = count > this.#buffer.length ? Buffer.allocUnsafe(count) : this.#buffer;
      this.#end = this.#buffer.copy(room, 0, this.#start, this.#end);
      [this.#buffer, this.#start] = [room, 0];
    }
    while (this.#end - this.#start < count) this.#end += this.#transfer(fs.readSync, this.#buffer, this.#end);
    return this.#buffer.subarray(this.#start, (this.#start += count));
  }

  close() {
    this.#handle?.close();
    this.#handle = null;
  }

  #transfer(move, bytes, offset) {
    let count = 0;
    try {
      if (this.#handle) count = move(this.#handle.fd, bytes, offset, bytes.length - offset, null);
    } catch (problem) {
      if (problem.code === 'EINTR') return 0;
    }
    if (count) return count;
    this.close();
    throw new ConnectionLost();
  }
}

/** Reads a message from its start to its end. */
export class Reader {
  constructor(bytes, at = 0) {
    this.bytes = bytes;
    this.at = at;
  }

  get hasMore() {
    return this.at < this.bytes.length;
  }

  /** `kind` is how one of Buffer's methods ends, such as UInt16LE. */
  number(kind, size) {
    return this.bytes[`read${kind}`]((this.at += size) - size, size);
  }

  text(size = this.bytes.length - this.at) {
    return this.bytes.toString('latin1', this.at, (this.at += size));
  }

  textToNul() {
    const end = this.bytes.indexOf(0, this.at);
    return this.text((end < 0 ? this.bytes.length : end + 1) - this.at).replace(/\0$/, '');
  }
}
