/* Runs the probes of instrumented COBOL modules, and writes their record when the process ends.
 * formats/probes.py gives the record's format. Operands are decoded here, because libcob's routines mend signs in
 * place and set the exception state.
 *
 * The table holds the numbers of branches, comparisons and sites, where each site's code starts, and the code.
 * An instruction is a letter and its 32-bit arguments. Three are a site's whole code:
 *   B id            counts a branch               [             stops recording
 *   B id ]          resumes recording if it has stopped, and else counts the branch
 * The others work on a stack of operands:
 *   F n             pushes the call's operand n   G id n        counts branch id + operand - 1, if it is 1 to n
 *   K high low      pushes a sum of two doubles   S, A size ... push text, and text that repeats
 *   + - * / ^       arithmetic                    m M % r a f t MIN, MAX, MOD, REM, ABS, INTEGER, INTEGER-PART
 *   C id            compares for equality         O id          compares for order
 *   H id places     compares what is dropped      R id size max compares with each entry of a table */
#include <fcntl.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <libcob.h>

#define TABLE "/cobol/probes.table"

enum { FD_PROBES = 7, BELOW = 1, EQUAL = 2, ABOVE = 4, STACK = 32, MAX_SCALE = 80 };
/* More of these would guide the search through larger tables, and slow every case. */
enum { TEXT_BYTES = 64, MAX_TEXTS = 4096, TEXTS_PER_ID = 32, MAX_ENTRIES = 128 };
/* A site's comparisons are noted on its first FULL_VISITS visits in a case, which covers a few hundred records with a
 * short loop for each. After that the gap between two that are noted is one SPARSENESS-th of the visits so far, so a
 * hot loop is still sampled to its end. Higher numbers see more of it, at about 0.3 us for each comparison. */
enum { FULL_VISITS = 4096, SPARSENESS = 128 };

/* 33 digits, so that an exact half of a cent is still one after a multiplication and a division. */
typedef _Float128 Number;

typedef struct {
    enum { NUMBER, TEXT, REPEATED } kind;
    Number number;
    const unsigned char *data;
    size_t size;
    const cob_field_attr *attr;
} Operand;

typedef struct Text {
    struct Text *next;
    uint32_t id, flags, misses;
    unsigned char left[1 + TEXT_BYTES], right[1 + TEXT_BYTES];
} Text;

typedef struct { uint32_t id, count; } Count;
typedef struct { uint32_t id, flags; double left, right; } Numbers;
typedef struct { uint32_t numbers; Text *texts; } Comparison;
typedef struct { uint32_t visits, next_noted; } Site;

/* What is recorded lies close together, since each page that a forked process touches costs a fault. */
static struct {
    const uint32_t *starts;
    const unsigned char *code;
    uint32_t *count_of, counted, compared, texts_used;
    Site *sites;
    Comparison *comparisons;
    Count *counts;
    Numbers *numbers;
    Text *texts;
    unsigned char *record;
    int is_muted;
    cob_global *global;
    Number tens[MAX_SCALE + 1];
} the;

__attribute__((constructor)) static void read_table(void) {
    struct stat status;
    int file = open(TABLE, O_RDONLY);
    if (file < 0 || fstat(file, &status)) exit(70);
    uint32_t *table = malloc(status.st_size);
    if (read(file, table, status.st_size) != status.st_size) exit(70);
    close(file);
    size_t branches = table[0] + 1, comparisons = table[1] + 1;
    the.starts = table + 3;
    the.code = (const unsigned char *)(the.starts + table[2]);
    the.sites = calloc(table[2] + 1, sizeof(Site));
    the.count_of = calloc(branches, sizeof *the.count_of);
    the.counts = calloc(branches, sizeof(Count));
    the.comparisons = calloc(comparisons, sizeof(Comparison));
    the.numbers = calloc(comparisons, sizeof(Numbers));
    the.texts = calloc(MAX_TEXTS, sizeof(Text));
    the.record = malloc(15 + branches * sizeof(Count) + comparisons * sizeof(Numbers) + MAX_TEXTS * sizeof(Text));
    the.tens[0] = 1;
    for (int n = 1; n <= MAX_SCALE; n++) the.tens[n] = the.tens[n - 1] * 10;
}

