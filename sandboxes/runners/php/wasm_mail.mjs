// Frees the names of the built-in functions that mail.php defines, before PHP has registered them.
import fs from 'node:fs';

const FUNCTIONS = '/modernize/php/mail.php';
const [HANDLER, ARGUMENT_COUNT, FLAGS] = [1, 3, 4];
const MOST_ARGUMENTS = 16;

/**
 * Each stays as `builtin_NAME`. The linker lets `mail` share its letters with `mb_send_mail`, so it is the pointers in
 * the tables of functions that change, and not the text.
 */
export function freeMailNames({ memory, malloc, __heap_base: heap, __indirect_function_table: handlers }) {
  const renamed = new Map();
  for (const [, name] of fs.readFileSync(FUNCTIONS, 'utf8').matchAll(/^function (\w+)/gm)) {
    const text = `builtin_${name}\0`;
    const address = malloc(text.length);
    Buffer.from(memory.buffer).write(text, address);
    const constants = Buffer.from(memory.buffer, 0, heap.value);
    for (let at = -1; (at = constants.indexOf(`${name}\0`, at + 1)) >= 0; ) renamed.set(at, address);
  }
  const words = new Uint32Array(memory.buffer, 0, heap.value >> 2);
  const isEntry = (at) =>
    words[at + HANDLER] > 0 &&
    words[at + HANDLER] < handlers.length &&
    words[at + FLAGS] === 0 &&
    // A function that describes no arguments has -1 here.
    (words[at + ARGUMENT_COUNT] + 1) >>> 0 <= MOST_ARGUMENTS;
  for (const [old, address] of renamed) {
    for (let at = -1; (at = words.indexOf(old, at + 1)) >= 0; ) if (isEntry(at)) words[at] = address;
  }
}
