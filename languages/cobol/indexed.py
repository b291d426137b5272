"""COBOL that moves records between a flat file and an indexed or relative one, whose format only libcob knows."""

from typing import Literal

from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.syntax.files import CobolFile, Key
from modernize.languages.cobol.syntax.items import LayoutError

PATH_LENGTH = 1024

_PROGRAM = """\
IDENTIFICATION DIVISION.
PROGRAM-ID. "{name}".
ENVIRONMENT DIVISION.
INPUT-OUTPUT SECTION.
FILE-CONTROL.
    SELECT KEYED-FILE ASSIGN TO {dynamic}KEYED-PATH
        {organization}
        FILE STATUS IS LAST-STATUS.
    SELECT FLAT-FILE ASSIGN TO {dynamic}FLAT-PATH
        ORGANIZATION IS SEQUENTIAL
        FILE STATUS IS LAST-STATUS.
DATA DIVISION.
FILE SECTION.
FD KEYED-FILE {record_clause}.
01 KEYED-RECORD PIC X({length}).
{key_records}
FD FLAT-FILE {record_clause}.
01 FLAT-RECORD PIC X({length}).
WORKING-STORAGE SECTION.
01 KEYED-PATH PIC X({path_length}).
01 FLAT-PATH PIC X({path_length}).
01 RECORD-LENGTH PIC 9(9).
01 LAST-STATUS PIC XX.
    88 SUCCEEDED VALUE "00" "02".
    88 NO-MORE-RECORDS VALUE "10".
01 OUTCOME PIC 99.
LINKAGE SECTION.
01 TRANSFER-REQUEST.
    05 GIVEN-DIRECTION PIC X.
    05 GIVEN-KEYED-PATH PIC X({path_length}).
    05 GIVEN-FLAT-PATH PIC X({path_length}).
PROCEDURE DIVISION USING TRANSFER-REQUEST.
CHOOSE-DIRECTION.
    MOVE GIVEN-KEYED-PATH TO KEYED-PATH
    MOVE GIVEN-FLAT-PATH TO FLAT-PATH
    IF GIVEN-DIRECTION = "L"
        PERFORM LOAD-RECORDS
    ELSE
        PERFORM UNLOAD-RECORDS
    END-IF
    MOVE LAST-STATUS TO OUTCOME
    IF NO-MORE-RECORDS
        MOVE 0 TO OUTCOME
    END-IF
    CLOSE KEYED-FILE FLAT-FILE
    MOVE OUTCOME TO RETURN-CODE
    GOBACK.
{load}{unload}END PROGRAM "{name}".
"""

_COPY = """\
{paragraph}.
    OPEN INPUT {source}-FILE
    IF SUCCEEDED
        OPEN OUTPUT {target}-FILE
    END-IF
    PERFORM UNTIL NOT SUCCEEDED
        READ {source}-FILE NEXT
        IF SUCCEEDED
            WRITE {target}-RECORD FROM {source}-RECORD
        END-IF
    END-PERFORM.
"""


def transfer_program(file: CobolFile, name: str, dialect: Dialect) -> str:
    """Free-format source of a subprogram that takes a `transfer_argument`, and returns 0 or the file status.

    The flat file is sequential, and variable if the file is. Records are loaded in any order and unloaded in key
    order. A relative file is loaded from slot 1 on, and unloaded without its empty slots.
    """
    organization = ["ORGANIZATION IS RELATIVE"]
    key_records = []
    if file.organization != "relative":
        if file.key is None:
            raise LayoutError(f"{file.file}:{file.line}: {file.name} has no RECORD KEY, so it cannot be indexed.")
        organization = ["ORGANIZATION IS INDEXED ACCESS MODE IS DYNAMIC"]
        for number, key in enumerate([file.key, *file.alternate_keys]):
            names = [f"KEY-{number}-{part}" for part in range(len(key.parts))]
            organization.append(_key_clause(key, number, names))
            key_records += [
                _key_record(name, *part, file.max_length) for name, part in zip(names, key.parts, strict=True)
            ]
    varying = f"RECORD IS VARYING FROM {max(file.min_length, 1)} TO {file.max_length} DEPENDING ON RECORD-LENGTH"
    return _PROGRAM.format(
        name=name,
        dynamic="DYNAMIC " if dialect.assign_external else "",
        organization="\n        ".join(organization),
        record_clause=varying if file.is_variable else f"RECORD CONTAINS {file.max_length}",
        length=file.max_length,
        key_records="\n".join(key_records),
        path_length=PATH_LENGTH,
        load=_COPY.format(paragraph="LOAD-RECORDS", source="FLAT", target="KEYED"),
        unload=_COPY.format(paragraph="UNLOAD-RECORDS", source="KEYED", target="FLAT"),
    )


def transfer_argument(direction: Literal["load", "unload"], keyed_path: str, flat_path: str) -> bytes:
    paths = [path.encode().ljust(PATH_LENGTH) for path in (keyed_path, flat_path)]
    if any(len(path) > PATH_LENGTH for path in paths):
        raise ValueError(f"The path of an indexed file can have at most {PATH_LENGTH} bytes.")
    return (b"L" if direction == "load" else b"U") + b"".join(paths)


def _key_clause(key: Key, number: int, names: list[str]) -> str:
    words = ["ALTERNATE RECORD KEY IS" if number else "RECORD KEY IS"]
    if len(names) > 1:
        words.append(f"KEY-{number} SOURCE IS")
    words += names
    if key.duplicates:
        words.append("WITH DUPLICATES")
    if key.suppress:
        words.append(f"SUPPRESS WHEN {key.suppress}")
    return " ".join(words)


def _key_record(name: str, offset: int, length: int, record_length: int) -> str:
    """Each key gets a record of its own, since keys may overlap. libcob compares keys of any usage as bytes."""
    fields = [("FILLER", offset), (name, length), ("FILLER", record_length - offset - length)]
    return "\n".join([f"01 {name}-RECORD.", *(f"    05 {each} PIC X({size})." for each, size in fields if size)])