static unsigned char *put(unsigned char *at, const void *data, size_t size) {
    return (unsigned char *)memcpy(at, data, size) + size;
}

static unsigned char *put_field(unsigned char *at, char tag, const void *data, uint32_t size) {
    *at = tag;
    return put(put(at + 1, &size, 4), data, size);
}

static void write_record(void) {
    if (!the.counted) return;
    unsigned char *at = put_field(the.record, 'B', the.counts, the.counted * sizeof(Count));
    at = put_field(at, 'N', the.numbers, the.compared * sizeof(Numbers));
    unsigned char *field = at;
    at += 5;
    for (Text *text = the.texts; text < the.texts + the.texts_used; text++)
        at = put(put(put(at, &text->id, 8), text->left, 1 + text->left[0]), text->right, 1 + text->right[0]);
    uint32_t size = at - field - 5;
    *field = 'T';
    memcpy(field + 1, &size, 4);
    the.counted = 0;
    ssize_t written;
    for (unsigned char *from = the.record; from < at && (written = write(FD_PROBES, from, at - from)) > 0;)
        from += written;
}

/* After a call, in a process that goes on to another. */
static void end_record(void) {
    uint32_t counted = the.counted;
    write_record();
    for (Count *each = the.counts; each < the.counts + counted; each++) the.count_of[each->id] = 0;
    for (Numbers *each = the.numbers; each < the.numbers + the.compared; each++) the.comparisons[each->id].numbers = 0;
    for (Text *each = the.texts; each < the.texts + the.texts_used; each++) the.comparisons[each->id].texts = NULL;
    memset(the.counts, 0, counted * sizeof(Count));
    memset(the.numbers, 0, the.compared * sizeof(Numbers));
    memset(the.texts, 0, the.texts_used * sizeof(Text));
    the.compared = the.texts_used = 0;
}

/* The host has it. A `command` runs without. */
extern void (*modernize_end_record)(void) __attribute__((weak));

static void write_record_on_signal(int signal) {
    (void)signal;
    write_record();
}

static Number magnitude(Number value) { return value < 0 ? -value : value; }

static Number shifted(Number value, int places) {
    if (abs(places) > MAX_SCALE) return NAN;
    return places > 0 ? value * the.tens[places] : places ? value / the.tens[-places] : value;
}

/* Towards zero. A value that misses a whole number only by the error of binary arithmetic is that number. */
static Number whole(Number value) {
    return magnitude(value) < 1e30 ? (Number)(__int128)(value + value * 1e-30) : value;
}

static Number floored(Number value) {
    Number result = whole(value);
    return result - value > magnitude(value) * 1e-30 ? result - 1 : result;
}

static Number power(Number base, Number exponent) {
    if (!(magnitude(exponent) < 4096) || exponent != (int)exponent) return powl(base, exponent);
    Number result = 1;
    for (int bits = abs((int)exponent); bits; bits >>= 1, base *= base)
        if (bits & 1) result *= base;
    return exponent < 0 ? 1 / result : result;
}

static __int128 zoned(const unsigned char *data, size_t size, int flags) {
    static const char overpunched[] = "{ABCDEFGHI}JKLMNOPQR";
    size_t sign = !(flags & COB_FLAG_HAVE_SIGN) ? size : flags & COB_FLAG_SIGN_LEADING ? 0 : size - 1;
    unsigned __int128 units = 0;
    int is_negative = 0;
    for (size_t n = 0; n < size; n++) {
        int digit = data[n] & 15;
        if (n == sign && flags & COB_FLAG_SIGN_SEPARATE) {
            is_negative = data[n] == '-';
            continue;
        }
        if (n == sign && data[n] > '9') {
            const char *found = strchr(overpunched, data[n]);
            is_negative = !found || found - overpunched >= 10;
            if (found) digit = (found - overpunched) % 10;
        }
        units = units * 10 + digit;
    }
    return is_negative ? -units : units;
}

