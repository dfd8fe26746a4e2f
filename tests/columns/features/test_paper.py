import pyarrow as pa
from simon.columns.features.paper import ALPHABET, CharacterMatrixEncoder
from simon.columns.profiling.batches import count_columns
from simon.columns.profiling.statistics import compute_statistics


def sample_cells(cells, max_cells):
    batch = count_columns([pa.array(cells)])
    inputs = CharacterMatrixEncoder(max_cells).encode(batch, compute_statistics(batch), [""])
    return [
        "".join(ALPHABET[code] for code in row if code < len(ALPHABET))
        for row in inputs["cells"][0]
    ]


def test_encoder_pads_short_column_with_its_own_truncated_cells():
    cells = sample_cells(["Red", "green", "b" * 30], max_cells=12)
    assert len(cells) == 12
    assert set(cells) == {"red", "green", "b" * 20}


def test_encoder_samples_long_column_without_replacement():
    assert len(set(sample_cells([str(number) for number in range(100)], max_cells=40))) == 40
