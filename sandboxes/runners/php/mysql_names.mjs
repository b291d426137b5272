// Leads the database that an application names in its SQL to the sandbox's one, and shows its own name in answers.

const SERVERS_OWN = /^(information_schema|performance_schema|mysql|sys)$/i;
const TOKEN = /\s+|(?:#|--\s).*|\/\*[^]*?\*\/|'(?:[^'\\]+|\\[^]|'')*'?|"(?:[^"\\]+|\\[^]|"")*"?|`(?:[^`]+|``)*`?|[\w$\x80-\xff]+|[^]/g;
const BLANK = /^([\s#]|--\s|\/\*)/;
const BEFORE_A_TABLE = /^(from|join|straight_join|into|update|tables?|exists|describe|desc|explain|truncate|references|view|insert|replace|ignore|to)$/;
const AFTER_THE_TABLES = /^(select|where|set|group|order|having|limit|values?|key)$/;
const NAMES_A_DATABASE = /^\s*(use|show|(create|alter)\s+(database|schema))\b/i;
const SCHEMA_COLUMN = /^(\w+_schema|schema_name)$/i;

const unquoted = (token) => (token[0] === '`' ? token.slice(1, -1).replaceAll('``', '`') : token);

export class DatabaseNames {
  #given = new Set();
  #shown = null;

  constructor(own) {
    this.own = own;
  }

  add(name) {
    if (name && name !== this.own && !SERVERS_OWN.test(name)) this.#given.add((this.#shown = name));
  }

  redirected(sql) {
    if (!NAMES_A_DATABASE.test(sql) && ![...this.#given].some((name) => sql.includes(name))) return sql;
    const tokens = sql.match(TOKEN);
    const places = [...tokens.keys()].filter((place) => !BLANK.test(tokens[place]));
    const words = places.map((place) => unquoted(tokens[place]));
    const keys = places.map((place) => tokens[place].toLowerCase());
    const whole = this.#placeOfName(keys);
    if (whole in words && !SERVERS_OWN.test(words[whole])) {
      if (keys[0] === 'use') this.add(words[whole]);
      tokens[places[whole]] = `\`${this.own}\``;
      // The application's own database was there before, and so is the sandbox's.
      if (keys[0] === 'create' && keys[2] !== 'if') tokens[places[1]] += ' IF NOT EXISTS';
    }
    // A table or an alias may have the database's name, so the place decides.
    const listsTables = [false];
    keys.forEach((key, n) => {
      const before = keys[n - 1] ?? '';
      if (key === '(') listsTables.unshift(false);
      else if (key === ')' && listsTables.length > 1) listsTables.shift();
      else if (/^(from|update|tables?)$/.test(key) && before !== 'key') listsTables[0] = true;
      else if (AFTER_THE_TABLES.test(key)) listsTables[0] = false;
      else if (this.#given.has(words[n]) && keys[n + 1] === '.' && before !== '.') {
        const isTable = before === ',' ? listsTables[0] : BEFORE_A_TABLE.test(before) && keys[n - 2] !== 'key';
        if (isTable || before === 'call' || keys[n + 3] === '.') tokens[places[n]] = `\`${this.own}\``;
      } else if (/^['"]/.test(key) && this.#given.has(words[n].slice(1, -1)) && SCHEMA_COLUMN.test(words[n - 2])) {
        tokens[places[n]] = `'${this.own}'`;
      }
    });
    return tokens.join('');
  }

  /** Where a statement about a whole database names it. */
  #placeOfName(keys) {
    const start = keys.slice(0, 6).join(' ');
    const [head] =
      /^(use|(show )?(create|alter) (database|schema)( if not exists)?|show (full |open )?(tables|table status|triggers|events) (from|in)) (?!default |character |charset |collate )/.exec(start) ??
      /^show (full )?(columns|fields|index|indexes|keys) (from|in) \S+ (from|in) /.exec(start + ' ') ??
      [];
    return head ? head.split(' ').length - 1 : -1;
  }

  restoreIn(fields, rows) {
    if (!this.#shown) return;
    fields.forEach((field, n) => {
      if (field.name.startsWith(`Tables_in_${this.own}`)) field.name = field.name.replace(`_in_${this.own}`, () => `_in_${this.#shown}`);
      if (!/^(database|schema)\(\)$/i.test(field.name) && !(/^(SCHEMATA|TABLES|COLUMNS)$/i.test(field.orgtable) && SCHEMA_COLUMN.test(field.orgname))) return;
      for (const row of rows) if (row[n] === this.own) row[n] = this.#shown;
    });
  }

  restoredInError(message) {
    return this.#shown ? message.replace(`Table '${this.own}.`, () => `Table '${this.#shown}.`) : message;
  }
}
