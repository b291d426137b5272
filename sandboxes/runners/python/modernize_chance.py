"""Gives both sides the same luck: one seed for each step, and one way to turn a draw into a choice.

Python 2 picks one of n things as `int(random() * n)`, and Python 3 by drawing bits until they fit. Here both do the
first, so `choice`, `choices`, `randint`, `shuffle` and `sample` agree across versions and with each other. A generator
that the code seeds itself is left alone, since its callers see just that sequence.
"""

import _random
import binascii
import os

import modernize_loading as loading
import modernize_outside as outside
import modernize_values as values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FIRST_EDGY_SEED = 1000000
"""From here on half of all draws lie at an end of their range. formats/draws.py has the same number."""
EDGE = 2.0**-24
LARGEST_BY_FLOAT = 2**53
SHARED, COPIED, SEEDED = range(3)
"""A generator draws from the step's stream, or from a copy of it, or from a seed that the code chose."""
PASS_IT_ON = ("random", "secrets", "os", "numpy")
UUID_EPOCH = 0x01B21DD213814000
NODE = 0x0242AC110002
Twister = _random.Random

libraries = {}  # type: dict[str, Any]
"""The global generators of `random` and numpy, and where numpy's stood when the step began."""
given_out = []  # type: list[object]
"""The latest random bytes and state. Seeding a generator with one is no choice of the code's."""


def _seed_of(name, is_for_all_steps=False):
    # type: (str, bool) -> int
    step = outside.step
    whole = (0 if is_for_all_steps else step.number << 128) | step.run_seed << 96 | step.seed << 32
    return int(whole | binascii.crc32(name.encode()) & 0xFFFFFFFF)


def _stream(name, is_for_all_steps=False):
    # type: (str, bool) -> Any
    streams = outside.step.streams
    if name not in streams:
        streams[name] = Twister(0)  # In some versions the constructor would take the hash of its arguments.
        streams[name].seed(_seed_of(name, is_for_all_steps))
    return streams[name]


def _uniform():
    # type: () -> float
    step = outside.step
    drawn = (step.streams.get("random") or _stream("random")).random()  # type: float
    if step.seed < FIRST_EDGY_SEED:
        return drawn
    if drawn < 0.25:
        return drawn * EDGE
    return 1 - (drawn - 0.74) * EDGE if drawn >= 0.75 else (drawn - 0.25) * 2


def _asker():
    # type: () -> str
    """The package on whose behalf a generator is at work, or "" for the side's own code."""
    for frame in outside.callers():
        if loading.is_own(frame.f_code.co_filename):
            break
        if outside.package_of(frame) not in PASS_IT_ON:
            return outside.package_of(frame)
    return ""


def urandom(size):
    # type: (int) -> bytes
    """Each library has a stream of its own, so one that only the port uses shifts nothing."""
    real = outside.real_urandom(size)
    asker, importing = _asker(), outside.loading_module()
    if not real or asker == "tempfile" or importing == "library" or os.getpid() != outside.step.process:
        return real
    # A key that a module makes as it loads must still fit in the next step.
    stream = _stream("bytes %s %s" % (asker, importing), is_for_all_steps=bool(importing))
    made = binascii.unhexlify(("%0*x" % (2 * len(real), stream.getrandbits(8 * len(real)))).encode())
    given_out[:] = [made]
    return made


