"""Which files under a root are not the side's own code, but libraries and tests.

The lists differ by what a mistake costs. Probes are numbered file by file and a baseline holds their numbers, so a
change to either list for probes makes stored baselines stale.
"""

import re

_LIBRARIES = r"_?vendor(s|ed)?|third_?party|(site|dist)-packages|node_modules"

NOT_FOR_GUESSING = re.compile(
    rf"(^|/)({_LIBRARIES}|cake|lib/Cake|app/(Vendor|Test)|Vendor/cakephp|tests?|__tests__|docs?|\.[^/]*)/"
    r"|(^|/)(test_[^/]*|[^/]*[_.](test|spec)|[^/]*Tests?|[^/]*\.(min|config|d))\.\w+$"
    r"|(^|/)(conftest|setup|six)\.py$"
)
"""The widest: whatever it lets through gets an operation, and the port must then have it too."""

A_LIBRARY = re.compile(rf"(^|/)({_LIBRARIES}|cake|lib/Cake|app/Vendor)/")
"""Other people's code that lies in the root. A change there is one of the dependencies."""

NOT_FOR_HINTS = re.compile(r"(^|/)(vendors?|node_modules|cake|lib/Cake|tests?)/")
"""The narrowest: a stray constant costs the search a few cases, and a missing one may hide a fault."""

NOT_PROBED_IN_PYTHON = re.compile(rf"(^|/)({_LIBRARIES}|tests?)/|(^|/)(test_[^/]*|[^/]*_test|conftest|setup|six)\.py$")
"""Unlike a guess, it keeps `docs` and `cake`, which may be packages that the code imports."""

NOT_PROBED_IN_PHP = re.compile(r"(^|/)(vendors?|node_modules|third_party|lib/Cake)/|^(cake|tests?|app/tests?)/")
"""Tests count only at the top, since deeper down `tests` may hold a controller's views."""

FRAMEWORK_SCAFFOLD = re.compile(r"(app/)?((config|webroot|tmp|bin)/|index\.php$)", re.IGNORECASE)
"""From the start of a path, in a side with a `framework`. It starts the framework, so no port of it is the same."""
