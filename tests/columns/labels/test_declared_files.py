import pytest
from simon.columns.labels.declared import (
    load_declarations,
    parse_declarations,
    serialize_declarations,
)
from simon.errors import InputError

VALID_FILE = """
[sku]
parent = "identifier"
pattern = 'XK-\\d{4}-EU'

[plan]
values = ["free", " équipe ", 3]

[patient_number]
checksum = "gb.nhs"
personal_data = "direct"
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_load_declarations_reads_every_key(tmp_path, encoding, newline):
    path = tmp_path / "labels.toml"
    path.write_bytes(VALID_FILE.replace("\n", newline).encode(encoding))
    declarations = load_declarations(path)
    assert serialize_declarations(declarations) == {
        "sku": {"pattern": r"XK-\d{4}-EU", "parent": "identifier"},
        "plan": {"values": ["free", "équipe", "3"]},
        "patient_number": {"checksum": "gb.nhs", "personal_data": "direct"},
    }
    assert parse_declarations(serialize_declarations(declarations)) == declarations


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("patern = 'a'", "unknown key 'patern'; did you mean 'pattern'"),
        ("pattern = '(a'", "key 'pattern' is not a valid RE2"),
        ("pattern = 'a)|(b'", "key 'pattern' is not a valid RE2"),
        ("pattern = '(?=a)a'", "key 'pattern' is not a valid RE2"),
        ("pattern = 3", "key 'pattern' must be a non-empty string"),
        ("values = 'free'", "key 'values' must be a non-empty list"),
        ("values = []", "key 'values' must be a non-empty list"),
        ("values = [1.10]", "key 'values' holds 1.1"),
        ("values = ['b']\npattern = 'a'", "key 'values' holds 'b', which fails"),
        ("checksum = 'gb.nsh'", "key 'checksum': python-stdnum has no format 'gb.nsh'"),
        ("checksum = 'util'", "key 'checksum': python-stdnum has no format"),
        ("checksum = '../os'", "key 'checksum': python-stdnum has no format"),
        ("pattern = 'a'\npersonal_data = 'yes'", "key 'personal_data' must be one of"),
        ("pattern = 'a'\nparent = 'identifer'", "key 'parent': no label 'identifer'; did you mean"),
        ("pattern = 'a'\nparent = 'sku'", "key 'parent' forms a cycle"),
        ("parent = 'identifier'", "needs at least one of the keys"),
    ],
)
def test_load_declarations_names_the_file_label_and_key(tmp_path, keys, message):
    path = tmp_path / "labels.toml"
    path.write_text(f"[sku]\n{keys}\n")
    with pytest.raises(InputError) as error:
        load_declarations(path)
    assert str(error.value).startswith(f"{path}: label 'sku': {message}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot be read"),
        (b"", "declares no label"),
        (b'[sku]\npattern = "\\d+"', "is not valid TOML.*line 2.*single quotes"),
        (b"[sku]\nvalues = ['\xe9']", "is not UTF-8"),
        (b"pattern = 'a'", "label 'pattern': must be a table"),
        (b"[int]\npattern = 'a'", "label 'int': is a general label"),
    ],
)
def test_load_declarations_raises_on_an_invalid_file(tmp_path, content, message):
    path = tmp_path / "labels.toml"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=f"labels.toml: {message}"):
        load_declarations(path)
