"""`schema_discovery.profiler.SimonDataset`."""

from typing import Dict, List, Optional

from d3m import exceptions
from d3m.base.utils import get_tabular_resource
from d3m.container import DataFrame, Dataset
from d3m.metadata import params
from d3m.primitive_interfaces.base import CallResult
from d3m.primitive_interfaces.unsupervised_learning import UnsupervisedLearnerPrimitiveBase

from simon.d3m import semantic_types as st
from simon.d3m.annotating import load_model
from simon.d3m.applying import align_profiles, build_updates
from simon.d3m.calls import run_call
from simon.d3m.descriptions import PROFILER_ALGORITHMS, PROFILER_KEYWORDS, build_primitive_metadata
from simon.d3m.frames import list_columns, update_metadata
from simon.d3m.hyperparameters import FittedProfileHyperparams, make_bool_hyperparameter
from simon.d3m.keys import add_keys
from simon.d3m.profiles import Profile, infer_profiles


class Params(params.Params):
    profiles: Optional[dict]


class Hyperparams(FittedProfileHyperparams):
    infer_keys = make_bool_hyperparameter(
        True, "Write the missing keys between tables, for `denormalize.Common` to join them."
    )


class SimonDatasetProfiler(UnsupervisedLearnerPrimitiveBase[Dataset, Dataset, Params, Hyperparams]):
    """
    Learns the semantic types and roles of the columns of every table in a Dataset in `fit`, and
    writes the same onto any later Dataset in `produce`.

    Declared keys, and collections of files, stay as they are, and missing keys are inferred.
    `use_columns`, `exclude_columns` and `overrides` refer to the main table.
    """

    metadata = build_primitive_metadata(
        "schema_discovery.profiler.SimonDataset",
        "Learn the semantic types of a dataset's columns",
        PROFILER_ALGORITHMS,
        PROFILER_KEYWORDS,
    )

    def __init__(self, *, hyperparams: Hyperparams) -> None:
        super().__init__(hyperparams=hyperparams)
        self._training_inputs: Optional[Dataset] = None
        self._profiles: Optional[Dict[str, List[Profile]]] = None

    def set_training_data(self, *, inputs: Dataset) -> None:
        self._training_inputs, self._profiles = inputs, None

    def fit(
        self, *, timeout: Optional[float] = None, iterations: Optional[int] = None
    ) -> CallResult[None]:
        """Infer the type, the roles and the format of each column. There are no iterations."""
        if self._training_inputs is None:
            raise exceptions.InvalidStateError("call set_training_data before fit")
        if self._profiles is None:
            inputs = self._training_inputs
            self._profiles = run_call(lambda: self._infer_profiles(inputs), timeout)
        return CallResult(None)

    def produce(
        self, *, inputs: Dataset, timeout: Optional[float] = None, iterations: Optional[int] = None
    ) -> CallResult[Dataset]:
        """The inputs, with the types from `fit` in their metadata."""
        profiles = self._profiles
        if profiles is None:
            raise exceptions.PrimitiveNotFittedError("call fit before produce")
        return CallResult(run_call(lambda: self._apply_profiles(profiles, inputs), timeout))

    def get_params(self) -> Params:
        tables = self._profiles
        return Params(
            profiles=tables
            and {name: [profile.to_dict() for profile in tables[name]] for name in tables}
        )

    def set_params(self, *, params: Params) -> None:
        tables = params["profiles"]
        self._training_inputs = None
        self._profiles = tables and {
            name: list(map(Profile.from_dict, tables[name])) for name in tables
        }

    def _infer_profiles(self, inputs: Dataset) -> Dict[str, List[Profile]]:
        model = load_model(self.hyperparams)
        main_name, _ = get_tabular_resource(inputs, None, has_hyperparameter=False)
        detected = set(self.hyperparams["detect_semantic_types"]) - {st.TRUE_TARGET}
        secondary_hyperparams = {
            **self.hyperparams,
            **dict.fromkeys(["use_columns", "exclude_columns", "overrides"], ()),
            "detect_semantic_types": detected,
        }
        profiles = {
            name: infer_profiles(
                table,
                list_columns(table, inputs.metadata, (name,)),
                model,
                self.hyperparams if name == main_name else secondary_hyperparams,
            )
            for name, table in inputs.items()
            if isinstance(table, DataFrame)
        }
        if self.hyperparams["infer_keys"]:
            add_keys(inputs, main_name, profiles, self.hyperparams)
        return profiles

    def _apply_profiles(self, tables: Dict[str, List[Profile]], inputs: Dataset) -> Dataset:
        outputs = inputs.copy()
        for name, table in inputs.items():
            profiles = tables.get(name)
            if not profiles:
                continue
            columns = list_columns(table, inputs.metadata, (name,))
            if inputs is not self._training_inputs:
                profiles = align_profiles(profiles, table, columns, self.hyperparams["on_misfit"])
            updates = build_updates(profiles, columns)
            outputs.metadata = update_metadata(outputs.metadata, updates, (name,))
        return outputs
