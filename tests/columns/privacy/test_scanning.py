import pickle

import pyarrow as pa
import pytest
from simon._utils.arrow import TEXT
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.columns.privacy.scanning import PersonalDataScan, collect_detectors, find_labels_in_text

DETECTORS = collect_detectors(BUILTIN_LABELS)
POSITIVES = {
    "email": [
        "write to ana.lima+shop@mail.example.org.",
        "<bo@example.com>",
        "请联系li@163.com谢谢",
        "josé@example.es",
        "info@bücher.example",
        "a@b.co",
    ],
    "phone": [
        "reach me on +44 20 7946 0958 after 5",
        "+49 (0)30 901820",
        "+1 (415) 555-0132 2021 was the year",
        "+14155550132",
        "dial 0033 1 23 45 67 89",
        "ask Jo (415) 555-0132.",
        "1-800-555-0199x12",
        "415.555.0132",
        "au 06\u00a012\u00a034\u00a056\u00a078 le soir",
        "unter 030/9018 2000",
        "on 07700 900123",
        "(11) 91234-5678",
        "Tel.: 912345678",
        "please call me at 555-0132",
        "001-286-282-8890x931",
        "ring 08-875 74 91",
        "ligue 11 91234-5678",
        "au 0612345678",
        "联系人王先生13800138000",
        "手机13800138000",
    ],
    "credit_card": [
        "paid with 4111 1111 1111 1111 123 12/27",
        "card=5555555555554444;",
        "4222222222222",
        "3782-822463-10005",
        "ref 2020 4111 1111 1111 1111",
    ],
    "iban": [
        "an DE89 3704 0044 0532 0130 00 BIC COBADEFFXXX",
        "IBAN:GB82WEST12345698765432.",
        "nl91 abna 0417 1643 00",
    ],
    "national_id": [
        "her number is 536-90-4399",
        "SSN: 536904399",
        "CPF 390.533.447-05",
        "con DNI 54362315K.",
        "RCCMNL83S18D969H",
        "身份证号360426199101010071",
        "85.07.30-033.28",
        "756.9217.0769.85",
        "2 95 10 99 126 111 93",
        "131052-308T",
        "880320-0016",
        "710319/2745",
        "12.531.909-2",
        "BOXW310820HNERXN09",
        "971013-9019902",
        "Aadhaar 2341 2341 2346",
        "PESEL 44051401359",
        "NI number AB123456C",
        "AB 12 34 56 C",
    ],
}
NEGATIVES = [
    "no digits here",
    "",
    "2021-03-04 10:15:00 started, 04.03.2021 10 15 00 stopped",
    "called on 2021-03-04, phone contract 2019-2021",
    "@ana see icon@2x.png, 3 @ 4.50, lodash@4.17.21",
    "at +48.8583701, -122.4194155 or 0.4111111111111111",
    "4111 1111 1111 1112 and DE89 3704 0044 0532 0130 01 fail their checksums",
    "https://example.org/status/4111111111111111",
    "123e4567-e89b-12d3-a456-426614174000",
    "order 536904399, part AX-415-555-0132, form 000-12-3456",
    "Boston MA 02134-1234, 192.168.100.1001, ISBN 0-306-40615-2",
    "bar code 4006381333931, seasons 10 2019-2020, account 0012345678",
    "revenue 1 234 567 890, up +1234567",
]


def scan(cells):
    found = find_labels_in_text(DETECTORS, pa.array(cells, TEXT))
    return {label: indices.tolist() for label, indices in found.items()}


@pytest.mark.parametrize(
    ("label", "text"), [(label, text) for label, texts in POSITIVES.items() for text in texts]
)
def test_find_labels_in_text_finds_only_expected_label(label, text):
    assert scan(["other", text]) == {label: [1]}


@pytest.mark.parametrize("text", NEGATIVES)
def test_find_labels_in_text_ignores_lookalikes(text):
    assert scan([text]) == {}


def test_find_labels_in_text_gives_same_result_with_re2_prefilter():
    cells = [*NEGATIVES, *(text for texts in POSITIVES.values() for text in texts)]
    padded = [f"{text} {'word ' * 1000}" for text in cells]
    assert scan(padded) == scan(cells)


def test_scan_counts_cells_across_batches_and_is_picklable():
    aggregator = PersonalDataScan(0, DETECTORS)
    map_batch = pickle.loads(pickle.dumps(aggregator.map_batch))
    cells = ["a@example.org, b@example.org", None, "a@example.org or 415-555-0132"]
    for batch in (pa.array(cells * 2), pa.array(cells).dictionary_encode()):
        aggregator.merge(map_batch(batch))
    assert aggregator.counts == {"email": 6, "phone": 3}
