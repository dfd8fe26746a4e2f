"""Columns of standardized identifiers, and of look-alikes whose checksums fail."""

from __future__ import annotations

from dataclasses import replace
from typing import Callable

import pyarrow as pa
from stdnum import ean, iban, isbn, isin, luhn

from simon._utils.arrow import TEXT
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.columns.labels.schemes import Scheme, select_scheme
from simon.columns.labels.validators import compute_vin_check_digit
from simon.parsing.declarations import load_checksum
from simon.training.synthetic import vocabulary
from simon.training.synthetic.random_source import RandomSource, format_rows
from simon.training.synthetic.registry import HeaderNoise, SyntheticColumn, register_generator

# Each entry is a python-stdnum format (empty for no checksum), a mask, and headers.
# {y}, {m} and {d} are the parts of a date.
_NATIONAL_IDS = (
    *[("us.ssn", "###-##-####", "ssn|social security number|ssn no|social security|tin")] * 6,
    ("", "9##-##-####", "ssn|itin"),
    ("", "XXX-XX-####", "ssn|masked ssn"),
    ("", "***-**-####", "ssn|social security no"),
    ("", "***.###.###-**", "cpf|cpf servidor"),
    ("", "?########", "passport|passport number|passport no|pasaporte|护照号码|drivers license"),
    ("", "??#######", "passport no|passaporto|paszport|旅券番号|passnummer"),
    ("", "##??#####", "numéro de passeport|passeport"),
    ("", "?? ## ## ## A", "nino|national insurance number|ni number"),
    ("", "???P?####?", "pan|pan number|pan card"),
    ("", "!#.###.###", "dni|nro documento|cédula|documento de identidad"),
    ("", "10########", "cédula|número de identificación|cédula de ciudadanía"),
    ("", "{d}{m}{y}-####", "cpr|cpr nummer"),
    ("", "3#0!0!{d}{m}{y}000!", "nik|no ktp"),
    ("", "????{y}{m}{d}**#", "rfc persona física"),
    *[("br.cpf", "###.###.###-##", "cpf|nr cpf|cpf ~|documento")] * 2,
    *[("es.dni", "########?", "dni|nif|documento|dni nie")] * 2,
    ("es.nie", "X#######?", "nie|dni nie"),
    ("fr.nir", "1 {y} {m} !# ### ### ##", "nir|numéro de sécurité sociale|n° sécu|nss"),
    ("it.codicefiscale", "??????{y}?{d}?###?", "codice fiscale|cf|cod fisc"),
    ("de.idnr", "!# ### ### ###", "steuer id|idnr|steueridentifikationsnummer"),
    ("nl.bsn", "!########", "bsn|burgerservicenummer|sofinummer"),
    ("be.nn", "{y}.{m}.{d}-###.##", "rijksregisternummer|numéro national|niss"),
    ("ch.ssn", "756.####.####.##", "ahv nummer|numéro avs"),
    ("at.vnr", "!### {d}{m}{y}", "svnr|sozialversicherungsnummer"),
    ("pl.pesel", "{y}{m}{d}#####", "pesel|nr pesel"),
    ("se.personnummer", "{y}{m}{d}-####", "personnummer|pnr|personnr"),
    ("se.personnummer", "19{y}{m}{d}-####", "personnummer|pnr"),
    ("no.fodselsnummer", "{d}{m}{y}#####", "fødselsnummer|fnr"),
    ("fi.hetu", "{d}{m}{y}-###*", "henkilötunnus|hetu"),
    ("cz.rc", "{y}{m}{d}/####", "rodné číslo|rč"),
    ("ro.cnp", "1{y}{m}{d}2#####", "cnp|cod numeric personal"),
    ("hr.oib", "###########", "oib"),
    ("ee.ik", "3{y}{m}{d}####", "isikukood|asmens kodas"),
    ("gr.amka", "{d}{m}{y}#####", "αμκα|amka"),
    ("tr.tckimlik", "!##########", "tc kimlik no|tckn"),
    ("ru.inn", "!###########", "инн физлица|инн сотрудника"),
    ("pt.nif", "2########", "nif|contribuinte"),
    ("gb.nhs", "!## ### ####", "nhs number|nhs no"),
    ("ie.pps", "#######?", "ppsn|pps number"),
    ("ca.sin", "!## ### ###", "sin|social insurance number|nas"),
    ("au.tfn", "!## ### ###", "tfn|tax file number"),
    ("za.idnr", "{y}{m}{d}####08#", "id number|sa id"),
    *[("iso7064.mod_11_2", "3#0!0!19{y}{m}{d}####", "身份证号|身份证号码|证件号码|id card")] * 2,
    ("jp.in", "!### #### ####", "マイナンバー|個人番号"),
    ("kr.rrn", "{y}{m}{d}-1######", "주민등록번호|rrn"),
    ("in.aadhaar", "!### #### ####", "aadhaar|aadhaar number|uid"),
    ("mx.curp", "?A??{y}{m}{d}HDF???0#", "curp"),
    ("cl.rut", "1#.###.###-#", "run|rut persona|rut trabajador"),
    ("ar.cuit", "20-!#######-#", "cuil"),
)
_TAX_IDS = (
    *[("us.ein", "##-#######", "ein|fein|employer id number|tax id|federal tax id")] * 8,
    *[("br.cnpj", "##.###.###/0001-##", "cnpj|nr cnpj|cnpj ~|cpf cnpj")] * 2,
    *[("fr.siren", "!## ### ###", "siren|n° siren|siren ~")] * 2,
    ("luhn", "{siren} 000##", "siret|n° siret|siret ~"),
    ("luhn", "{siren}000##", "siret|numéro siret"),
    ("fr.tva", "FR##{siren}", "numéro tva|tva intracommunautaire"),
    *[("it.iva", "0######0###", "partita iva|p iva|piva|codice fiscale|cf piva")] * 2,
    ("it.iva", "IT0######0###", "partita iva|vat number"),
    ("es.cif", "B########", "cif|nif|nif adjudicatario|cif empresa"),
    ("pt.nif", "50#######", "nipc|nif"),
    *[("de.vat", "DE!########", "ust idnr|umsatzsteuer id|ustid|vat id")] * 2,
    ("at.uid", "ATU########", "uid nummer|uid"),
    ("ch.uid", "CHE-###.###.###", "uid|ide|unternehmens id"),
    ("be.vat", "BE 0###.###.###", "btw nummer|ondernemingsnummer|numéro tva"),
    ("nl.btw", "NL#########B01", "btw nummer|btw id"),
    ("gb.vat", "GB!## #### ##", "vat number|vat reg no"),
    ("pl.nip", "!##-###-##-##", "nip"),
    ("pl.regon", "#########", "regon"),
    ("cz.dic", "!#######", "ičo|dič"),
    ("dk.cvr", "!#######", "cvr|cvr nummer"),
    ("fi.ytunnus", "#######-#", "y tunnus|business id"),
    ("no.orgnr", "9## ### ###", "organisasjonsnummer|orgnr"),
    ("se.orgnr", "556###-####", "organisationsnummer|org nr"),
    ("tr.vkn", "##########", "vergi no|vkn"),
    ("ru.inn", "!#########", "инн|инн организации"),
    ("ru.ogrn", "1{y}!#########", "огрн"),
    ("co.nit", "90#.###.###-#", "nit|nit entidad|nit proveedor"),
    ("cl.rut", "7#.###.###-#", "rut empresa|rut proveedor"),
    ("ar.cuit", "30-!#######-#", "cuit"),
    ("pe.ruc", "20#########", "ruc"),
    ("au.abn", "!# ### ### ###", "abn"),
    ("in.gstin", "2#???C?####?1Z*", "gstin|gst number"),
    ("cn.uscc", "913#0!00MA#?###?#*", "统一社会信用代码|税号"),
    ("jp.cn", "!#####00#####", "法人番号"),
    ("tw.ubn", "!#######", "統一編號"),
    ("lei", "549300************##", "lei|legal entity identifier"),
    ("", "!#######", "kvk nummer|kvk|kvk nr"),
    ("", "0#######", "company number|crn|companies house number"),
    ("", "90#######", "nit|nit entidad"),
    ("", "HRB !####", "handelsregisternummer|registernummer"),
    ("", "???{y}{m}{d}**#", "rfc|rfc proveedor"),
)
# fmt: off
_IBAN_MASKS = {
    "DE": "#" * 18, "FR": "#" * 23, "GB": "????" + "#" * 14, "ES": "#" * 20, "IT": "?" + "#" * 22,
    "NL": "????0" + "#" * 9, "BE": "#" * 12, "AT": "#" * 16, "CH": "#" * 17, "PL": "#" * 24,
    "PT": "#" * 21, "SE": "#" * 20, "NO": "#" * 11, "DK": "#" * 14, "FI": "#" * 14, "CZ": "#" * 20,
    "TR": "#####0" + "#" * 16, "IE": "????" + "#" * 14, "RO": "????" + "*" * 16, "GR": "#" * 23,
    "BR": "#" * 23 + "C1", "SA": "#" * 20, "LU": "#" * 16, "HU": "#" * 24,
}
_CARD_MASKS = (
    *["4" + "#" * 14] * 4, "51" + "#" * 13, "53" + "#" * 13, "55" + "#" * 13, "222!" + "#" * 11,
    "34" + "#" * 12, "37" + "#" * 12, "6011" + "#" * 11, "62" + "#" * 13, "35" + "#" * 13,
    "36" + "#" * 11, "4" + "#" * 11, "4" + "#" * 17,
)
_MASKED_CARDS = ("**** **** **** {b}", "************{b}", "XXXX-XXXX-XXXX-{b}", "{a}******{b}",
                 "{a}XXXXXX{b}", "•••• {b}", "****{b}")
