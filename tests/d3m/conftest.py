from importlib.util import find_spec

import pytest

# Not asked of `d3m` itself, which this directory could pass for.
if not find_spec("common_primitives"):
    collect_ignore_glob = ["test_*.py"]


class D3M:
    """Short ways to make D3M's containers and to call primitives on them."""

    @staticmethod
    def build_frame(columns, **semantic_types):
        """A DataFrame as d3m loads it from a dataset that has no types, but for those given."""
        import pandas as pd
        from d3m import container
        from simon.d3m import semantic_types as st

        frame = container.DataFrame(pd.DataFrame(columns), generate_metadata=True)
        for column_index, name in enumerate(frame.columns):
            update = {"semantic_types": semantic_types.get(name, [st.UNKNOWN])}
            frame.metadata = frame.metadata.update_column(column_index, update)
        return frame

    @staticmethod
    def create_primitive(path, **hyperparams):
        from d3m import index

        primitive = index.get_primitive(f"d3m.primitives.{path}")
        return primitive(
            hyperparams=primitive.metadata.get_hyperparams().defaults().replace(hyperparams)
        )

    @classmethod
    def fit_profiler(cls, inputs, path="schema_discovery.profiler.Simon", **hyperparams):
        primitive = cls.create_primitive(path, **hyperparams)
        primitive.set_training_data(inputs=inputs)
        primitive.fit()
        return primitive

    @classmethod
    def profile_frame(cls, inputs, **hyperparams):
        return cls.fit_profiler(inputs, **hyperparams).produce(inputs=inputs).value

    @classmethod
    def parse_frame(cls, inputs, parser="Simon", **hyperparams):
        primitive = cls.create_primitive(
            f"data_transformation.column_parser.{parser}", **hyperparams
        )
        return primitive.produce(inputs=inputs).value

    @staticmethod
    def get_types(container, column, at=()):
        """The last words of the semantic types of a column, given its name or column_index."""
        metadata = container.metadata
        if isinstance(column, str):
            column = metadata.get_column_index_from_column_name(column, at=at)
        uris = metadata.query_column(column, at=at).get("semantic_types", ())
        return {uri.replace(":", "/").rsplit("/", 1)[-1] for uri in uris}


@pytest.fixture(scope="session")
def d3m():
    return D3M


@pytest.fixture(scope="session")
def shops():
    from simon.d3m import samples
    from simon.d3m import semantic_types as st

    cells = samples.build_shop_table().astype(str)
    return D3M.build_frame(cells, outcome=[st.UNKNOWN, st.SUGGESTED_TARGET, st.ATTRIBUTE])
