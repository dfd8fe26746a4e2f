"""`schema_discovery.column_type_profiler.Simon`."""

from typing import Optional

from d3m.container import DataFrame
from d3m.primitive_interfaces.base import CallResult
from d3m.primitive_interfaces.transformer import TransformerPrimitiveBase

from simon.d3m.annotating import build_metafeatures, load_model
from simon.d3m.applying import profile_frame
from simon.d3m.calls import run_call
from simon.d3m.descriptions import PROFILER_ALGORITHMS, PROFILER_KEYWORDS, build_primitive_metadata
from simon.d3m.hyperparameters import ProfileHyperparams, ResultHyperparams


class Hyperparams(ProfileHyperparams, ResultHyperparams):
    pass


class SimonColumnTypeProfiler(TransformerPrimitiveBase[DataFrame, DataFrame, Hyperparams]):
    """
    Writes semantic types and roles onto the column metadata of each DataFrame, from that
    DataFrame alone. `profiler.Simon` is the one that types training and test data alike.

    It keeps the types that columns already have, never changes a cell, and writes a type only
    where `column_parser.Common` would then keep every value.
    """

    metadata = build_primitive_metadata(
        "schema_discovery.column_type_profiler.Simon",
        "Annotate columns with semantic types",
        PROFILER_ALGORITHMS,
        PROFILER_KEYWORDS,
    )

    def produce(
        self,
        *,
        inputs: DataFrame,
        timeout: Optional[float] = None,
        iterations: Optional[int] = None,
    ) -> CallResult[DataFrame]:
        """The inputs, with semantic types in their metadata."""
        settings = self.hyperparams
        return CallResult(
            run_call(lambda: profile_frame(inputs, load_model(settings), settings), timeout)
        )

    def produce_metafeatures(
        self,
        *,
        inputs: DataFrame,
        timeout: Optional[float] = None,
        iterations: Optional[int] = None,
    ) -> CallResult[DataFrame]:
        """A row for each column of the inputs, with its labels, their scores and the reason."""
        settings = self.hyperparams
        return CallResult(
            run_call(lambda: build_metafeatures(inputs, load_model(settings), settings), timeout)
        )