static __int128 packed(const unsigned char *data, size_t size, int flags) {
    size_t digits = 2 * size - !(flags & COB_FLAG_NO_SIGN_NIBBLE);
    unsigned __int128 units = 0;
    for (size_t n = 0; n < digits; n++) units = units * 10 + (n % 2 ? data[n / 2] & 15 : data[n / 2] >> 4);
    return digits % 2 && (data[size - 1] & 15) == 13 ? -units : units;
}

static __int128 binary(const unsigned char *data, size_t size, int flags) {
    __int128 units = 0;
    for (size_t n = 0; n < size; n++) {
        unsigned char byte = data[flags & COB_FLAG_BINARY_SWAP ? n : size - 1 - n];
        units = !n && flags & COB_FLAG_HAVE_SIGN ? (signed char)byte : units * 256 + byte;
    }
    return units;
}

static Operand operand_at(const unsigned char *data, size_t size, const cob_field_attr *attr) {
    Operand operand = {NUMBER, NAN, data, size, attr};
    float single;
    double twice;
    switch (attr->type) {
    case COB_TYPE_NUMERIC_DISPLAY: operand.number = shifted(zoned(data, size, attr->flags), -attr->scale); break;
    case COB_TYPE_NUMERIC_PACKED: operand.number = shifted(packed(data, size, attr->flags), -attr->scale); break;
    case COB_TYPE_NUMERIC_COMP5:
    case COB_TYPE_NUMERIC_BINARY: operand.number = shifted(binary(data, size, attr->flags), -attr->scale); break;
    case COB_TYPE_NUMERIC_FLOAT: operand.number = *(float *)memcpy(&single, data, sizeof single); break;
    case COB_TYPE_NUMERIC_DOUBLE: operand.number = *(double *)memcpy(&twice, data, sizeof twice); break;
    default: operand.kind = attr->type & COB_TYPE_NUMERIC ? NUMBER : TEXT;
    }
    return operand;
}

static void count(uint32_t id) {
    if (!the.count_of[id]) the.counts[(the.count_of[id] = ++the.counted) - 1].id = id;
    uint32_t *times = &the.counts[the.count_of[id] - 1].count;
    *times += *times != UINT32_MAX;
}

static void compare_numbers(uint32_t id, Number left, Number right) {
    double first = left, second = right;
    if (!isfinite(first) || !isfinite(second)) return;
    double gap = left - right;
    int flag = fabs(gap) <= fabs(second) * 1e-29 + 1e-24 ? EQUAL : gap < 0 ? BELOW : ABOVE;
    uint32_t *position = &the.comparisons[id].numbers;
    if (!*position) *position = ++the.compared;
    Numbers *kept = &the.numbers[*position - 1];
    int was_unequal = kept->flags & ~EQUAL;
    if (!was_unequal || (flag != EQUAL && fabs(gap) < fabs(kept->left - kept->right)))
        *kept = (Numbers){id, kept->flags, flag == EQUAL ? second : first, second};
    kept->flags |= flag;
}

/* Gives an operand the bytes that COBOL compares with text of that size. */
static void spell(Operand *operand, size_t size, unsigned char *buffer) {
    if (operand->kind == NUMBER && !operand->attr && operand->number == 0) {
        *operand = (Operand){REPEATED, NAN, (const unsigned char *)"0", 1, NULL};
    } else if (operand->kind == NUMBER && !(operand->attr && operand->attr->type == COB_TYPE_NUMERIC_DISPLAY)) {
        int digits = operand->attr ? operand->attr->digits : 1;
        snprintf((char *)buffer, TEXT_BYTES, "%0*.0Lf", digits, (long double)magnitude(operand->number));
        operand->data = buffer;
        operand->size = strlen((char *)buffer);
    }
    if (operand->kind != REPEATED) return;
    for (size_t n = 0; n < TEXT_BYTES; n++) buffer[n] = operand->data[n % operand->size];
    operand->data = buffer;
    operand->size = size < TEXT_BYTES ? size : TEXT_BYTES;
}

