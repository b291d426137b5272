"""Usage: missing_modules.py LIST. Writes missing.txt, with each listed module that `import` would not find."""

import importlib
import json
import sys

if sys.version_info[0] == 2:
    find = importlib.import_module("pkgutil").find_loader
else:
    find = importlib.import_module("importlib.util").find_spec

with open(sys.argv[1]) as listed, open("missing.txt", "w") as output:
    output.write("\n".join(name for name in json.load(listed) if not find(str(name))))
