"""Small random programs that both Python 2.7 and Python 3 can parse. Each defines `f(a, b, c, x)`."""

import re
import textwrap

HEAD = """\
import math
from decimal import Decimal, ROUND_DOWN, ROUND_HALF_UP
class Refused(ValueError):
    pass
class Box(object):
    rate = 2
    def __init__(self, v):
        self.v = v
    def add(self, more=1):
        self.v += more
        return self.v * self.rate
def scaled(v, by=3, *rest):
    if v < 0:
        raise Refused(v)
    return v * by + len(rest)
def f(a, b, c, x):
    n, y, s, p, t, o = b, 0.5, 'k', [a, 2], {'x': 1}, Box(b)
"""

# <I> is an integer, <F> a float, <D> a Decimal, <N> any number, <S> a text, <B> a test, <L> a list, <V> any value.
LEAVES = {
    "I": "a | a | b | b | n | 0 | 1 | 2 | 3 | 7 | 10 | (-1) | (-3) | o.v",
    "F": "y | 0.5 | 0.1 | 2.0 | 2.5 | 0.25 | 1.15 | (-1.5) | float(x) | float(a)",
    "D": "x | x | Decimal(a) | Decimal('0.5') | Decimal('1.10') | Decimal(3)",
    "S": "c | c | s | '' | 'x' | 'Ab' | ' 7 ' | '12' | 'a,b'",
    "B": "a > 0 | b < 1 | c == 'x' | a == b | c",
    "L": "p | p | [] | [a, b] | [3, 1, 2]",
}
EXPRESSIONS = {
    "I": """(<I> + <I>) | (<I> - <I>) | (<I> * <I>) | (<I> // <I>) | (<I> % <I>) | (-<I>) | abs(<I>) | (<I> ** 2)
        | int(<N>) | int(<S>) | len(<S>) | len(<L>) | len(t) | min(<I>, <I>) | max(<L>) | sum(<L>) | <L>[<I>] | <L>[-1]
        | t[<S>] | t.get(<S>, <I>) | t.setdefault(<S>, <I>) | (<I> if <B> else <I>) | (<I> or <I>) | (<I> and <I>)
        | ((<B>) + 1) | scaled(<I>) | scaled(<I>, by=<I>) | scaled(<I>, 2, 0) | o.add(<I>) | p.pop() | sum(t.values())
        | (lambda v: v + <I>)(<I>) | sum(v * <I> for v in <L>) | len(set(<L>))""",
    "F": """(<F> + <F>) | (<F> - <I>) | (<I> * <F>) | (<F> * <F>) | (<F> / <F>) | (<I> / <F>) | (-<F>) | abs(<F>)
        | float(<N>) | float(<S>) | round(<F>, 1) | round(<F>, 2) | max(<F>, <F>) | (<F> if <B> else <F>)""",
    "D": """(<D> + <D>) | (<D> - <I>) | (<D> * <D>) | (<D> / <I>) | (<D> // <I>) | (<D> % <D>) | (-<D>) | abs(<D>)
        | Decimal(str(<I>)) | <D>.quantize(Decimal('0.1')) | <D>.quantize(Decimal('1'), ROUND_HALF_UP)
        | <D>.quantize(Decimal('0.01'), rounding=ROUND_DOWN) | min(<D>, <D>)""",
    "N": """<I> | <F> | <D> | (<I> / <I>) | (<I> / <I>) | round(<N>) | round(<N>, 1) | math.floor(<N>) | math.ceil(<N>)
        | max(<N>, <N>) | (<N> * <N>) | (<N> + <N>) | (<N> / <N>) | (<F> if <B> else <I>)""",
    "S": """(<S> + <S>) | (<S> * 2) | <S>.upper() | <S>.lower() | <S>.strip() | <S>.rstrip() | <S>[1:] | <S>[:-1] | <S>[0]
        | <S>[-2:] | <S>[1:2] | str(<V>) | ('%d' % <N>) | ('%s-%s' % (<V>, <S>)) | ('%.1f' % <N>) | ('%.2f' % <F>)
        | ('%3d' % <I>) | '{}:{}'.format(<V>, <S>) | '{{{}}}{}'.format(<I>, <S>) | '{0:.1f}'.format(<N>)
        | format(<N>, 'd') | '-'.join([<S>, <S>]) | <S>.split(',')[-1] | <S>.split()[0] | (<S> or <S>) | min(<S>, <S>)""",
    "B": """<I> < <I> | <I> >= <I> | <N> == <N> | <N> <= <N> | <N> > <N> | <I> < <I> <= <I> | <S> == <S> | <S> < <S>
        | <V> == <V> | <V> != <V> | <V> < <V> | <V> is None | <S> in <S> | <S> in t | <I> not in <L> | <V> in <L>
        | (not <V>) | (<B> and <B>) | (<B> or <B>) | bool(<V>) | <S>.startswith(<S>) | <S>.isdigit()
        | isinstance(<V>, int) | isinstance(<V>, (float, str)) | any(<I> // v for v in <L>) | all([<V>, <V>])""",
    "L": """[<I>, <I>] | (<L> + <L>) | (<L> * 2) | <L>[1:] | <L>[:-1] | list(<L>) | sorted(<L>) | list(reversed(<L>))
        | [v + <I> for v in <L> if v > <I>] | [n for n in <L>] | list(range(<I> % 4)) | range(3) | list(t.values())
        | map(abs, <L>) | filter(None, <L>) | list(map(scaled, <L>)) | [u * v for u, v in zip(<L>, <L>)]
        | [u + v for u, v in enumerate(<L>)] | (v + 1 for v in <L>) | t.values()""",
    "V": "<I> | <N> | <N> | <S> | (<B>) | <L> | None | (<V> or <V>) | (<V> if <B> else <V>) | (<V> + <V>)",
}
SIMPLE = """n = <I> | n += <I> | n //= <I> | y = <F> | y *= <I> | y = <N> | s = <S> | s += <S> | p = <L> | p += list(<L>)
    | p.append(<I>) | p.insert(1, <I>) | p.reverse() | p.extend(list(<L>)) | p[<I>] = <I> | p[0] += <I> | t[<S>] = <I>
    | t['x'] += <I> | n, a = a, n | n, b = <L> | o.v = <I> | o.add() | q = p; q.append(<I>) | print(<V>) | assert <B>
    | del p[0] | p.sort() | t = t.copy() | t.update(y=<I>) | w = t.keys(); t['z'] = 1; n = len(w)"""