static size_t trimmed(const Operand *text) {
    size_t size = text->size;
    while (size && text->data[size - 1] == ' ') size--;
    return size;
}

static void keep(unsigned char *kept, const unsigned char *data, size_t size) {
    kept[0] = size < TEXT_BYTES ? size : TEXT_BYTES;
    memcpy(kept + 1, data, kept[0]);
}

static void compare_texts(uint32_t id, Operand left, Operand right) {
    unsigned char left_buffer[TEXT_BYTES], right_buffer[TEXT_BYTES], wanted[1 + TEXT_BYTES];
    spell(&right, left.size, right_buffer);
    spell(&left, right.size, left_buffer);
    if (right.kind == REPEATED && left.size > right.size) left.size = right.size;
    size_t left_size = trimmed(&left), right_size = trimmed(&right);
    size_t shared = left_size < right_size ? left_size : right_size;
    uint32_t misses = left_size + right_size - 2 * shared;
    for (size_t n = 0; n < shared; n++) misses += left.data[n] != right.data[n];
    keep(wanted, right.data, right_size);

    Text **link = &the.comparisons[id].texts;
    for (int n = 1; *link && memcmp((*link)->right, wanted, 1 + wanted[0]); link = &(*link)->next, n++) {
        if (n < TEXTS_PER_ID) continue;
        if (misses) return;
        /* A match is worth more than the last of many misses. */
        (*link)->flags = 0;
        break;
    }
    if (!*link && the.texts_used == MAX_TEXTS) return;
    Text *text = *link ? *link : (*link = &the.texts[the.texts_used++]);
    if (!(text->flags & BELOW) || (misses && misses < text->misses)) {
        text->id = id;
        text->misses = misses;
        keep(text->left, left.data, left_size);
        keep(text->right, right.data, right_size);
    }
    text->flags |= misses ? BELOW : EQUAL;
}

/* Text made of digits alone, such as a date, has an order that the search can follow as a number's. */
static Number digits_of(const Operand *text) {
    if (text->kind != TEXT || !text->size || text->size > 30) return text->number;
    for (size_t n = 0; n < text->size; n++)
        if (text->data[n] < '0' || text->data[n] > '9') return NAN;
    return zoned(text->data, text->size, 0);
}

static void compare(uint32_t id, const Operand *left, const Operand *right, int is_ordered) {
    if (left->kind == NUMBER && right->kind == NUMBER) return compare_numbers(id, left->number, right->number);
    compare_texts(id, *left, *right);
    if (is_ordered && left->size == right->size) compare_numbers(id, digits_of(left), digits_of(right));
}

static void compare_dropped(uint32_t id, Number value, int places) {
    Number units = magnitude(shifted(value, places));
    if (!(units < 1e20)) return;
    Number dropped = whole((units - whole(units)) * 1e12 + 0.5) / 1e12;
    compare_numbers(id, dropped, 0.5);
}

static int is_code(const Operand *operand) {
    return operand->kind == NUMBER && operand->attr && !operand->attr->scale && operand->number >= 0 &&
           operand->attr->type != COB_TYPE_NUMERIC_FLOAT && operand->attr->type != COB_TYPE_NUMERIC_DOUBLE;
}

/* One case notes only some entries of a long table. Where it starts depends on what is sought, so all get a turn. */
static void compare_entries(uint32_t id, const Operand *operands, int stride, int most) {
    const Operand *sought = &operands[0], *first = &operands[1];
    if (!(operands[2].number >= 1)) return;
    uint32_t entries = operands[2].number < most ? (int)operands[2].number : most, start = 0;
    for (size_t n = 0; entries > TEXTS_PER_ID && n < sought->size; n++) start = start * 31 + sought->data[n];
    start %= entries;
    for (uint32_t n = 0; n < entries && n < MAX_ENTRIES; n++) {
        Operand entry = operand_at(first->data + (size_t)((start + n) % entries) * stride, first->size, first->attr);
        compare(id, sought, &entry, 0);
        /* Of numbers only the nearest is kept, so each code is also noted as a text. */
        int is_wanted = n < TEXTS_PER_ID || entry.number == sought->number;
        if (is_wanted && is_code(sought) && is_code(&entry)) compare_texts(id, *sought, entry);
    }
}

