"""D3M pipelines that use our primitives."""

from __future__ import annotations

from datetime import datetime, timezone
from typing import Any, Mapping, Sequence

from d3m import index
from d3m.metadata.base import ArgumentType
from d3m.metadata.pipeline import Pipeline, PrimitiveStep

from simon.d3m import semantic_types as st
from simon.d3m.descriptions import make_stable_id

PROFILER = "schema_discovery.profiler.Simon"
DATASET_PROFILER = "schema_discovery.profiler.SimonDataset"
COMPATIBLE_PROFILER = "data_cleaning.column_type_profiler.Simon"
PARSER = "data_transformation.column_parser.Simon"
COMMON_PARSER = "data_transformation.column_parser.Common"

_CREATED = datetime(2027, 1, 5, tzinfo=timezone.utc)  # It is part of a pipeline's digest.
_LEARNERS: Mapping[str, tuple[str, Mapping[str, Any]]] = {
    "classification": ("classification.random_forest.Common", {"return_result": "replace"}),
    "regression": (
        "regression.random_forest.SKlearn",
        {"use_semantic_types": True, "return_result": "new", "add_index_columns": False},
    ),
}


class PipelineBuilder:
    """Builds a pipeline. Each method adds steps and returns a reference to their output."""

    def __init__(self, name: str, description: str) -> None:
        self._pipeline = Pipeline(
            make_stable_id(f"pipeline:{name}"), created=_CREATED, name=name, description=description
        )
        self.dataset: str = self._pipeline.add_input("dataset")

    def add(
        self,
        path: str,
        hyperparams: Mapping[str, Any] | None = None,
        methods: Sequence[str] = ("produce",),
        **arguments: str,
    ) -> str:
        """The primitive at `d3m.primitives.<path>`."""
        step = PrimitiveStep(primitive=index.get_primitive(f"d3m.primitives.{path}"))
        for name, reference in arguments.items():
            step.add_argument(name, ArgumentType.CONTAINER, reference)
        for name, value in (hyperparams or {}).items():
            step.add_hyperparameter(name, ArgumentType.VALUE, value)
        for method in methods:
            step.add_output(method)
        self._pipeline.add_step(step)
        return f"steps.{step.index}.{methods[0]}"

    def add_main_table(self, dataset: str) -> str:
        joined = self.add("data_transformation.denormalize.Common", inputs=dataset)
        return self.add("data_transformation.dataset_to_dataframe.Common", inputs=joined)

    def add_extraction(self, table: str, semantic_type: str) -> str:
        path = "data_transformation.extract_columns_by_semantic_types.Common"
        return self.add(path, {"semantic_types": [semantic_type]}, inputs=table)

    def add_forest(self, table: str, task: str, parser: str = COMMON_PARSER) -> str:
        """A random forest's predictions for a table whose columns have types."""
        parsed = self.add(parser, inputs=table)
        attributes = self.add(
            "data_cleaning.imputer.SKlearn",
            {"use_semantic_types": True, "return_result": "replace"},
            inputs=self.add_extraction(parsed, st.ATTRIBUTE),
        )
        # Classes are scored by their spelling, so they do not pass through the parser.
        targets = self.add_extraction(table if task == "classification" else parsed, st.TRUE_TARGET)
        return self.add_predictions(
            self.add(*_LEARNERS[task], inputs=attributes, outputs=targets), table
        )

    def add_predictions(self, predicted: str, table: str) -> str:
        path = "data_transformation.construct_predictions.Common"
        return self.add(path, inputs=predicted, reference=table)

    def build(self, output: str) -> Pipeline:
        self._pipeline.add_output(output, "output")
        return self._pipeline


def build_annotation_pipeline(name: str) -> Pipeline:
    builder = PipelineBuilder(
        name, "Write semantic types onto the columns of a dataset's main table."
    )
    annotated = builder.add(
        "schema_discovery.column_type_profiler.Simon",
        methods=("produce", "produce_metafeatures"),
        inputs=builder.add_main_table(builder.dataset),
    )
    return builder.build(annotated)


def build_custom_label_pipeline(name: str) -> Pipeline:
    builder = PipelineBuilder(
        name, "Learn the types that the table `labels` gives to example columns."
    )
    path = "data_transformation.dataset_to_dataframe.Common"
    annotated = builder.add(
        "classification.column_type_profiler.Simon",
        inputs=builder.add_main_table(builder.dataset),
        outputs=builder.add(path, {"dataframe_resource": "labels"}, inputs=builder.dataset),
    )
    return builder.build(annotated)


def build_prediction_pipeline(
    name: str, task: str, profiler: str | None = PROFILER, parser: str = COMMON_PARSER
) -> Pipeline:
    """`task` is `classification` or `regression`. With no profiler, the data must have types."""
    builder = PipelineBuilder(
        name, f"Type and parse the columns, then fit a random forest for {task}."
    )
    if profiler == DATASET_PROFILER:
        table = builder.add_main_table(builder.add(profiler, inputs=builder.dataset))
    else:
        table = builder.add_main_table(builder.dataset)
        table = builder.add(profiler, inputs=table) if profiler else table
    return builder.build(builder.add_forest(table, task, parser))


def build_text_pipeline(name: str, confidence: bool = False) -> Pipeline:
    """With `confidence`, the output has a row per document and label, for ROC AUC problems."""
    action = "Score every label of" if confidence else "Classify"
    builder = PipelineBuilder(
        name, f"{action} documents that are in a table's cells or in files that it names."
    )
    table = builder.add(
        "data_transformation.text_reader.Common",
        {"return_result": "replace"},
        inputs=builder.add_main_table(builder.dataset),
    )
    predicted = builder.add(
        "classification.text_classifier.Simon",
        methods=["produce_confidence" if confidence else "produce"],
        inputs=table,
        outputs=table,
    )
    return builder.build(builder.add_predictions(predicted, table))
