"""Our profiler and parser beside D3M's own, on a wide and a tall table of synthetic columns.

D3M's parser takes minutes on the wide one.

python benchmarks/d3m_speed.py
"""

import argparse
import time
from functools import partial

from d3m import container, index
from harness import COLUMN_GENERATORS, generate_table, measure_min_seconds
from simon.d3m import semantic_types as st

SHAPES = ("1000x1000", "20x100000")
QUICK_KINDS = ("quantity", "price", "size", "paid", "note")


def build_untyped_frame(table):
    frame = container.DataFrame(table.to_pandas().astype(str))
    frame.metadata = frame.metadata.generate(frame[:1])  # It would look at every cell.
    frame.metadata = frame.metadata.update((), {"dimension": {"length": len(frame)}})
    for column_index in range(table.num_columns):
        frame.metadata = frame.metadata.update_column(
            column_index, {"semantic_types": [st.UNKNOWN]}
        )
    return frame


def create_primitive(path):
    primitive_class = index.get_primitive(f"d3m.primitives.{path}")
    return primitive_class(hyperparams=primitive_class.metadata.get_hyperparams().defaults())


def fit_primitive(path, **training_data):
    learner = create_primitive(path)
    learner.set_training_data(**training_data)
    learner.fit()
    return learner


def run_profiler(suffix, frame, later):
    return (
        fit_primitive(f"schema_discovery.profiler.{suffix}", inputs=frame)
        .produce(inputs=later)
        .value
    )


def run_parser(suffix, frame):
    return (
        create_primitive(f"data_transformation.column_parser.{suffix}").produce(inputs=frame).value
    )


def each_primitive(table):
    """A call of each of our primitives on one table, for speed.py. Classifiers are fitted first."""
    frame = build_untyped_frame(table)
    dataset = container.Dataset({"learningData": frame}, generate_metadata=False)
    dataset.metadata = frame.metadata.copy_to(dataset.metadata, (), ("learningData",))

    def fit_classifier(name, inputs, labels):
        outputs = container.DataFrame({"label": labels}, generate_metadata=True)
        return fit_primitive(f"classification.{name}.Simon", inputs=inputs, outputs=outputs)

    custom_profiler = fit_classifier(
        "column_type_profiler", build_untyped_frame(generate_table(200, 3, ["code"])), ["code"] * 3
    )
    words = build_untyped_frame(table.select([0]))
    topics = fit_classifier(
        "text_classifier", build_untyped_frame(table.select([0])[:200]), ["a", "b"] * 100
    )
    transformer = create_primitive("schema_discovery.column_type_profiler.Simon")
    return {
        "`profiler.Simon`, fit and produce": partial(run_profiler, "Simon", frame, frame),
        "`profiler.SimonDataset`, the same": partial(
            run_profiler, "SimonDataset", dataset, dataset
        ),
        "`column_type_profiler.Simon`": partial(transformer.produce, inputs=frame),
        "the same, with a user's own types": partial(custom_profiler.produce, inputs=frame),
        "`column_parser.Simon`": partial(run_parser, "Simon", run_profiler("Simon", frame, frame)),
        "`text_classifier.Simon`, first column": partial(topics.produce, inputs=words),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", default=SHAPES, metavar="COLUMNSxROWS")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a busy machine")
    parser.add_argument(
        "--kinds",
        nargs="+",
        choices=COLUMN_GENERATORS,
        default=QUICK_KINDS,
        help="the default has no dates, on which D3M is very slow",
    )
    options = parser.parse_args()
    clock = time.process_time if options.cpu else time.perf_counter
    kinds = options.kinds

    def compare_times(title, function, *arguments):
        ours, theirs = (
            measure_min_seconds(partial(function, suffix, *arguments), options.repeats, 20, clock)
            for suffix in ("Simon", "Common")
        )
        print(f"| {title} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f}× |", flush=True)

    small = build_untyped_frame(generate_table(50, len(kinds), kinds))
    for suffix in ("Simon", "Common"):
        run_parser(suffix, run_profiler(suffix, small, small))
    print("| Columns × rows | Simon, s | Common, s | Speed-up |\n|---|--:|--:|--:|")
    for columns, rows in (map(int, shape.split("x")) for shape in options.shapes):
        frame, shape = (
            build_untyped_frame(generate_table(rows, columns, kinds)),
            f"{columns:,} × {rows:,}",
        )
        compare_times(f"{shape}: profiler, fit and produce", run_profiler, frame, frame)
        compare_times(
            f"{shape}: the same, producing on other data", run_profiler, frame, frame.copy()
        )
        compare_times(f"{shape}: parser", run_parser, run_profiler("Simon", frame, frame))


if __name__ == "__main__":
    main()