def _is_no_choice(seed):
    # type: (Any) -> bool
    """Whether it is the time, the process id or random bytes, by which code means to get other draws on each run."""
    if seed is None or any(seed is each for each in given_out):
        return True
    now = int(os.environ.get("MODERNIZE_CLOCK", 0))
    if isinstance(seed, values.INTEGERS + (float,)):
        return any(0 <= seed - now * 1000**n < 1000**n for n in range(4)) or seed == os.getpid() > 1000
    return type(seed).__name__ == "datetime" and abs(seed.toordinal() - 719163 - now // 86400) <= 1


def hook_random(module):
    # type: (Any) -> None
    kind, system = module.Random, module.SystemRandom
    native = {name: getattr(kind, name) for name in ("seed", "getstate", "setstate", "_randbelow")}

    def random(self):
        # type: (Any) -> float
        return _uniform() if self._modernize == SHARED else Twister.random(self)

    def getrandbits(self, k):
        # type: (Any, int) -> int
        return Twister.getrandbits(_stream("random") if self._modernize == SHARED else self, k)

    def below(self, n):
        # type: (Any, int) -> Any
        if self._modernize == SEEDED:
            return native["_randbelow"](self, n)
        return int(self.random() * n) if n < LARGEST_BY_FLOAT else self.getrandbits(n.bit_length() + 64) % n

    def seed(self, a=None, *more, **options):
        # type: (Any, Any, *Any, **Any) -> None
        is_by_chance = _is_no_choice(a) and _asker() != "tempfile"
        native["seed"](self, 0 if is_by_chance and a is None else a, *more, **options)
        self._modernize = SHARED if is_by_chance else SEEDED

    def getstate(self):
        # type: (Any) -> Any
        if self._modernize == SHARED:
            Twister.seed(self, _stream("random").getrandbits(64))
            self._modernize = COPIED
        got = native["getstate"](self)
        if self._modernize == COPIED:
            given_out[:] = [got]
        return got

    def setstate(self, state):
        # type: (Any, Any) -> None
        native["setstate"](self, state)
        self._modernize = COPIED if state in given_out else SEEDED

    kind._modernize = SHARED
    kind._randbelow = system._randbelow = below
    system.random = random
    for method in (random, getrandbits, seed, getstate, setstate):
        setattr(kind, method.__name__, method)
        setattr(module, method.__name__, getattr(module._inst, method.__name__))
    module._urandom = urandom
    libraries["random"] = module._inst


def hook_uuid(module):
    # type: (Any) -> None
    def uuid1(node=None, clock_seq=None):
        # type: (int | None, int | None) -> Any
        drawn = _stream("uuid1").getrandbits(37)
        time = int(os.environ.get("MODERNIZE_CLOCK", 0)) * 10**7 + UUID_EPOCH + (drawn >> 14)
        sequence = (drawn if clock_seq is None else clock_seq) & 0x3FFF
        fields = (time & 0xFFFFFFFF, time >> 32 & 0xFFFF, time >> 48 & 0xFFF, sequence >> 8, sequence & 0xFF)
        return module.UUID(fields=fields + (NODE if node is None else node,), version=1)

    module.uuid1, module._node = uuid1, NODE


def hook_numpy(module):
    # type: (Any) -> None
    """`default_rng()` needs no hook, as it takes its seed from `urandom`."""
    native = module.seed

    def seed(seed=None):
        # type: (Any) -> None
        native(_stream("numpy").getrandbits(32) if _is_no_choice(seed) else seed)

    libraries["numpy"] = native, module.get_state
    module.seed = seed
    _seed_numpy()


def _seed_numpy():
    # type: () -> None
    whole = _seed_of("numpy's own")
    libraries["numpy"][0]([whole >> shift & 0xFFFFFFFF for shift in range(0, 160, 32)])
    libraries["numpy's start"] = _place_of_numpy()


def _place_of_numpy():
    # type: () -> list[int]
    got = libraries["numpy"][1]()
    return [int(got[1][1]), int(got[2])] if isinstance(got, tuple) else []


def begin(is_new_process):
    # type: (bool) -> None
    if "random" in libraries and is_new_process:
        vars(libraries["random"]).update(_modernize=SHARED, gauss_next=None)
    if "numpy" in libraries:
        if is_new_process:
            _seed_numpy()
        libraries["numpy's start"] = _place_of_numpy()


def _places():
    # type: () -> dict[str, list[int]]
    """How far each stream has been drawn."""
    states = {name: stream.getstate() for name, stream in outside.step.streams.items()}
    places = {name: [int(got[1]), int(got[-1])] for name, got in states.items()}
    if "numpy" in libraries and _place_of_numpy() != libraries["numpy's start"]:
        places["numpy's own"] = _place_of_numpy()
    return places


def state():
    # type: () -> object
    return _places() or ("random" in libraries and vars(libraries["random"]).get("_modernize", SHARED))


def finish():
    # type: () -> None
    places = _places()
    if places:
        outside.record("draws", 0, places)
