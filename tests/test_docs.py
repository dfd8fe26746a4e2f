import re
import runpy
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
import typer
from simon.cli import COMMANDS, build_application, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
REQUIRED_MODULES = {"d3m.md": "common_primitives", "scale.md": "distributed"}

for_each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def list_code_blocks(page, languages):
    fenced = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"))
    return [code for block_language, code in fenced if block_language in languages]


@pytest.fixture
def examples_directory(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if list_code_blocks(p, ["python"])], ids=lambda p: p.name
)
def test_python_examples_run(page, examples_directory):
    if page.name in REQUIRED_MODULES and not find_spec(REQUIRED_MODULES[page.name]):
        pytest.skip(f"needs {REQUIRED_MODULES[page.name]}")
    namespace = {"__name__": "example"}
    for code in list_code_blocks(page, ["python"]):
        if "skrub" not in code or find_spec("skrub"):
            exec(compile(code, page.name, "exec"), namespace)


@for_each_page
def test_example_commands_use_only_existing_options(page):
    simon = typer.main.get_command(build_application(COMMANDS))
    for line in "".join(list_code_blocks(page, ["", "sh"])).replace("\\\n", " ").splitlines():
        if line.startswith("simon ") and not line.startswith("simon -"):
            command, words = simon, shlex.split(re.split(r" [|>#] ", line)[0])[1:]
            while hasattr(command, "commands"):
                command = command.commands[words.pop(0)]
            known_flags = {flag for p in command.params for flag in (*p.opts, *p.secondary_opts)}
            assert {word for word in words if re.match("--?[a-z]", word)} <= {
                *known_flags,
                "--help",
            }, line


def test_example_commands_on_the_example_table_run(examples_directory):
    lines = "".join(
        code for page in PAGES for code in list_code_blocks(page, ["", "sh"])
    ).splitlines()
    commands = [line for line in lines if re.match(r"simon \w+ examples/", line)]
    assert commands
    for command in commands:
        assert main(shlex.split(command, comments=True)[1:]) == 0, command


@for_each_page
def test_relative_link_targets_exist(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


def test_readme_output_matches_annotate_output(examples_directory, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    assert main(["annotate", "examples/shops.csv"]) == 0
    printed = [line.split()[:3] for line in capsys.readouterr().out.splitlines()]
    (readme_output,) = list_code_blocks(ROOT / "README.md", ["text"])
    assert [line.split()[:3] for line in readme_output.splitlines()] == printed


@pytest.mark.parametrize("name", ["reference.md", "api.md"])
def test_generated_reference_is_up_to_date(name):
    generated = runpy.run_path(str(ROOT / "docs" / "reference.py"))["PAGES"][name]()
    assert generated == (ROOT / "docs" / name).read_text(encoding="utf-8")
