import numpy as np
from simon.models.decision import select_labels, tune_thresholds
from simon.models.tree import LabelTree
from simon.text.decision import Task

TREE = LabelTree({"fiction": None, "crime": "fiction", "noir": "crime", "science": None})


def select_names(scores, floor):
    (row,) = select_labels(np.array([scores]), 0.5, TREE, floor)
    return {label for label, is_selected in zip(TREE.labels, row) if is_selected}


def test_select_labels_includes_ancestors():
    assert select_names([0.1, 0.1, 0.9, 0.1], None) == {"fiction", "crime", "noir"}


def test_t_criterion_selects_best_label_below_threshold():
    assert select_names([0.1, 0.3, 0.1, 0.2], None) == set()
    assert select_names([0.1, 0.3, 0.1, 0.2], 0.1) == {"fiction", "crime"}


def test_t_criterion_selects_nothing_below_entropy_floor():
    assert select_names([0.001, 0.002, 0.001, 0.001], 0.1) == set()


def test_select_labels_returns_nonempty_union_of_paths():
    scores = np.random.RandomState(0).rand(500, 4) ** 3
    selected = select_labels(scores, 0.5, TREE, entropy_floor=0)
    assert (selected[:, 0] >= selected[:, 1]).all()
    assert (selected[:, 1] >= selected[:, 2]).all()
    assert selected.any(axis=1).all()


def test_tune_thresholds_separates_each_depth():
    targets = np.array([[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1]], bool)
    scores = np.array([[0.9, 0.3, 0, 0.7], [0.9, 0.1, 0, 0.7], [0.7, 0.1, 0, 0.9]])
    assert (select_labels(scores, tune_thresholds(scores, targets, TREE), TREE) == targets).all()


def test_tune_rule_upweights_rare_label():
    targets = np.eye(2, dtype=bool)[[0] * 18 + [1] * 2]
    scores = np.array([[0.9, 0.1]] * 18 + [[0.6, 0.4]] * 2)
    task = Task.from_targets(targets, LabelTree({"common": None, "rare": None}))
    assert task.compute_f1(task.make_default_rule(), scores, targets) < 0.5
    assert task.compute_tuned_f1(scores, targets) == 1