_MANUFACTURERS = (
    "1FA", "1FT", "1G1", "1GC", "1HG", "1N4", "2T1", "2HG", "3VW", "3FA", "4T1", "5YJ", "5NP",
    "JHM", "JTD", "JN1", "KMH", "KNA", "LSV", "LFV", "WBA", "WDD", "WVW", "WAU", "VF1", "VF3",
    "ZFA", "TMB", "YV1", "SAL", "9BW", "XTA",
)
# fmt: on
_MAX_POOL_SIZE = 400


def _remove_separators(cells: list[str]) -> list[str]:
    return ["".join(symbol for symbol in cell if symbol not in " .-/") for cell in cells]


def _group_symbols(cells: list[str], separator: str) -> list[str]:
    return [
        separator.join(cell[start : start + 4] for start in range(0, len(cell), 4))
        for cell in cells
    ]


def _append_check_digit(payloads: list[str], compute_digit: Callable[[str], str]) -> list[str]:
    return [payload + compute_digit(payload) for payload in payloads]


def _fill_dated_mask(rng: RandomSource, mask: str, count: int) -> list[str]:
    def sample_parts(low: int, high: int) -> list[str]:
        return [f"{part:02}" for part in rng.randints(low, high, count)]

    templates = rng.fill_mask(mask, count)
    parts = zip(templates, sample_parts(40, 99), sample_parts(1, 12), sample_parts(1, 28))
    siren = _append_check_digit(rng.fill_mask("!#######", 1), luhn.calc_check_digit)[0]
    return [template.format(y=y, m=m, d=d, siren=siren) for template, y, m, d in parts]


