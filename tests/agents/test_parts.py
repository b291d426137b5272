"""The pure parts: edits, paths, splitting, the manifest's modern half and data models."""

import shutil
import tomllib

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st
from scripted_model import KEY, replacing, writing
from support import ROOT

from modernize.agents.changes import changes_between
from modernize.agents.edits import edited
from modernize.agents.errors import BadReplyError
from modernize.agents.migration import bindings
from modernize.agents.migration.analyzer import in_lines
from modernize.agents.migration.data_models import DataModels
from modernize.agents.migration.splitting import split, whole
from modernize.agents.modern_half import ModernHalf
from modernize.agents.port import PortFolder
from modernize.agents.prompting import render
from modernize.agents.updating import starting_point
from modernize.formats.bundle import Bundle
from modernize.formats.entries import Entry
from modernize.formats.errors import BundleError
from modernize.formats.graph import Rule
from modernize.languages.python.outline import headings_in
from modernize.languages.python.syntax import parse

LINES = st.lists(st.text("ab #`", max_size=8), min_size=1, max_size=12)


@given(LINES, st.data(), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["utf-8", "utf-8-sig"]))
def test_an_edit_changes_its_lines_and_no_other_byte(lines, data, end, encoding):
    lines = [f"{number:02}:{line}" for number, line in enumerate(lines)]
    at = data.draw(st.integers(0, len(lines) - 1))

    def saved(rows):
        return {"a.py": Entry("".join(row + end for row in rows).encode(encoding))}

    expected = saved([*lines[:at], "new", "lines", *lines[at + 1 :]])
    assert edited(saved(lines), replacing("a.py", (lines[at], "new\nlines"))) == expected


@given(
    st.lists(
        st.sampled_from(
            [
                "FILE: a.py",
                "FILE:",
                "DELETE: a.py",
                "MOVE: a.py -> b",
                "<<<<<<< SEARCH",
                "=======",
                ">>>>>>> REPLACE",
                "```",
                "x",
                "",
            ]
        )
    )
)
def test_any_reply_gives_files_or_a_complaint(lines):
    files = {"a.py": Entry(b"x\n")}
    try:
        assert all(isinstance(entry.content, bytes) for entry in edited(files, "\n".join(lines)).values())
    except BadReplyError as problem:
        assert str(problem)
    assert files == {"a.py": Entry(b"x\n")}


@pytest.mark.parametrize(
    "reply",
    [
        *(
            writing(path, "x")
            for path in ("/marker", "a/../../x", "..\\x", ".git/hooks/post-merge", "a.py/b", "link/x")
        ),
        writing("b.py", KEY),
        "MOVE: a.py -> ../a.py",
    ],
)
def test_a_change_that_may_not_be_made_is_refused(tmp_path, reply):
    root = tmp_path / "modern"
    root.mkdir()
    (tmp_path / "other").mkdir()
    (root / "a.py").write_text("")
    (root / "link").symlink_to("../other")
    port = PortFolder(root, tmp_path, [])
    changes = changes_between(port.files, edited(port.files, reply))
    with pytest.raises(BadReplyError):
        port.check(port.files, changes)


@given(
    st.lists(
        st.sampled_from(["def f():", "    x = 1", "", "# why", "       A-1.", "class C:", "y" * 90]),
        min_size=1,
        max_size=60,
    ),
    st.integers(20, 400),
)
def test_splitting_keeps_every_line_once_and_in_order(lines, room):
    source = whole({"a": "\n".join(lines) + "\n", "b": "end\n"})
    parts = split(source, room)
    numbered = [
        (each.file, each.first + n, line) for part in parts for each in part.pieces for n, line in enumerate(each.lines)
    ]
    assert numbered == [*(("a", n, line) for n, line in enumerate(lines, 1)), ("b", 1, "end")]
    assert all(part.size <= room or "\n" not in part.text for part in parts)


def test_one_block_of_code_is_the_file_that_was_asked_for():
    block = "Here:\n```python\nx = 1\n```\n"
    assert edited({}, block, "a.py") == {"a.py": Entry(b"x = 1\n")}
    with pytest.raises(BadReplyError, match="holds no edit"):
        edited({}, block * 2, "a.py")


