"""The programs that are compiled beside a user's: drivers for subprograms, and stand-ins for outside programs."""

import re
from collections.abc import Sequence

from modernize.languages.cobol.syntax.procedure_division import Parameter

ABEND = "CEE3ABD"


def symbol_of(name: str) -> str:
    """The C function that cobc makes of a program."""
    spelled = re.sub(r"[^A-Za-z0-9_]", lambda found: "__" if found[0] == "-" else f"_{ord(found[0]):02X}", name)
    return f"_{spelled}" if name[:1].isdigit() else spelled


def driver_program(name: str, target: str, using: Sequence[Parameter]) -> str:
    """Free-format source that calls the target on storage from the host, and passes on its RETURN-CODE.

    The target then has a COBOL caller, without which EXIT PROGRAM would do nothing.
    """
    items, addresses, operands = [], [], []
    for number, parameter in enumerate(using):
        item = parameter.item
        if parameter.by_value and (item.picture or item.usage):
            picture = f"PIC {item.picture.text}" if item.picture and not item.usage.startswith("BINARY-") else ""
            items.append(f"01 ITEM-{number} {picture} {item.usage}.")
        else:
            items.append(f"01 ITEM-{number} PIC X({item.extent}).")
        addresses += [
            'CALL "modernize_using" USING STORAGE-ADDRESS',
            f"SET ADDRESS OF ITEM-{number} TO STORAGE-ADDRESS",
        ]
        operands.append(f"BY {'VALUE' if parameter.by_value else 'REFERENCE'} ITEM-{number}")
    lines = [
        *("IDENTIFICATION DIVISION.", f'PROGRAM-ID. "{name}".', "DATA DIVISION.", "WORKING-STORAGE SECTION."),
        *("01 STORAGE-ADDRESS USAGE POINTER.", "LINKAGE SECTION.", *items, "PROCEDURE DIVISION.", *addresses),
        *(f'CALL "{target}"', *(["USING", *operands] if operands else []), "GOBACK.", ""),
    ]
    return "\n".join(lines)


def stub_source(name: str) -> str:
    """C source of a module that hands a CALL to the host."""
    octets = ", ".join(map(str, [*name.encode(), 0]))
    body = f"static const unsigned char name[] = {{{octets}}}; return modernize_stub(name);"
    return f"int modernize_stub(const void *);\nint {symbol_of(name)}(void) {{ {body} }}\n"


def abend_source() -> str:
    """C source of CEE3ABD. It tells the host, if there is one: a `command` runs without."""
    return f"""#include <stddef.h>
#include <libcob.h>
void modernize_abend(int) __attribute__((weak));
int {ABEND}(void) {{
    int code = cob_get_num_params() ? cob_get_s64_param(1) : 0;
    if (modernize_abend) modernize_abend(code);
    cob_stop_run(code % 256 ? code % 256 : 255);
}}
"""
