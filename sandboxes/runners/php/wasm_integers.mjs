// Notes where a run of PHP 5.2 computes something other than it would with 64-bit integers. It changes no result.
// The notes go into the probes' record, and oracles/narrow_integers.py reads them.
import { Engine } from './wasm_engine.mjs';

const OPCODES = { '*': 3, '%': 5, '<<': 6, '>>': 7, '|': 9, '&': 10, '^': 11 };
const [BIT_NOT, IS_EQUAL, IS_NOT_EQUAL, CAST, FETCH_CONSTANT] = [12, 17, 18, 21, 99];
const ARITHMETIC = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11];
const COMPARISONS = [15, 16, 17, 18, 19, 20];
const TESTS_OF_TRUTH = [13, 43, 44, 45, 46, 47, 52];
const SENDS = [66, 106];
const WRITES_BY_KEY = [71, 72, 84, 87, 147];
const LIMIT = 2 ** 31;
/** PHP prints a float with 14 digits. */
const PRINTED_IN_FULL = 1e14;
const DIGITS = /^\s*[-+]?\d+/;
const CONVERSION = /%(?:(\d+)\$)?(?:[-+ 0]|'.)*\d*(?:\.\d*)?l?(.)/gs;
const TIMESTAMP_POSITIONS = { date: 1, gmdate: 1, idate: 1, strftime: 1, gmstrftime: 1, getdate: 0, localtime: 0, setcookie: 2 };
const OPERATIONS = {
  '%': (a, b) => b && a % b,
  '<<': (a, b, bits) => a << (b & (bits - 1n)),
  '>>': (a, b, bits) => a >> (b & (bits - 1n)),
  '|': (a, b) => a | b,
  '&': (a, b) => a & b,
  '^': (a, b) => a ^ b,
};

const isSmall = (value) => (value | 0) === value;
const numberOf = (value) => (typeof value === 'string' ? Number(DIGITS.exec(value)?.[0] ?? 0) : Number(value ?? 0));
const isLarge = (value) => Number.isFinite((value = numberOf(value))) && (value >= LIMIT || value <= -LIMIT - 1);
const isLargeInteger = (value) => Number.isInteger(value) && isLarge(value) && Math.abs(value) < 2 ** 63;

/** What PHP makes of a value as an integer. Text stops at the limits, and a float wraps around. */
function integerOf(value, bits) {
  if (typeof value !== 'string') return Number.isFinite(+value) ? BigInt.asIntN(bits, BigInt(Math.trunc(+value))) : 0n;
  const [whole, most] = [BigInt(DIGITS.exec(value)?.[0] ?? 0), 2n ** BigInt(bits - 1) - 1n];
  return whole > most ? most : whole < -most - 1n ? -most - 1n : whole;
}

export class IntegerWatch {
  #engine;
  /** The first note of each kind. */
  #notes = new Map();
  /** A negative result of crc32 or ip2long, which the next use may make the same on both widths. */
  #signed = null;
  #clock;

  /** `clock` gives the time of the run. */
  constructor(exports, clock) {
    this.#clock = clock;
    this.#engine = new Engine(exports);
    this.#watchOperators();
    this.#watchNumbers();
    this.#watchDates(exports.malloc);
    this.#engine.install();
  }

  /** The fields for the record, of all since the last time. */
  take() {
    this.#settleSigned();
    const fields = [...this.#notes].map(([kind, text]) => {
      const field = Buffer.from(`W\0\0\0\0${kind} ${text}`, 'latin1');
      field.writeUInt32LE(field.length - 5, 1);
      return field;
    });
    this.#notes.clear();
    return Buffer.concat(fields);
  }

  /** Nothing for the sandbox's own scripts. */
  #described(what, op) {
    const [file, line] = this.#engine.place(op);
    if (!file.startsWith('/modernize/')) return file ? `${what} on line ${line} of ${file.replace(/^\/app\//, '')}` : what;
  }

  #note(what, op = undefined, kind = 'value') {
    const text = !this.#notes.has(kind) && this.#described(what, op);
    if (text) this.#notes.set(kind, text);
  }

  #settleSigned() {
    if (this.#signed && !this.#notes.has('value')) this.#notes.set('value', this.#signed.text);
    this.#signed = null;
  }

  /** True once, for a use that reads only its 32 bits. */
  #takesAsUnsigned(value) {
    const isIt = this.#signed !== null && this.#signed.value === value;
    if (isIt) this.#signed = null;
    return isIt;
  }

  #operation(sign, op, left, right) {
    if (sign === '*') {
      const [a, b] = [Number(left), Number(right)];
      const isLong = Math.abs(a * b) >= PRINTED_IN_FULL && Math.abs(a * b) < 2 ** 63;
      if (isLong && Number.isInteger(a) && Number.isInteger(b)) this.#note(`${left} * ${right}`, op);
      return;
    }
    if (left === LIMIT - 1 && sign !== '&' && this.#notes.has('limit')) this.#note(`PHP_INT_MAX ${sign} ${numberOf(right)}`, op);
    const isShift = sign === '<<' || sign === '>>';
    if (isSmall(left) && isSmall(right)) {
      if (sign === '&' && this.#signed) [left, right].some((each, n) => [right, left][n] >= 0 && this.#takesAsUnsigned(each));
      if (!isShift || (right >= 0 && right < 32 && (sign === '>>' || isSmall(left * 2 ** right)))) return;
    }
    const areBytes = typeof left === 'string' && typeof right === 'string' && !isShift && sign !== '%';
    const on = (bits) => BigInt.asIntN(bits, OPERATIONS[sign](integerOf(left, bits), integerOf(right, bits), BigInt(bits)));
    if (!areBytes && on(32) !== on(64)) this.#note(`${numberOf(left)} ${sign} ${numberOf(right)}`, op);
  }

  #watchOperators() {
    const engine = this.#engine;
    for (const [sign, opcode] of Object.entries(OPCODES)) {
      engine.watchOpcode(opcode, (op, left, right) => this.#operation(sign, op, left, right));
      engine.watchAssignment(sign, (op, left, right) => this.#operation(sign, op, left, right));
    }
    const cast = (op, value) => engine.castsToInteger(op) && isLarge(value) && this.#note(`(int) ${numberOf(value)}`, op);
    engine.watchOpcode(CAST, cast, { shortest: 10 });
    engine.watchOpcode(BIT_NOT, (op, value) => typeof value === 'number' && isLarge(value) && this.#note(`~${value}`, op));
    // Long digits are compared as floats, which cannot tell neighbours apart.
    const equal = (op, a, b) =>
      typeof a === 'string' && typeof b === 'string' && a !== b && +a === +b && isLargeInteger(+a) && this.#note(`${a} == ${b}`, op);
    for (const opcode of [IS_EQUAL, IS_NOT_EQUAL]) engine.watchOpcode(opcode, equal, { ofVariables: true, shortest: 16, longest: 20 });
    const keyed = (op, _, key) => {
      if (typeof key === 'number' && isLarge(key)) this.#note(`the key ${key}`, op);
      else if (typeof key === 'string' && isLargeInteger(+key)) this.#note(`the key ${+key}`, op, 'key');
    };
    for (const opcode of WRITES_BY_KEY) engine.watchOpcode(opcode, keyed, { ofVariables: true, shortest: 10, longest: 20 });
    engine.watchOpcode(FETCH_CONSTANT, (op, _, name) => this.#constant(op, name), { shortest: 11, longest: 12 });
  }

  /** PHP_INT_MAX mostly stands for "more than any", which holds until a number passes it. */
  #constant(op, name) {
    if (name === 'PHP_INT_SIZE') this.#note(name, op);
    if (name !== 'PHP_INT_MAX') return;
    const [engine, use] = [this.#engine, this.#engine.next(op)];
    const operands = COMPARISONS.includes(engine.opcode(use)) ? [0, 1].map((n) => engine.scalar(engine.operand(use, n))) : [];
    const isNegated = engine.opcode(use) === 2 && engine.isLiteral(use, 0) && engine.scalar(engine.operand(use, 0)) === 0;
    const isComputed = ARITHMETIC.includes(engine.opcode(use)) && !isNegated;
    this.#note(name, op, isComputed || operands.some(isLarge) ? 'value' : 'limit');
  }

  /** `isNarrow` gets the arguments as scalars, and as zvals. */
  #watch(name, isNarrow) {
    this.#engine.watchFunction(name, (zvals) => {
      if (isNarrow(zvals.map((each) => this.#engine.scalar(each)), zvals)) this.#note(`${name}()`);
    });
  }

  /** `isNarrow` gets the arguments and the result as scalars, and the result's zval. */
  #watchResult(name, isNarrow) {
    this.#engine.watchFunction(name, (zvals) => {
      const values = zvals.map((each) => this.#engine.scalar(each));
      return (result) => isNarrow(values, this.#engine.scalar(result), result) && this.#note(`${name}()`);
    });
  }

  #watchNumbers() {
    const engine = this.#engine;
    const members = (zval) => [engine.scalar(zval), ...[...engine.entries(zval)].map(([, value]) => value)];
    const isUnsignedWide = (value) => !this.#takesAsUnsigned(value) && (numberOf(value) < 0 || numberOf(value) >= 2 * LIMIT);
    for (const name of ['crc32', 'ip2long']) this.#watchResult(name, (_, result) => result < 0 && this.#isUsedAsSigned(name, result));
    this.#watch('long2ip', ([value]) => void this.#takesAsUnsigned(value));
    for (const name of ['dechex', 'decbin', 'decoct']) this.#watch(name, ([value]) => isUnsignedWide(value));
    const isAtLimit = (value) => value === LIMIT - 1 || value === -LIMIT;
    this.#watchResult('intval', ([value], result) => isLarge(value) || (isAtLimit(result) && numberOf(value) !== result));
    this.#watch('settype', ([value, type]) => /^int/i.test(type) && isLarge(value));
    for (const name of ['is_int', 'is_float', 'gettype', 'ctype_digit']) this.#watch(name, ([value]) => isLargeInteger(value));
    for (const name of ['var_dump', 'serialize']) this.#watch(name, (_, zvals) => zvals.flatMap(members).some(isLargeInteger));
    this.#watch('unserialize', ([text]) => [...String(text).matchAll(/\bi:(-?\d+)/g)].some(([, digits]) => isLarge(digits)));
    this.#watch('filter_var', ([value, filter]) => filter === 257 && isLarge(value));
    this.#watchResult('unpack', ([format], _, result) => /(^|\/)[NVLI]/.test(format) && members(result).some((each) => each < 0));
    this.#watch('sscanf', ([text, format]) => /%\d*[diu]/.test(format) && (String(text).match(/\d+/g) ?? []).some(isLarge));
    const formats = (format, values) => {
      let next = 0;
      return [...String(format).matchAll(CONVERSION)].some(([, position, letter]) => {
        const value = letter === '%' ? 0 : values[position ? position - 1 : next++];
        if (!'uxXbo'.includes(letter)) return letter === 'd' && isLarge(value);
        return isUnsignedWide(value) || (typeof value === 'string' && isLarge(value));
      });
    };
    for (const name of ['sprintf', 'printf']) this.#watch(name, ([format, ...values]) => formats(format, values));
    this.#watch('fprintf', ([, format, ...values]) => formats(format, values));
    for (const name of ['vsprintf', 'vprintf']) this.#watch(name, ([format], zvals) => formats(format, members(zvals[1]).slice(1)));
  }

  /** A test for failure is the same on both widths, and a mask or a call that comes next may be. */
  #isUsedAsSigned(name, value) {
    const engine = this.#engine;
    if (!engine.place()[0]) return true;
    const use = engine.next(engine.op);
    const opcode = engine.opcode(use);
    const hasFalse = [0, 1].some((n) => engine.isLiteral(use, n) && engine.scalar(engine.operand(use, n)) === false);
    if (TESTS_OF_TRUTH.includes(opcode) || (COMPARISONS.includes(opcode) && hasFalse)) return false;
    if (opcode !== OPCODES['&'] && !SENDS.includes(opcode)) return true;
    const text = this.#described(`${name}()`);
    if (text) {
      this.#settleSigned();
      this.#signed = { value, text };
    }
    return false;
  }

  #watchDates(allocate) {
    for (const [name, position] of Object.entries(TIMESTAMP_POSITIONS)) {
      this.#watch(name, (values) => isLarge(values[position] ?? (name === 'setcookie' ? 0 : this.#clock())));
    }
    this.#watch('time', () => isLarge(this.#clock()));
    for (const name of ['mktime', 'gmmktime']) this.#watchResult(name, (values, result) => result === false && values.length > 0);
    // It gives false for a date out of range as it does for nonsense.
    const parse = this.#engine.caller('date_parse', allocate);
    const isDate = () => new Map(this.#engine.entries(parse())).get('error_count') === 0;
    this.#watchResult('strtotime', ([text, base], result) => isLarge(base) || (result === false && text && isDate()));
  }
}