static Number calculate(char operator, Number left, Number right) {
    if (left != left || right != right) return NAN;
    switch (operator) {
    case '+': return left + right;
    case '-': return left - right;
    case '*': return left * right;
    case '/': return left / right;
    case '^': return power(left, right);
    case 'm': return left < right ? left : right;
    case 'M': return left > right ? left : right;
    case '%': return left - right * floored(left / right);
    default: return left - right * whole(left / right);
    }
}

static int32_t next(const unsigned char **code) {
    int32_t argument;
    memcpy(&argument, *code, 4);
    *code += 4;
    return argument;
}

static Operand computed(Number value) { return (Operand){NUMBER, value, NULL, 0, NULL}; }

static int is_noted(Site *site) {
    if (++site->visits <= FULL_VISITS) return 1;
    if (site->visits < site->next_noted) return 0;
    /* The gap keeps changing, so that it does not fall in step with an inner loop. */
    site->next_noted = site->visits + site->visits / SPARSENESS + site->visits % 3;
    return 1;
}

static void run_code(const unsigned char *code, Site *site) {
    Operand stack[STACK], *top = stack;
    for (char letter; (letter = *code++);) {
        switch (letter) {
        case 'G': {
            int32_t first = next(&code), targets = next(&code);
            site->visits = 0; /* Branches must be exact, so this site is never thinned. */
            top--;
            if (top->number >= 1 && top->number < targets + 1) count(first + (int)top->number - 1);
            break;
        }
        case 'F': {
            const cob_field *field = the.global->cob_current_module->cob_procedure_params[next(&code)];
            if (!field || !field->data) return;
            *top++ = operand_at(field->data, field->size, field->attr);
            break;
        }
        case 'K': {
            double parts[2];
            memcpy(parts, code, sizeof parts);
            code += sizeof parts;
            *top++ = computed((Number)parts[0] + parts[1]);
            break;
        }
        case 'S':
        case 'A': {
            int32_t size = next(&code);
            *top++ = (Operand){letter == 'S' ? TEXT : REPEATED, NAN, code, size, NULL};
            code += size;
            break;
        }
        case 'C':
        case 'O': top -= 2, compare(next(&code), top, top + 1, letter == 'O'); break;
        case 'H': {
            int32_t id = next(&code), places = next(&code);
            top--, compare_dropped(id, top->number, places);
            break;
        }
        case 'R': {
            int32_t id = next(&code), stride = next(&code), most = next(&code);
            top -= 3, compare_entries(id, top, stride, most);
            break;
        }
        case 'a': top[-1] = computed(magnitude(top[-1].number)); break;
        case 'f': top[-1] = computed(floored(top[-1].number)); break;
        case 't': top[-1] = computed(whole(top[-1].number)); break;
        default: top--, top[-1] = computed(calculate(letter, top[-1].number, top->number));
        }
    }
}

void modernize_probe(int number) {
    if (!the.global) {
        the.global = cob_get_global_ptr();
        atexit(write_record);
        if (&modernize_end_record) modernize_end_record = end_record;
        cob_reg_sighnd(write_record_on_signal);
    }
    const unsigned char *code = the.code + the.starts[number];
    if (the.is_muted) {
        the.is_muted = !(code[0] == 'B' && code[5] == ']');
    } else if (code[0] == 'B') {
        code++;
        count(next(&code));
    } else if (code[0] == '[') {
        the.is_muted = 1;
    } else if (is_noted(&the.sites[number])) {
        run_code(code, &the.sites[number]);
    }
}

/* For -ffold-call=UPPER. */
void MODERNIZE_PROBE(int site) __attribute__((alias("modernize_probe")));
