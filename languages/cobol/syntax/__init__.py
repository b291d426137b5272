"""The one parsed form of a COBOL program: tokens, data items, typed statements and their flow graph."""
