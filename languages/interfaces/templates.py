"""The templates of a guessed manifest, and the inputs that they name."""

from dataclasses import dataclass, field

from modernize.languages.interfaces.draft import Table
from modernize.languages.interfaces.names import identifier


@dataclass
class TemplateScope:
    """The inputs of an operation, or the fields of one turn of a loop."""

    prefix: str = ""
    schemas: Table = field(default_factory=dict)
    depth: int = 0

    def add(self, name: str, schema: Table) -> str:
        key = identifier(name, self.schemas)
        self.schemas[key] = schema
        return self.prefix + key

    def printed(self, name: str, schema: Table) -> str:
        """Adds an input, and gives the template that prints it."""
        return f"{{{{ {self.add(name, schema)} }}}}"

    def inner(self, word: str) -> "TemplateScope":
        return TemplateScope(f"{word}{self.depth + 1 if self.depth else ''}.", depth=self.depth + 1)

    def loop(self, name: str, inner: "TemplateScope", body: str, **sizes: int) -> str:
        array = self.add(name, {"type": "array", **sizes, "items": {"type": "object", "properties": inner.schemas}})
        return f"{{% for {inner.prefix[:-1]} in {array} %}}{body}{{% endfor %}}"


def literal_text(text: str) -> str:
    return f"{{{{ {text!r} }}}}" if "{" in text else text