ENDINGS = "return <V> | raise Refused(<I>) | raise KeyError(<S>)"
COMPOUND = [
    "if <B>:\n@",
    "if <B>:\n@\nelif <B>:\n@\nelse:\n@",
    "for i in <L>[:4]:\n    n += i\n@@",
    "for i in range(b):\n@@\nelse:\n@",
    "for s in list(t):\n@@",
    "k# = 0\nwhile k# < <I> % 4 and k# < 4:\n    k# += 1\n@@",
    "try:\n@\nexcept ValueError:\n@",
    "try:\n@\nexcept (ArithmeticError, LookupError):\n@\nelse:\n@",
    "try:\n@\nexcept Exception:\n@\nfinally:\n@",
    "try:\n@\nfinally:\n@",
]
"""`@` is a block, and `@@` the body of a loop. `#` is the depth, so that no loop resets the counter of another."""


def _pick(random, choices):
    return random.choice(re.split(r"\s+\|\s+", choices))


def _filled(random, template, depth):
    def expression(found):
        is_leaf = found[1] in LEAVES and (depth <= 0 or random.random() < 0.3)
        if not is_leaf and depth < 0:
            return _pick(random, LEAVES[random.choice("IF")])
        return _filled(random, _pick(random, (LEAVES if is_leaf else EXPRESSIONS)[found[1]]), depth - 1)

    return re.sub(r"<([A-Z])>", expression, template)


def _statement(random, depth, is_in_loop):
    def block(found):
        is_loop = is_in_loop or found[0] == "@@"
        statements = [_statement(random, depth - 1, is_loop) for _ in range(random.randint(1, 2))]
        return textwrap.indent("\n".join(statements), "    ")

    chance = random.random()
    if depth and chance < 0.5:
        return re.sub("@+", block, _filled(random, random.choice(COMPOUND).replace("#", str(depth)), 1))
    if chance > 0.85:
        ending = "break" if is_in_loop and random.random() < 0.6 else _pick(random, ENDINGS)
        return _filled(random, f"if <B>:\n    {ending}", 1)
    return _filled(random, _pick(random, SIMPLE), 1)


def program(random):
    """Half are one expression, so that an unknown seldom hides it. The others have statements."""
    statements = [_statement(random, 2, False) for _ in range(random.choice([0, 0, 1, 2]))]
    result = "[n, y, s, p, t, o.v]" if statements else _filled(random, f"<{random.choice('IFDNNSSBLV')}>", 2)
    return HEAD + textwrap.indent("\n".join([*statements, f"return {result}\n"]), "    ")
