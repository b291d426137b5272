// Looks into the Zend Engine of PHP 5.2 while it runs. The build exports none of this, and is pinned by its checksum,
// so the addresses are fixed. The layouts are those of Zend/zend.h, zend_compile.h and zend_hash.h for 32 bits.
const OPCODE_HANDLERS = 3648736;
const FUNCTION_LISTS = [3600000, 4020000];
const ARGUMENT_STACK_TOP = 4025212;
const CURRENT_FRAME = 4025312;
/** Where the function table has what `$a[0] %= $b` and its like call. */
const OPERATOR_SLOTS = { '*': 72, '%': 74, '<<': 75, '>>': 76, '|': 78, '&': 79, '^': 80 };

const FRAME = { opArray: 32, temporaries: 40, variables: 44 };
const OP = { operands: 32, extendedValue: 80, line: 84, code: 88, size: 96 };
const OPERAND_BYTES = 24;
const FILE_OF_OP_ARRAY = 104;
const [LONG, DOUBLE, BOOL, ARRAY, STRING] = [1, 2, 3, 4, 6];
const [CONST, TMP, VAR, UNUSED, CV] = [1, 2, 4, 8, 16];
/** An opcode has a handler for each pair of these. */
const OPERAND_KINDS = [CONST, TMP, VAR, UNUSED, CV];
const I32 = 0x7f;
const FLOAT = new Float64Array(1);
const HALVES = new Int32Array(FLOAT.buffer);

/** A table takes only WebAssembly functions, so these go through a module that exports what it imports. */
function asWasm(functions, parameters, results) {
  const number = (n) => [(n & 127) | 128, n >> 7];
  const section = (id, items) => [id, ...number(items.flat().length + 2), ...number(items.length), ...items.flat()];
  const name = (n) => [String(n).length, ...Buffer.from(String(n))];
  const bytes = [
    ...Buffer.from('\0asm\x01\0\0\0'),
    ...section(1, [[0x60, parameters, ...Array(parameters).fill(I32), results, ...Array(results).fill(I32)]]),
    ...section(2, functions.map((_, n) => [...name(0), ...name(n), 0, 0])),
    ...section(7, functions.map((_, n) => [...name(n), 0, ...number(n)])),
  ];
  return new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array(bytes)), [functions]).exports;
}

export class Engine {
  #memory;
  #table;
  #words = new Int32Array();
  #handlers = new Map();
  #operators = new Map();
  #functions = new Map();

