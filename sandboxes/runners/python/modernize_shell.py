"""Finds the programs that a line of the shell would start."""

import re

TOKEN = re.compile(
    r"""(?P<redirection>\d*(?:<<|[<>]&|>>|[<>]))|(?P<operator>\|\||&&|\$\(|[|;&()`\n])|(?P<comment>#[^\n]*)"""
    r"""|(?P<word>(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|\$(?!\()|[^\s|;&()`<>\\'"$])+)""",
    re.DOTALL,
)
QUOTED = re.compile(r"""\\(.)|'([^']*)'|"((?:\\.|[^"\\])*)\"""", re.DOTALL)
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
BEFORE_A_COMMAND = frozenset(["if", "then", "else", "elif", "while", "until", "do", "!", "{"])
BUILT_IN = re.compile(
    r"(?:[.:}]|\[\[?|alias|bg|break|cd|command|continue|done|echo|esac|eval|exec|exit|export|false|fg|fi|for|function"
    r"|getopts|hash|jobs|kill|local|printf|pwd|read|readonly|return|set|shift|source|test|times|trap|true|type|ulimit"
    r"|umask|unalias|unset|wait)$"
)


class Command(object):
    """A simple command, and where its first word starts in the line."""

    def __init__(self, start, has_input):
        # type: (int, bool) -> None
        self.start = start
        self.has_input = has_input
        """A pipe or a redirection feeds it."""
        self.words = []  # type: list[str]
        """Without their quotes. Variables and patterns are as they are written."""


def commands_in(line):
    # type: (str) -> list[Command]
    """Up to a `case` or the text of a here-document, in which a word is no command wherever it stands."""
    found = []  # type: list[Command]
    current = None  # type: Command | None
    has_input = is_target = has_document = False
    for token in TOKEN.finditer(line):
        text = token.group()
        if token.lastgroup == "operator":
            if text == "(" and current:
                found.pop()  # It is a function that is being defined.
            if text == "\n" and has_document:
                break
            current, has_input, is_target = None, text == "|", False
        elif token.lastgroup == "redirection":
            is_target, has_document = True, has_document or "<<" in text
            has_input = has_input or "<" in text
        elif token.lastgroup == "comment" or is_target:
            is_target = False
        elif not current and text == "case":
            break
        elif current or not (text in BEFORE_A_COMMAND or ASSIGNMENT.match(text)):
            if not current:
                current = Command(token.start(), has_input)
                found.append(current)
            current.words.append(QUOTED.sub(lambda part: "".join(filter(None, part.groups())), text))
        if current:
            current.has_input = has_input
    return [each for each in found if not BUILT_IN.match(each.words[0])]
