"""Runs the commands that the README and the guides show, and checks what the manual points to."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import typer
from support import COMMAND, ROOT

from modernize.commands.application import app
from modernize.engine.search.strategies import STRATEGIES

NEED_MORE_THAN_A_BUNDLE = {"clean", "migrate", "update", "repair", "merge"}
"""They would remove what other tests use, or need a model or earlier runs. They have tests of their own."""
GUIDES = sorted(file.name for file in ROOT.glob("docs/guides/*.md"))
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*/README.md")]
SOURCE_FOLDERS = ("agents", "commands", "engine", "formats", "languages", "oracles", "reports", "sandboxes")


def blocks(document):
    return re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / document).read_text(), re.MULTILINE | re.DOTALL)


def shell(line, folder):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENAI_")}
    environment["PATH"] = f"{Path(COMMAND).parent}:{environment['PATH']}"
    done = subprocess.run(line, shell=True, cwd=folder, env=environment, capture_output=True, text=True, timeout=900)
    return done.returncode, done.stdout + done.stderr


def checkout(folder):
    shutil.copytree(ROOT / "examples", folder / "examples", ignore=shutil.ignore_patterns(".modernize"))
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, folder)
    return folder


def run_as_shown(session, folder):
    """The lines under each command must come in that order. Three dots stand for any text within a line."""
    for command, *shown in (each.splitlines() for each in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]):
        code, output = shell(command, folder)
        assert code == (1 if shown and shown[-1].startswith("FAIL") else 0), output
        lines = [".*".join(map(re.escape, line.split("..."))) for line in shown]
        assert re.search("(?s:.*)".join(f"^{line}$" for line in lines), output, re.MULTILINE), output


def apply(diff, folder):
    heading, *lines = diff.splitlines()
    file = folder / heading.removeprefix("--- ")
    for old, new in zip(lines[::2], lines[1::2], strict=True):
        assert file.read_text().count(old[1:]) == 1
        file.write_text(file.read_text().replace(old[1:], new[1:]))


def readers_files(folder):
    bundles = (each for each in folder.iterdir() if each.name != "examples")
    return [file.read_text(errors="replace") for each in bundles for file in each.rglob("*") if file.is_file()]


@pytest.mark.parametrize("guide", GUIDES)
def test_a_guide_goes_as_it_says(guide, tmp_path, any_sandbox):
    folder, parts = checkout(tmp_path), blocks(f"docs/guides/{guide}")
    assert any(kind == "console" and "\nPASS" in text for kind, text in parts)
    for kind, text in parts:
        if kind == "console":
            run_as_shown(text, folder)
        elif kind == "diff":
            apply(text, folder)
        elif kind == "sh":  # These need a model.
            for command in re.findall(r"^modernize (.*)", text, re.MULTILINE):
                require_known_options(shlex.split(command, comments=True))
        elif guide != "ci.md":  # Its jobs and its fixture have tests of their own.
            assert any(text in each for each in readers_files(folder)), text


def require_known_options(words):
    command = typer.main.get_command(app)
    while hasattr(command, "commands"):
        command, words = command.commands[words[0]], words[1:]
    command.make_context("modernize", words)


def test_the_readmes_commands_work(tmp_path, any_sandbox):
    folder, ran = checkout(tmp_path), []
    lines = [line for kind, text in blocks("README.md") if kind == "sh" for line in text.splitlines()]
    for words in filter(None, (shlex.split(line, comments=True) for line in lines)):
        if words == ["make", "demo"]:
            code, output = shell(f"make demo --assume-old .venv/installed BIN={Path(COMMAND).parent}", folder)
            assert code == 0 and re.search(r"^FAIL.*^PASS", output, re.MULTILINE | re.DOTALL), output
            ran.append(words)
        elif words[0] == "make":  # Any other target would install or test all over again.
            assert shell(shlex.join([*words, "--dry-run"]), folder)[0] == 0
        elif words[0].endswith("modernize"):
            require_known_options(words[1:])
            if not NEED_MORE_THAN_A_BUNDLE & set(words):
                ran.append(run_on_a_readers_bundle(["modernize", *words[1:]], folder))
    assert ran


def run_on_a_readers_bundle(words, folder):
    """A bundle that the repository does not have stands for the reader's own two folders."""
    operands = [word for word in words[3 if words[1] == "spec" else 2 :][:1] if not word.startswith("-")]
    for bundle in (folder / name for name in operands if not (folder / name / "legacy").exists()):
        for side in ("legacy", "modern"):
            shutil.copytree(folder / "examples/water-bill" / side, bundle / side)
    code, output = shell(shlex.join(words), folder)
    assert code == (1 if re.search("^FAIL", output, re.MULTILINE) else 0), output
    return words


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        yield (page.parent / (path or page.name)).resolve(), anchor


def resolves(target, anchor):
    return target.exists() and (not anchor or anchor in anchors(target))


def test_links_and_anchors_resolve():
    found = [(page, *link) for page in PAGES for link in links(page)]
    assert any(anchor for _, _, anchor in found)
    assert [(page, target, anchor) for page, target, anchor in found if not resolves(target, anchor)] == []


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    listed = {index.resolve(), *(target for target, _ in links(index))}
    assert {page.resolve() for page in ROOT.glob("docs/**/*.md")} == listed


def test_the_pages_that_the_source_names_exist():
    files = [file for folder in (*SOURCE_FOLDERS, "benchmarks") for file in (ROOT / folder).rglob("*")]
    texts = [file.read_text(errors="replace") for file in files if file.is_file() and file.suffix != ".pyc"]
    pointers = {each for text in texts for each in re.findall(r"\b(docs/[\w/-]+\.md)(?:#([\w-]+))?", text)}
    assert pointers
    assert [(path, anchor) for path, anchor in pointers if not resolves(ROOT / path, anchor)] == []


def test_the_source_that_the_manual_names_exists():
    pattern = rf"`((?:{'|'.join(SOURCE_FOLDERS)}|tests|benchmarks|examples)/[a-z0-9_./-]*)`"
    paths = {path for page in PAGES for path in re.findall(pattern, prose(page))}
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_manual_lists_the_strategies():
    section = prose(ROOT / "docs/search.md").partition("## Strategies")[2].partition("\n## ")[0]
    assert sorted(re.findall(r"^\| `(.*?)` \|", section, re.MULTILINE)) == sorted(each.name for each in STRATEGIES)