  constructor({ memory, __indirect_function_table: table }) {
    [this.#memory, this.#table] = [memory, table];
  }

  #word(address) {
    if (!this.#words.length) this.#words = new Int32Array(this.#memory.buffer); // It empties when the memory grows.
    return this.#words[address >>> 2];
  }

  #text(address, length = undefined) {
    const bytes = Buffer.from(this.#memory.buffer, address, length);
    return bytes.toString('latin1', 0, length ?? bytes.indexOf(0));
  }

  /** A number, a boolean, a text whose length is in the range, or else undefined. */
  scalar(zval, shortest = 0, longest = 256) {
    switch (zval && this.#word(zval + 12) & 255) {
      case LONG:
        return this.#word(zval);
      case DOUBLE:
        HALVES[0] = this.#word(zval);
        HALVES[1] = this.#word(zval + 4);
        return FLOAT[0];
      case BOOL:
        return Boolean(this.#word(zval));
      case STRING: {
        const length = this.#word(zval + 4);
        return length >= shortest && length <= longest ? this.#text(this.#word(zval), length) : undefined;
      }
    }
  }

  /** The keys and the scalars of an array. */
  *entries(zval) {
    if (!zval || (this.#word(zval + 12) & 255) !== ARRAY) return;
    for (let bucket = this.#word(this.#word(zval) + 20); bucket; bucket = this.#word(bucket + 16)) {
      const length = this.#word(bucket + 4);
      yield [length ? this.#text(bucket + 32, length - 1) : this.#word(bucket), this.scalar(this.#word(bucket + 12))];
    }
  }

  /** The instruction that runs now, or 0. */
  get op() {
    const frame = this.#word(CURRENT_FRAME);
    return frame && this.#word(frame);
  }

  next = (op) => op + OP.size;
  opcode = (op) => this.#word(op + OP.code) & 255;
  castsToInteger = (op) => this.#word(op + OP.extendedValue) === LONG;
  isLiteral = (op, which) => this.#word(op + OP.operands + which * OPERAND_BYTES) === CONST;

  /** The file and the line of the instruction that runs now. A callback of a built-in function has neither. */
  place(op = this.op) {
    const code = op && this.#word(this.#word(CURRENT_FRAME) + FRAME.opArray);
    return code ? [this.#text(this.#word(code + FILE_OF_OP_ARRAY)), this.#word(op + OP.line)] : ['', 0];
  }

  /** The zval of operand 0 or 1. It is 0 for a variable that the running function has not yet looked up. */
  operand(op, which) {
    const [operand, frame] = [op + OP.operands + which * OPERAND_BYTES, this.#word(CURRENT_FRAME)];
    const offset = this.#word(operand + 8);
    switch (this.#word(operand)) {
      case CONST:
        return operand + 8;
      case TMP:
        return this.#word(frame + FRAME.temporaries) + offset;
      case VAR:
        return this.#word(this.#word(frame + FRAME.temporaries) + offset + 4);
      case CV: {
        const variable = this.#word(this.#word(frame + FRAME.variables) + 4 * offset);
        return variable && this.#word(variable);
      }
    }
    return 0;
  }

  /** `see(op, left, right)` follows each such instruction, unless `ofVariables` and its right operand is written out. */
  watchOpcode(opcode, see, { ofVariables = false, shortest = 0, longest = 32 } = {}) {
    const read = (zval) => this.scalar(zval, shortest, longest);
    const slotAt = (number) => this.#word(OPCODE_HANDLERS + 4 * number);
    const invalid = slotAt(25 + OPERAND_KINDS.indexOf(UNUSED));
    for (let pair = 0; pair < 25; pair++) {
      const slot = slotAt(25 * opcode + pair);
      if (slot === invalid || (ofVariables && [CONST, UNUSED].includes(OPERAND_KINDS[pair % 5]))) continue;
      const handler = this.#table.get(slot);
      this.#handlers.set(slot, (frame) => {
        // The instruction frees a temporary value, and looks a variable up.
        const op = this.#word(frame);
        const first = this.operand(op, 0);
        const second = this.operand(op, 1);
        const left = read(first);
        const right = read(second);
        const next = handler(frame);
        see(op, first ? left : read(this.operand(op, 0)), second ? right : read(this.operand(op, 1)));
        return next;
      });
    }
  }

  /** `see(op, left, right)` comes before each assignment with the operator. */
  watchAssignment(sign, see) {
    const operator = this.#table.get(OPERATOR_SLOTS[sign]);
    this.#operators.set(OPERATOR_SLOTS[sign], (result, left, right) => {
      see(this.op, this.scalar(left, 0, 32), this.scalar(right, 0, 32));
      return operator(result, left, right);
    });
  }

  /**
   * `see(argumentZvals)` comes before each call of a built-in function or an alias, which may convert them in place.
   * It may return a function, which gets the result's zval.
   */
  watchFunction(name, see) {
    const slot = this.#slotOf(name);
    const builtIn = this.#table.get(slot);
    this.#functions.set(slot, (count, result, pointer, owner, isUsed) => {
      const first = this.#word(ARGUMENT_STACK_TOP) - 4 * (count + 2);
      const afterwards = see(Array.from({ length: count }, (_, n) => this.#word(first + 4 * n)));
      builtIn(count, result, pointer, owner, isUsed);
      afterwards?.(result);
    });
  }

  /** Within `watchFunction`: gives the zval that another built-in function makes of the call's first argument. */
  caller(name, allocate) {
    const builtIn = this.#table.get(this.#slotOf(name));
    return () => {
      const result = allocate(16);
      builtIn(1, result, 0, 0, 1);
      return result;
    };
  }

  /** An entry in an extension's list of functions starts with the name and the handler. A name may end another. */
  #slotOf(name) {
    const [start, end] = FUNCTION_LISTS;
    const text = Buffer.from(this.#memory.buffer, 0, start);
    const words = new Int32Array(this.#memory.buffer, start, (end - start) / 4);
    for (let at = text.indexOf(`${name}\0`); at >= 0; at = text.indexOf(`${name}\0`, at + 1)) {
      for (let entry = words.indexOf(at); entry >= 0; entry = words.indexOf(at, entry + 1)) {
        const slot = words[entry + 1];
        if (slot > 0 && slot < this.#table.length && this.#table.get(slot).length === 5) return slot;
      }
    }
    throw new Error(`PHP 5.2 has no function ${name}`);
  }

  /** Puts all that is to be watched into effect. The table is no part of the memory, so a restore leaves it so. */
  install() {
    for (const [bySlot, parameters, results] of [[this.#handlers, 1, 1], [this.#operators, 3, 1], [this.#functions, 5, 0]]) {
      const made = asWasm([...bySlot.values()], parameters, results);
      [...bySlot.keys()].forEach((slot, n) => this.#table.set(slot, made[n]));
    }
  }
}
