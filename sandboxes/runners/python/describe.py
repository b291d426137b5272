"""Usage: describe.py FILE NAME. Writes described.json, the OpenAPI document of the application of that name."""

import json
import sys

from modernize_loading import Entry


def main(file, name):
    # type: (str, str) -> None
    entry = Entry(file, is_script=False)
    sys.path[:0] = entry.folders
    application = getattr(entry.module(), name.rstrip("()"))
    with open("described.json", "w") as output:
        json.dump((application() if name.endswith("()") else application).openapi(), output)


main(*sys.argv[1:])
