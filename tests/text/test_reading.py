import gzip
from pathlib import Path

import pytest
from simon import SimonError
from simon.text.documents import Document
from simon.text.germeval import format_submission, score_submission
from simon.text.reading import read_documents, read_hierarchy

RECORD = (
    '{"id": "a", "fields": {"title": "Öl", "year": 1999, "body": null}, "labels": ["x", "y"]}\n'
)
BOOK = """<book date="2019-01-04" xml:lang="de">
<title>Salz & Pfeffer</title>
<body>Für Kinder <12 Jahren.
Neu!</body>
<categories>
<category>
<topic d="0">Haus & Hof</topic>
<topic d="1" label="True">Kochen</topic>
</category>
<category>
<topic d="0" label="True">Haus & Hof</topic>
</category>
</categories>
<authors>A. Koch</authors>
<published>2010-08-13</published>
<isbn>9780000000002</isbn>
</book>
"""


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: gzip.compress(text.encode()),
        lambda text: text.encode("utf-16"),
        lambda text: f"\n{text}\n".replace("\n", "\r\n").encode("utf-8-sig"),
    ],
)
def test_read_documents_decodes_compressed_and_bom_json_lines(tmp_path, saved):
    path = tmp_path / "news.jsonl.gz"
    path.write_bytes(saved(RECORD))
    fields = {"title": "Öl", "year": "1999", "body": ""}
    assert read_documents(path) == [Document("a", fields, ("x", "y"))]


def test_read_documents_maps_table_columns(write):
    path = write("news.csv", 'ID;Text;Labels\n7;"one\ntwo";x | y\n8;Total;\n')
    assert read_documents(path) == [
        Document("7", {"Text": "one\ntwo"}, ("x", "y")),
        Document("8", {"Text": "Total"}, ()),
    ]


def test_read_documents_uses_label_column(write):
    path = write("news.csv", "text,topic\nhello,x\n")
    assert read_documents(path, "topic") == [Document("1", {"text": "hello"}, ("x",))]
    with pytest.raises(SimonError, match="no column 'kind'; it has text, topic"):
        read_documents(path, "kind")


def test_read_books_keeps_unescaped_characters(write):
    (book,) = read_documents(write("blurbs.txt", BOOK))
    assert (book.id, book.labels) == ("9780000000002", ("Haus & Hof", "Kochen"))
    assert book.fields["title"] == "Salz & Pfeffer"
    assert book.fields["body"] == "Für Kinder <12 Jahren.\nNeu!"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", RECORD + "\n" + RECORD[:30], "a.jsonl, line 3: not a JSON object"),
        ("a.jsonl", RECORD + '{"id": 2}', 'a.jsonl, line 2: expected "fields"'),
        ("a.jsonl", '{"fields": {"body": [1]}}', "line 1: the field 'body' is a list"),
        ("a.jsonl", '{"fields": {}, "labels": [null]}', "line 1: None is not a label"),
        ("a.csv", "text,label\na,x\nb, with a comma,y\nc,x\n", "a.csv, line 3: has more cells"),
        ("a.csv", "text,label\na,x\nb\nc,x\n", "a.csv, line 3: has fewer cells"),
        ("a.csv", "text,text\na,b\n", "two columns are named 'text'"),
        ("a.txt", BOOK + BOOK[:-8], "a.txt, line 18: this <book> is never closed"),
        ("a.txt", BOOK.replace("</title>", ""), "line 1: this book's <title> is never closed"),
        ("a.txt", "just words", "a.txt, line 1: expected a label, a tab and a text"),
        ("a.txt", "__label__ x", "line 1: expected a label directly after"),
        ("a.txt", "x\ta b\nx\tc\td\ny\te f\n", "a.txt, line 2: expected one tab"),
    ],
)
def test_read_documents_reports_error_location(write, name, content, message):
    with pytest.raises(SimonError, match=message):
        read_documents(write(name, content))


def test_readers_normalize_labels_identically(write):
    tree = read_hierarchy(write("tree.tsv", '"Ku\u0308che"\t"Öl\xa0und Essig"\n'))
    (document,) = read_documents(write("a.jsonl", [{"fields": {}, "labels": " Öl und  Essig"}]))
    assert tree.include_ancestors(document.labels) == {"Küche", "Öl und Essig"}


def test_read_documents_raises_on_missing_file(tmp_path):
    with pytest.raises(SimonError, match=r"none\.jsonl: no such file"):
        read_documents(tmp_path / "none.jsonl")


def test_read_hierarchy_accepts_any_order_and_childless_roots(write):
    tree = read_hierarchy(write("tree.tsv", "b\tc\r\na\tb\r\nlone\r\n"))
    assert tree.parents == {"a": None, "b": "a", "c": "b", "lone": None}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tb\nb\tc\nc\ta\n", "tree.tsv, line 3: the label tree has a cycle: a → c → b → a"),
        ("a\ta\n", "line 1: the label tree has a cycle"),
        ("a\tb\nc\tb\n", "line 2: 'b' already has the parent 'a'"),
        ("a\tb\tc\n", "line 1: expected a parent, a tab and a child"),
        ("a;b\na;c\n", "tree.tsv: no line has a parent, a tab and a child"),
    ],
)
def test_read_hierarchy_raises_on_invalid_tree(write, content, message):
    with pytest.raises(SimonError, match=message):
        read_hierarchy(write("tree.tsv", content))


def test_format_submission_lists_roots_then_all_labels(write):
    books = [Document("1", {}), Document("2", {})]
    lines = format_submission(books, [["b", "a"], []], read_hierarchy({"b": "a"}))
    run = write("run.txt", "\n".join(lines))
    assert Path(run).read_text() == "subtask_a\n1\ta\n2\nsubtask_b\n1\tb\ta\n2"

    gold = write("gold.txt", "subtask_a\n1\ta\n2\ta\nsubtask_b\n1\ta\tc\n2\ta\n3\ta\n")
    assert score_submission(gold, run) == pytest.approx({"subtask_a": 2 / 3, "subtask_b": 1 / 3})


def test_read_books_splits_books_on_one_line(tmp_path):
    path = tmp_path / "books.txt"
    path.write_text("<book><isbn>1</isbn></book><book><isbn>2</isbn>\n</book></root>\n")
    assert [book.id for book in read_documents(path)] == ["1", "2"]


def test_read_documents_does_not_join_rows_at_stray_quotes(write):
    path = write("a.tsv", 'id\ttext\tlabel\n1\t"so good\tx\n2\tbad\ty\n3\ta 5" nail\tx\n')
    for quoting in (None, False):
        texts = [document.fields["text"] for document in read_documents(path, quoting=quoting)]
        assert texts == ['"so good', "bad", 'a 5" nail']
