// Gives PHP 5.2 the sandbox's zone data. Its own is from 2010, and a server of today has had that updated.
import fs from 'node:fs';

const ZONES = '/modernize/php/zones-5';
const NAME_BYTES = 44;
const ROW_BYTES = NAME_BYTES + 4;
const FIRST_ZONE = '\0Africa/Abidjan\0';

function pointerTo(address) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(address);
  return bytes;
}

/** The build exports no way to set it, so timelib's database is found by its index, whose first entry is known. */
function builtInDatabase(constants) {
  const name = constants.indexOf(FIRST_ZONE) + 1;
  const index = constants.indexOf(Buffer.concat([pointerTo(name), pointerTo(0)]));
  return constants.indexOf(pointerTo(index)) - 8;
}

export function replaceZones({ memory, malloc, __heap_base: heap }) {
  const file = fs.readFileSync(ZONES);
  const count = file.readUInt32LE(NAME_BYTES);
  const [rows, index] = [malloc(file.length), malloc(8 * count)];
  const bytes = Buffer.from(memory.buffer);
  const database = builtInDatabase(bytes.subarray(0, heap.value));
  const write = (address, ...numbers) => numbers.forEach((number, n) => bytes.writeUInt32LE(number, address + 4 * n));
  file.copy(bytes, rows);
  for (let n = 0, row = ROW_BYTES; n < count; n++, row += ROW_BYTES) {
    write(index + 8 * n, rows + row, file.readUInt32LE(row + NAME_BYTES));
  }
  write(database, rows, count, index, rows + ROW_BYTES * (count + 1));
}
