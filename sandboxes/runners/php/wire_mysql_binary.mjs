// The values of MySQL's prepared statements, and the types that PHP 5.2's mysqli gave them.
import { bytesOf } from './wire_socket.mjs';

const [LONG, FLOAT, DOUBLE, TIMESTAMP, LONGLONG, DATE, TIME, DATETIME, BIT] = [3, 4, 5, 7, 8, 10, 11, 12, 16];
const [LONG_BLOB, VAR_STRING] = [251, 253];
const INTEGER_BYTES = { 1: 1, 2: 2, 3: 4, 9: 4, 13: 2 };
const SENT_AS = { i: LONG, d: DOUBLE, b: LONG_BLOB, s: VAR_STRING };
const UNSIGNED = 32;

function encoded(letter, value) {
  // PHP has packed the numbers.
  if ('id'.includes(letter)) return [bytesOf(value)];
  const size = Buffer.alloc(9, 0xfe);
  size.writeBigUInt64LE(BigInt(value.length), 1);
  return [size, bytesOf(value)];
}

/** The end of COM_STMT_EXECUTE. */
export function boundValues(letters, values) {
  if (!values.length) return [];
  const nulls = Buffer.alloc((values.length + 7) >> 3);
  values.forEach((value, n) => (nulls[n >> 3] |= (value === null) << (n & 7)));
  const types = Buffer.from([...letters].flatMap((letter) => [SENT_AS[letter], 0]));
  return [nulls, Buffer.of(1), types, ...values.flatMap((value, n) => (value === null ? [] : encoded(letters[n], value)))];
}

function moment(packet, { type, decimals }) {
  const end = packet.int(1) + packet.at;
  const next = (size) => (packet.at < end ? packet.int(size) : 0);
  const padded = (number, width = 2) => String(number).padStart(width, '0');
  const start = type === TIME ? '-'.repeat(next(1)) : `${padded(next(2), 4)}-${padded(next(1))}-${padded(next(1))} `;
  const hours = (type === TIME ? 24 * next(4) : 0) + next(1);
  const clock = `${padded(hours)}:${padded(next(1))}:${padded(next(1))}`;
  const fraction = `.${padded(next(4), 6)}`.slice(0, decimals && decimals <= 6 ? decimals + 1 : 0);
  return type === DATE ? start.trim() : start + clock + fraction;
}

/** An integer that 32 bits cannot hold is text. */
const whole = (number) => (number >= -(2 ** 31) && number < 2 ** 31 ? Number(number) : String(number));

function decoded(packet, field) {
  const { type } = field;
  const sign = field.flags & UNSIGNED ? 'U' : '';
  if (type in INTEGER_BYTES) return whole(packet.number(`${sign}IntLE`, INTEGER_BYTES[type]));
  if (type === LONGLONG) return whole(packet.number(`Big${sign}Int64LE`, 8));
  if (type === BIT) return whole(BigInt(`0x0${bytesOf(packet.value()).toString('hex')}`));
  // The bridge sends a boxed number as a float, also where it is whole.
  if (type === FLOAT) return Object(packet.number('FloatLE', 4));
  if (type === DOUBLE) return Object(packet.number('DoubleLE', 8));
  return [TIMESTAMP, DATE, TIME, DATETIME].includes(type) ? moment(packet, field) : packet.value();
}

export function binaryRow(packet, fields) {
  packet.at = 1 + ((fields.length + 9) >> 3);
  const isNull = (bit) => packet.bytes[1 + (bit >> 3)] & (1 << (bit & 7));
  return fields.map((field, n) => (isNull(n + 2) ? null : decoded(packet, field)));
}