def _sample_valid_numbers(rng: RandomSource, checksum: str, mask: str, count: int) -> list[str]:
    """Fillings of `mask` that pass `checksum`, by rejection sampling into a bounded pool."""
    if not checksum:
        masked = _fill_dated_mask(rng, mask.replace("***", "@@@").replace("-**", "-@@"), count)
        return [number.replace("@", "*") for number in masked]
    is_valid = load_checksum(checksum)
    pool = rng.pools.setdefault((checksum, mask), [])
    while len(pool) < min(count, _MAX_POOL_SIZE):
        candidates = _fill_dated_mask(rng, mask, 100)
        pool += (number for number in candidates if is_valid(number.replace(" ", "")))
    return rng.choose_distinct(pool, count) + rng.choose_many(pool, max(0, count - len(pool)))


def _build_number_column(cells: list[str], header_terms: tuple[str, ...] = ()) -> SyntheticColumn:
    # A checksum is weak evidence in a few cells, and so is a bare run of digits.
    is_distinctive = len(set(cells)) > 5 and not all(
        cell.isdigit() and len(cell) < 12 for cell in cells
    )
    header_noise = HeaderNoise.MEDIUM if is_distinctive else HeaderNoise.LOW
    return SyntheticColumn(cells, header_noise=header_noise, header_terms=header_terms)