def test_a_prompt_loses_predicates_before_rules_and_names_the_rules_that_it_loses():
    rules = [Rule(id="A", text="One.", then="x" * 500), Rule(id="B", text="Two.", then="y")]
    assert in_lines(rules, 100) == ["A: One.", "B: Two. then `y`"]
    first, rest = in_lines(rules, 12)
    assert first == "A: One." and rest.startswith("Left out") and rest.endswith(": B")


def test_python_is_split_between_its_definitions_and_not_inside_a_text():
    body = '    """\ndef quoted():\n    """\n' + "    a += 1\n" * 6
    source = "".join(f"# Why {n}\n@cached(\n    {n})\nasync def step_{n}(a):\n{body}" for n in range(5))
    parts = split(whole({"a.py": source}, {"a.py": headings_in(parse(source))}), 520)
    assert [part.routines for part in parts] == [["step_0", "step_1"], ["step_2", "step_3"], ["step_4"]]
    assert parts[1].text.startswith("# Why 2\n@cached(")


def test_source_is_split_between_paragraphs_with_their_comments():
    paragraphs = [f"      * WHY {n}\n       STEP-{n}.\n" + "           ADD 1 TO A\n" * 6 for n in range(5)]
    parts = split(whole({"A.cbl": "".join(paragraphs)}), 500)
    assert [part.routines for part in parts] == [["STEP-0", "STEP-1"], ["STEP-2", "STEP-3"], ["STEP-4"]]
    assert parts[1].text.startswith("      * WHY 2")


@pytest.mark.parametrize(
    ("name", "derive"),
    [
        *((each, bindings.modern_half) for each in ("water-bill", "cobol-batch", "cobol-fastapi", "php-library")),
        *((each, starting_point.modern_half) for each in ("php-library", "cakephp-notes", "workflow-database")),
    ],
)
def test_a_manifest_gains_a_modern_half_that_opens(tmp_path, name, derive):
    folder = shutil.copytree(ROOT / "examples" / name, tmp_path / name, ignore=shutil.ignore_patterns("modern"))
    tables = tomllib.loads((folder / "modernize.toml").read_text())
    for table in (tables, *tables["operations"].values()):
        table.pop("modern", None)
    (folder / "modernize.toml").write_text(tomlkit.dumps(tables))
    with ModernHalf(folder, derive, "auto", None).opened(None) as opened:
        assert all(each.bindings.keys() == {"legacy", "modern"} for each in opened.operations.values())
    assert not (folder / "modern").exists()


def test_each_command_names_the_other_where_it_does_not_apply():
    with pytest.raises(BundleError, match="Use `modernize migrate`"):
        starting_point.require_updatable(Bundle(ROOT / "examples/water-bill"))
    with pytest.raises(BundleError, match="use `update`"):
        bindings.require_migratable(Bundle(ROOT / "examples/php-library"))


def test_a_data_model_takes_the_inputs_whatever_their_names_and_nothing_beyond_their_limits(bundle):
    text = """
        legacy.runtime = "python3.12"
        [operations.op]
        call = "a.py:f"
        inputs.class = { type = "decimal", places = 2, maximum = 5 }
        inputs.datetime = { type = "date", nullable = true }
        inputs.json = { type = "array", maxItems = 1, items.type = "object", items.properties."a b" = { enum = [1, "x"] } }
    """
    bundle.write({"modernize.toml": text, "legacy/a.py": ""})
    models, names = DataModels(), {}
    models.add("OpRequest", Bundle(bundle.folder).operations["op"].plain_inputs.fields)
    exec(render("models.py", classes=models.source(), endpoints=[]), names)
    inputs = {"class": "5.00", "datetime": "2024-02-29", "json": [{"a b": "x"}]}
    assert names["OpRequest"].model_validate(inputs).model_dump(mode="json", by_alias=True) == inputs
    with pytest.raises(ValueError, match="less than or equal to 5"):
        names["OpRequest"].model_validate({**inputs, "class": "5.01"})
