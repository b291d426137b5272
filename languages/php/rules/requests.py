"""What a script finds in its superglobals and in `$argv`."""

from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.analysis import Given
from modernize.languages.symbolic.manifest_terms import argv_terms, expression_term, printed
from modernize.languages.symbolic.scripts import texts
from modernize.languages.symbolic.terms import NONE, Term, by_kind, const, fields_of, ite, list_of, record_of, unknown

SUPERGLOBALS = ("$_GET", "$_POST", "$_REQUEST", "$_SESSION", "$_COOKIE", "$_SERVER", "$_ENV", "$_FILES")


def first_variables(given: Given, *, has_magic_quotes: bool) -> dict[str, Term]:
    def sent(value: Term) -> Term:
        if value.kind == "bool":
            return ite(value, const("1"), const("0"))
        if value.kind not in ("int", "decimal", "text"):
            return NONE if value is NONE else unknown()
        text = printed(value)
        if has_magic_quotes and text.kind == "text" and not texts.lacks(text, "'\"\\"):
            return ite(ops.consists_of(text, "abcdefghijklmnopqrstuvwxyz0123456789 "), text, unknown("text"))
        return text

    def fields(source: str | None) -> Term:
        whole = expression_term(source or "{}", given.inputs)
        if whole.op != "record" or not all(isinstance(key, str) and key.isidentifier() for key in whole.detail):
            return unknown()
        return record_of({key: by_kind(sent, value) for key, value in fields_of(whole).items()})

    binding, variables = given.binding, {name: unknown() for name in SUPERGLOBALS}
    if binding.kind == "http":
        query = unknown() if "?" in str(binding.keys.http) else fields(binding.keys.query)
        form = fields(binding.keys.form if binding.method == "POST" else None)
        variables |= {"$_GET": query, "$_POST": form}
        if query.op == form.op == "record":
            variables["$_REQUEST"] = record_of(fields_of(query) | fields_of(form))
        if not given.shares_state and not binding.keys.headers:
            variables |= dict.fromkeys(("$_SESSION", "$_COOKIE"), list_of([]))
    elif binding.kind == "program":
        words = argv_terms(binding.keys.argv or [], given.inputs)
        known = [word for word in words if word]
        argv = list_of([unknown("text"), *known]) if len(known) == len(words) else unknown()
        variables |= {"$argv": argv, "$argc": const(len(known) + 1) if argv.op == "list" else unknown("int")}
    return variables
