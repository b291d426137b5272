"""How the names of COBOL files end, in lower case."""

PROGRAM_SUFFIXES = (".cbl", ".cob", ".cobol", ".cb2", ".pco", ".sqb")
COPYBOOK_SUFFIXES = (".cpy", ".copy", ".cpb", ".cbk", ".dcl", ".inc")
