import json

import pytest
from simon import SimonError
from simon.cli import main
from simon.text.reading import read_documents

EXPECTED = [(("ham",), 'See you, "Jo'), (("spam",), "Größter Gewinn"), (("ham",), "Fine")]


def read_pairs(path, **options):
    return [(entry.labels, entry.fields[""]) for entry in read_documents(path, **options)]


@pytest.fixture
def class_directory(tmp_path):
    files = {"ham/1.txt": "See you\r\nlater", "ham/old/2": "", "spam/1.txt": "Größter Gewinn"}
    files.update({"README": "about", "ham/.DS_Store": "\0\1", ".git/HEAD": "", "spam/1.txt~": ""})
    for name, text in files.items():
        path = tmp_path / "mail" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode("utf-16" if "spam" in name else "utf-8"))
    return tmp_path / "mail"


def test_read_documents_labels_files_by_directory(class_directory, caplog):
    expected = [(("ham",), "See you\nlater"), (("ham",), ""), (("spam",), "Größter Gewinn")]
    assert read_pairs(class_directory) == expected
    assert "skipped 1 files outside the class directories (first: README)" in caplog.text


def test_read_documents_raises_on_symbolic_link_cycle(class_directory):
    (class_directory / "ham" / "loop").symlink_to(class_directory)
    with pytest.raises(SimonError, match="loop: a symbolic link points to its own ancestor"):
        read_documents(class_directory)


def test_commands_train_on_class_directories_and_predict_files(class_directory, tmp_path, capsys):
    model = str(tmp_path / "model")
    assert main(["text", "train", str(class_directory), "-o", model]) == 0
    assert main(["text", "predict", model, str(class_directory / "spam")]) == 0
    prediction = json.loads(capsys.readouterr().out)
    assert (prediction["id"], prediction["labels"]) == ("1.txt", ["spam"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("sms", 'ham\tSee you, "Jo\nspam\tGrößter Gewinn\nham\tFine\n'),
        ("a.txt", '\ufeffSee you, "Jo\tham\r\nGrößter Gewinn \tspam\r\n\r\nFine\tham'),
        ("a.tsv", 'ham\t"See you, ""Jo"\nspam\tGrößter Gewinn\nham\tFine\n'),
        ("a.csv", 'ham,"See you, ""Jo"\nspam,Größter Gewinn\nham,Fine\n'),
        ("a.train", '__label__ham See you, "Jo\nGrößter Gewinn __label__spam\n__label__ham Fine'),
    ],
)
def test_read_documents_reads_headerless_label_and_text(write, name, content):
    assert read_pairs(write(name, content)) == EXPECTED


@pytest.mark.parametrize("name", ["a.tsv", "a.txt", "a.csv"])
@pytest.mark.parametrize("names", [("label", "Review text"), ("spam", "text")])
def test_read_documents_keeps_header_of_two_columns(write, name, names):
    documents = read_documents(write(name, "\t".join(names) + "\nspam\ta b\nham\tc d\n"))
    assert [document.fields[names[1]] for document in documents] == ["a b", "c d"]


def test_train_asks_for_no_header_if_first_label_is_unique(write, tmp_path, capsys):
    file = write("a.csv", "rare,a b\nham,c d\nham,e f\n")
    command = ["text", "train", file, "-o", str(tmp_path / "model")]
    assert main(command) == 1
    assert "pass --no-header" in capsys.readouterr().err
    assert main([*command, "--no-header"]) == 0


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_read_documents_uses_named_encoding(tmp_path, name):
    (tmp_path / name).write_bytes("да\tвсё хорошо\nда\tдва слова\n".encode("cp1251"))
    with pytest.raises(SimonError, match=rf"{name}.*encoding="):
        read_documents(tmp_path / name)
    assert read_pairs(tmp_path / name, encoding="cp1251")[0] == (("да",), "всё хорошо")