def _build_national_column(
    rng: RandomSource, formats: tuple[tuple[str, str, str], ...], row_count: int
) -> SyntheticColumn:
    checksum, mask, headers = rng.choice(formats)
    cells = rng.build_column(
        lambda count: _sample_valid_numbers(rng, checksum, mask, count), row_count, 0.75
    )
    if rng.bernoulli(0.35):
        cells = _remove_separators(cells)
    column = _build_number_column(cells, tuple(headers.split("|")) if rng.bernoulli(0.7) else ())
    has_check_digit = checksum and not checksum.startswith("us.")
    if has_check_digit or "-" in cells[0]:
        return column
    return replace(column, header_noise=HeaderNoise.NONE)


@register_generator(
    "national_id",
    2.2,
    headers="""en:national id|id number|personal id|citizen id|national id number|
    government id|personal number|identity number|~ national id|person tax id
    es:documento de identidad|número de documento fr:numéro national de:ausweisnummer
    pt:documento de identidade ru:номер паспорта zh:身份证号|证件号 ja:個人番号""",
)
def generate_national_id(rng: RandomSource, row_count: int) -> SyntheticColumn:
    return _build_national_column(rng, _NATIONAL_IDS, row_count)


@register_generator(
    "tax_id",
    1.8,
    headers="""en:tax id|vat number|vat id|vat|company registration number|tax number|
    taxpayer number|taxpayer id|tin|business number|~ tax id|supplier vat
    es:identificación fiscal|nif empresa fr:numéro tva
    de:steuernummer|ust id pt:número fiscal it:partita iva nl:btw nummer ru:инн zh:纳税人识别号
    ja:法人番号""",
)
def generate_tax_id(rng: RandomSource, row_count: int) -> SyntheticColumn:
    if rng.bernoulli(0.08):
        formats = [
            entry for entry in _TAX_IDS if entry[1][:2].isalpha() and entry[0] not in ("", "ch.uid")
        ]
        numbers = [
            number
            for checksum, mask, _ in formats
            for number in _sample_valid_numbers(rng, checksum, mask, row_count // 4 + 1)
        ]
        return _build_number_column(_remove_separators(rng.choose_distinct(numbers, row_count)))
    return _build_national_column(rng, _TAX_IDS, row_count)


@register_generator(
    "iban",
    0.7,
    headers="""en:iban|account|bank account|account number|~ iban|beneficiary account|
    payee iban|account no es:iban|cuenta bancaria|número de cuenta fr:iban|compte bancaire
    de:iban|kontonummer|bankverbindung it:iban|conto nl:iban|rekeningnummer|tegenrekening
    pl:numer konta|iban zh:银行账号 ja:口座番号""",
)
def generate_iban(rng: RandomSource, row_count: int) -> SyntheticColumn:
    countries = rng.choose_distinct(list(_IBAN_MASKS), rng.choose(1, 1, 3, 20))
    if rng.country in _IBAN_MASKS and rng.bernoulli(0.7):
        countries = [rng.country]

    def sample_values(count: int) -> list[str]:
        drafts = [
            f"{country}00{account}"
            for country in countries
            for account in rng.fill_mask(_IBAN_MASKS[country], count // len(countries) + 1)
        ]
        return [
            draft[:2] + iban.calc_check_digits(draft) + draft[4:]
            for draft in rng.choose_distinct(drafts, count)
        ]

    cells = rng.build_column(sample_values, row_count, 0.7)
    if rng.bernoulli(0.06):
        cells = [cell[:4] + "*" * (len(cell) - 8) + cell[-4:] for cell in cells]
    return SyntheticColumn(_group_symbols(cells, rng.choose("", "", " ")))


@register_generator(
    "credit_card",
    0.9,
    headers="""en:card number|credit card|cc number|card|credit card number|pan|card no|cc num|
    ccn|payment card|~ card|account number es:número de tarjeta|tarjeta fr:numéro de carte|
    carte bancaire de:kreditkartennummer|kartennummer pt:número do cartão|cartão
    it:numero carta nl:kaartnummer pl:numer karty ru:номер карты zh:卡号|银行卡号|信用卡号
    ja:カード番号""",
)
def generate_credit_card(rng: RandomSource, row_count: int) -> SyntheticColumn:
    masks = rng.choose_distinct(_CARD_MASKS[: rng.choose(7, 10, 16)], rng.choose(1, 3, 16))

    def sample_values(count: int) -> list[str]:
        payloads = [
            payload for mask in masks for payload in rng.fill_mask(mask, count // len(masks) + 1)
        ]
        return _append_check_digit(rng.choose_distinct(payloads, count), luhn.calc_check_digit)

    cells = rng.build_column(sample_values, row_count, 0.7)
    if rng.bernoulli(0.15):
        template = rng.choice(_MASKED_CARDS)
        return _build_number_column([template.format(a=cell[:6], b=cell[-4:]) for cell in cells])
    return _build_number_column(_group_symbols(cells, rng.choose("", "", "", " ", "-")))


@register_generator(
    "isin",
    0.5,
    headers="""en:isin|isin code|security id|instrument|security|fund isin fr:code isin
    de:isin|wertpapier zh:isin代码 ja:isinコード""",
)
def generate_isin(rng: RandomSource, row_count: int) -> SyntheticColumn:
    masks = (
        "US######10#", "US#####?10#", "US#####???#", "DE000A#?**#", "FR001######", "GB00B**?**#",
        "XS#########", "LU#########", "IE00B***?##", "JP3######00", "CH00#######", "INE###?010#",
        "CNE10000**#",
    )  # fmt: skip
    masks_in_use = rng.choose_distinct(masks, rng.choose(1, 3, 13))

    def sample_values(count: int) -> list[str]:
        payloads = [
            payload
            for mask in masks_in_use
            for payload in rng.fill_mask(mask, count // len(masks_in_use) + 1)
        ]
        return _append_check_digit(rng.choose_distinct(payloads, count), isin.calc_check_digit)

    return _build_number_column(rng.build_column(sample_values, row_count, 0.65))


@register_generator(
    "gtin",
    0.8,
    headers="""en:ean|upc|barcode|gtin|ean13|upc code|bar code|~ barcode|product code|gtin14
    es:código de barras|ean fr:code barres|ean|gencod de:ean|gtin|strichcode
    pt:código de barras|gtin it:codice a barre|ean nl:ean|streepjescode ru:штрихкод zh:条形码|
    商品条码 ja:janコード|バーコード""",
)
def generate_gtin(rng: RandomSource, row_count: int) -> SyntheticColumn:
    mask = rng.choose(
        "!" + "#" * 11, "40" + "#" * 10, "8" + "#" * 11, "49" + "#" * 10, "0" + "#" * 10,
        "!" + "#" * 10, "!######", "00" + "#" * 11, "1" + "#" * 12,
    )  # fmt: skip
    companies = rng.fill_mask(mask[:-5], rng.choose(1, 10, row_count))

    def sample_values(count: int) -> list[str]:
        payloads = map(
            str.__add__, rng.choose_many(companies, count), rng.fill_mask("#####", count)
        )
        return _append_check_digit(list(payloads), ean.calc_check_digit)

    cells = rng.build_column(sample_values, row_count, 0.8)
    if len(mask) == 11 and rng.bernoulli(0.2):
        cells = [cell[1:] if cell[0] == "0" else cell for cell in cells]
    return _build_number_column(cells)


@register_generator(
    "isbn",
    0.6,
    headers="""en:isbn|isbn13|isbn 10|isbn 13|book id|isbn number|eisbn|book isbn zh:isbn|书号
    ja:isbn|isbnコード""",
)
def generate_isbn(rng: RandomSource, row_count: int) -> SyntheticColumn:
    groups = rng.choose(
        ("0", "1"), ("0", "1", "2", "3", "4", "7", "84", "88"), (rng.choice("23457"),)
    )
    payloads = [
        f"978{group}{digits}"[:12]
        for group, digits in zip(
            rng.choose_many(groups, row_count), rng.fill_mask("#" * 8, row_count)
        )
    ]
    cells = _append_check_digit(payloads, ean.calc_check_digit)
    short_fraction = rng.choose(0, 0, 0, 1, 1, 0.4)
    cells = [isbn.to_isbn10(cell) if rng.bernoulli(short_fraction) else cell for cell in cells]
    if rng.bernoulli(0.4):
        cells = [
            "-".join(filter(None, (cell[:-10], cell[-10], cell[-9:-6], cell[-6:-1], cell[-1])))
            for cell in cells
        ]
    return _build_number_column(cells)


@register_generator(
    "vin",
    0.6,
    headers="""en:vin|vin number|vehicle id|chassis number|vehicle vin|chassis no|serial number
    es:vin|número de bastidor|chasis fr:vin|numéro de châssis de:fin|fahrgestellnummer
    pt:chassi it:numero di telaio nl:chassisnummer ru:vin|vin номер zh:车架号|vin码 ja:車台番号""",
)
def generate_vin(rng: RandomSource, row_count: int) -> SyntheticColumn:
    has_check_digit = rng.bernoulli(0.75)
    makers = rng.choose_distinct(
        _MANUFACTURERS if has_check_digit else _MANUFACTURERS[20:], rng.choose(1, 5, 30)
    )
    mask = (
        rng.choose("??*#*0?**#####", "?*?#?0*?######")
        if has_check_digit
        else rng.choose("ZZZ#?Z??######", "**?*#*########")
    )

    def sample_values(count: int) -> list[str]:
        numbers = map(str.__add__, rng.choose_many(makers, count), rng.fill_mask(mask, count))
        vins = [number.translate(str.maketrans("IOQ", "JPR")) for number in numbers]
        return (
            [vin[:8] + compute_vin_check_digit(vin) + vin[9:] for vin in vins]
            if has_check_digit
            else vins
        )

    return _build_number_column(rng.build_column(sample_values, row_count, 0.8))


@register_generator(
    "imei",
    0.5,
    headers="""en:imei|device imei|imei number|device id|imei1|handset id|imei no zh:imei|
    设备号|串号 ja:imei|端末識別番号""",
)
def generate_imei(rng: RandomSource, row_count: int) -> SyntheticColumn:
    prefixes = rng.choose(["35"], ["35", "35", "86", "01", "99"], ["86"], rng.fill_mask("##", 20))

    def sample_values(count: int) -> list[str]:
        payloads = map(
            str.__add__, rng.choose_many(prefixes, count), rng.fill_mask("#" * 12, count)
        )
        return _append_check_digit(list(payloads), luhn.calc_check_digit)

    cells = rng.build_column(sample_values, row_count, 0.75)
    separator = rng.choose("", "", "", "", "-", " ")
    return _build_number_column(
        [separator.join((cell[:2], cell[2:8], cell[8:14], cell[14])) for cell in cells]
    )


@register_generator(
    "doi",
    0.5,
    headers="""en:doi|article doi|doi url|reference|paper|doi link|citation|identifier|source""",
)
def generate_doi(rng: RandomSource, row_count: int) -> SyntheticColumn:
    masks = (
        "10.1016/j.{a}.20##.0!.0##", "10.1038/s41###-0##-#####-#", "10.1371/journal.pone.0######",
        "10.1109/????.20##.#######", "10.5281/zenodo.!######", "10.1007/978-3-###-#####-#_!",
        "10.!###/{a}.!####", "10.1002/(SICI)1###-####(19####)", "10.1145/#######.#######",
        "10.!####/{a}.v!#i!.###",
    )  # fmt: skip
    chosen = rng.choose_distinct(masks, rng.choose(1, 4, 10))
    templates = [
        template
        for mask in chosen
        for template in rng.fill_mask(mask, row_count // len(chosen) + 1)
    ]
    words = rng.choose_many(vocabulary.get_slugs("en_US", "word"), row_count)
    prefix = rng.choose("", "", "", "", "https://doi.org/", "doi:", "http://dx.doi.org/")
    cells = [
        prefix + template.format(a=word)
        for template, word in zip(rng.choose_distinct(templates, row_count), words)
    ]
    return SyntheticColumn(cells)


@register_generator(
    "bic",
    0.5,
    headers="""en:bic|swift|swift code|bic code|swift bic|bank code|bank|~ bic es:código swift|
    bic fr:bic|code swift de:bic|swift code zh:swift代码 ja:swiftコード""",
)
def generate_bic(rng: RandomSource, row_count: int) -> SyntheticColumn:
    countries = rng.choose([rng.country], [*_IBAN_MASKS, "US", "JP", "CN"])
    branches = rng.choose(
        [""], ["XXX"], ["", "XXX", *rng.fill_mask("###", 2)], rng.fill_mask("***", 30)
    )

    def sample_values(count: int) -> list[str]:
        return format_rows(
            "{bank}{country}{location}{branch}",
            bank=lambda: rng.fill_mask("????", count),
            country=lambda: rng.choose_many(countries, count),
            location=lambda: rng.fill_mask(rng.choose("??", "*?", "**"), count),
            branch=lambda: rng.choose_many(branches, count),
        )

    return _build_number_column(rng.build_column(sample_values, row_count, 0.4))


@register_generator(
    "license_plate",
    0.8,
    headers="""en:license plate|plate|plate number|registration|vehicle reg|number plate|
    reg no|plate id|tag number|vrm es:matrícula|placa|patente fr:immatriculation|plaque
    de:kennzeichen|kfz kennzeichen pt:placa|matrícula it:targa nl:kenteken
    pl:numer rejestracyjny sv:registreringsnummer tr:plaka ru:госномер|гос номер zh:车牌号|车牌
    ja:車両番号|ナンバー ko:차량번호""",
)
def generate_license_plate(rng: RandomSource, row_count: int) -> SyntheticColumn:
    masks = rng.choose(
        *(("!???###",), ("???-####", "???####", "###-???", "?######"), ("??## ???",), ("??-###-??",
        ), ("#### ???",), ("??###??",), ("?-?? !###", "??-? !##", "???-?? !#"), ("##-???-#",
        "??-###-?", "#-???-##", "##-??-??"), ("???#?##", "???-####"), ("??? ###",), ("??##??####",),
        ("!# ??? ###",), ("?? #####",), ("А###ВС77", "М###ОР199", "К###ТХ50"), ("京?*####",
        "粤B*####", "沪?#####", "浙A##*##"), ("品川 !## あ ##-##", "横浜 !## さ ##-##"),
        ("!#가 ####", "!##나####")),
    )  # fmt: skip

    def sample_values(count: int) -> list[str]:
        return rng.choose_distinct(
            [plate for mask in masks for plate in rng.fill_mask(mask, count)], count
        )

    cells = rng.build_column(sample_values, row_count, 0.6)
    if rng.bernoulli(0.25):
        cells = _remove_separators(cells)
    is_distinctive = len(masks[0]) > 7 and not cells[0].isalnum()
    return SyntheticColumn(
        cells, header_noise=HeaderNoise.LOW if is_distinctive else HeaderNoise.NONE
    )


@register_generator(
    "diagnosis_code",
    0.9,
    headers="""en:icd10|diagnosis code|icd code|dx|diagnosis|icd 10 code|primary diagnosis|
    diag 1|icd9 code|dx code|cause of death code|principal dx es:cie10|código diagnóstico|
    diagnóstico fr:cim10|code diagnostic de:icd|icd code|hauptdiagnose pt:cid|cid10|
    causa básica it:codice diagnosi nl:diagnosecode|icd10 ru:код мкб|мкб 10 zh:诊断编码|
    疾病编码 ja:icd10コード|傷病名コード""",
)
def generate_diagnosis_code(rng: RandomSource, row_count: int) -> SyntheticColumn:
    masks, header_noise = rng.choose_weighted(
        {
            (("?##.#", "?##.#", "?##", "?##.##", "S##.###A"), HeaderNoise.MEDIUM): 5,
            (("?##.#",), HeaderNoise.MEDIUM): 2,
            (("?###", "?####", "?##"), HeaderNoise.NONE): 2,
            (("?##",), HeaderNoise.NONE): 1,
            (("!##.#", "!##.##", "!##", "V##.#", "E8##.#"), HeaderNoise.LOW): 1.5,
            (("!###", "!####", "0###", "V###"), HeaderNoise.NONE): 1,
            (("!?##", "??##.#", "!?##.#"), HeaderNoise.NONE): 0.4,
        }
    )
    codes = [code for mask in masks for code in rng.fill_mask(mask, rng.log_randint(5, 400))]
    return SyntheticColumn(rng.sample_column(codes, row_count), header_noise=header_noise)


def _has_checksum(label: str, cells: list[str]) -> bool:
    scheme: Scheme | None = select_scheme(
        BUILTIN_LABELS[label].schemes, [cell.lower() for cell in cells]
    )
    return scheme is not None and scheme.checksum is not None


@register_generator("identifier", 4, headers="id", can_be_constant=False)
def generate_failing_checksums(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """Cells in the format of a checksummed identifier, with random digits."""
    generator = rng.choose(
        *(generate_national_id, generate_tax_id) * 2, generate_iban, generate_credit_card,
        generate_credit_card, generate_isin, generate_gtin, generate_isbn, generate_vin,
        generate_imei,
    )  # fmt: skip
    original = generator(rng, min(row_count, 40))
    label, templates = original.labels[0], rng.choose_many(original.cells, row_count)
    if not _has_checksum(label, original.cells):
        return SyntheticColumn(
            rng.fill_mask("!" + "#" * rng.randint(11, 17), row_count), header_noise=HeaderNoise.LOW
        )
    tails = rng.randomize_digits([template[3:] for template in templates])
    cells = [template[:3] + tail for template, tail in zip(templates, tails)]
    # The header of the original stays only where the cells refute it.
    is_refuted = (
        BUILTIN_LABELS[label]
        .match_values(pa.array([cell.lower() for cell in cells[:40]], TEXT))
        .mean()
        < 0.5
    )
    if is_refuted and rng.bernoulli(0.35):
        return replace(original, cells=cells, labels=("identifier",))
    return SyntheticColumn(
        cells, header_noise=HeaderNoise.MEDIUM if is_refuted else HeaderNoise.LOW
    )
