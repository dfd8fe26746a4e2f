import json
import subprocess
import sys

import pytest
from simon.cli import main

CHOICES = [["tennis"], ["sport"], ["bread"]]


@pytest.fixture
def records(make_documents):
    pairs = enumerate(zip(*make_documents(CHOICES, 30)))
    return [
        {"id": f"d{index}", "fields": fields, "labels": labels} for index, (fields, labels) in pairs
    ]


@pytest.fixture
def train(write, tmp_path):
    def run(records, *options):
        tree = write("tree.tsv", "sport\ttennis\nfood\tbread\n")
        file, model = write("train.jsonl", records), str(tmp_path / "model")
        return main(["text", "train", file, "--hierarchy", tree, "-o", model, *options])

    return run


@pytest.fixture
def model(train, records, tmp_path, capsys):
    assert train(records) == 0
    capsys.readouterr()
    return str(tmp_path / "model")


def test_predict_prints_the_id_labels_and_scores_of_each_document(model, write, capsys):
    file = write("new.csv", "id,title,body\nn1,racket,serve volley\nn2,yeast,dough crust\n")
    assert main(["text", "predict", model, file]) == 0
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert (first["id"], set(first["labels"])) == ("n1", {"sport", "tennis"})
    assert set(second["scores"]) == {"food", "bread"}
    assert all(0.5 < score <= 1 for score in second["scores"].values())


@pytest.mark.slow
def test_predict_reads_standard_input_and_imports_no_training_library(model, records):
    script = (
        "import sys; from simon.cli import main; main(sys.argv[1:]);"
        "print({'tensorflow', 'sklearn', 'pandas', 'scipy.special'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, "text", "predict", model, "-"]
    output = subprocess.check_output(command, input=json.dumps(records[0]), text=True)
    prediction, imported = output.splitlines()
    assert (json.loads(prediction)["id"], imported) == ("d0", "set()")


def test_score_reads_submission_from_predict(model, records, write, tmp_path, capsys):
    run = str(tmp_path / "run.txt")
    main(["text", "predict", model, write("new.jsonl", records[:1]), "--germeval", "-o", run])
    gold = write("gold.txt", "subtask_a\nd0\tsport\nsubtask_b\nd0\tsport\n")
    assert main(["text", "score", gold, run]) == 0
    assert capsys.readouterr().out == "subtask_a  1.0000\nsubtask_b  0.6667\n"


def test_evaluate_reports_root_f1_separately(model, records, write, capsys):
    records[0]["labels"] = ["sport"]
    assert main(["text", "evaluate", model, write("new.jsonl", records[:2]), "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert (summary["accuracy"], summary["micro_f1"], summary["root_micro_f1"]) == (0.5, 0.8, 1)


def test_evaluate_counts_unknown_label_as_false_negative(records, write, tmp_path, capsys):
    model = str(tmp_path / "flat")
    main(["text", "train", write("train.jsonl", records), "-o", model])
    records[1]["labels"] = ["chess"]
    main(["text", "evaluate", model, write("new.jsonl", records[:2]), "--json"])
    output = capsys.readouterr()
    assert "new.jsonl, line 2: the model does not know the label 'chess'" in output.err
    assert json.loads(output.out)["recall"] == 0.5


def test_train_holds_out_dev_documents(train, records, write, capsys):
    assert train(records[:21], "--dev", write("dev.jsonl", records[21:])) == 0
    assert "on 9 held-out documents" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": ["chess"]}, "train.jsonl, line 4: the label 'chess' is not in the label tree"),
        ({"labels": None}, "train.jsonl, line 4: the document has no labels"),
        ({"fields": {"title": "a"}}, "train.jsonl, line 4: the field 'body' is missing"),
    ],
)
def test_train_reports_invalid_record_in_one_line(train, records, capsys, change, message):
    records[3].update(change)
    assert train(records) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_train_rejects_option_name_as_setting(train, records, capsys):
    assert train(records, "--set", "seed=3") == 1
    assert "has no setting 'seed'" in capsys.readouterr().err


def test_train_rejects_output_directory_with_other_files(train, records, tmp_path, capsys):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "thesis.txt").write_text("mine")
    assert train(records) == 1
    assert "exists and is not a model" in capsys.readouterr().err
