"""Labels about organizations and amounts."""

from functools import partial

from simon.columns.labels.constraints import (
    CODE_COMPANIONS,
    NAME_COMPANIONS,
    NOT_NUMERIC,
    NUMBERED_KEY_ROLES,
)
from simon.columns.labels.detectors import CARD_DETECTORS, IBAN_DETECTORS
from simon.columns.labels.schemes import Scheme
from simon.columns.labels.spec import SCHEMA_ORG, LabelSpec
from simon.columns.labels.validators import has_vin_check_digit, is_valid_iban

# fmt: off
_TAX_ID_SCHEMES = (
    Scheme(r"[a-z]{2}\w{4,15}", "vatin"), Scheme(r"\d{12,14}|\w{12}\d\d", "br.cnpj", 14),
    Scheme(r"\d{9}", "fr.siren"), Scheme(r"\d{14}", "fr.siret"), Scheme(r"\d{9,11}", "it.iva", 11),
    Scheme(r"\w\d{7}\w", "es.nif"), Scheme(r"\d{9}", "pt.nif"), Scheme(r"\d{9}", "de.vat"),
    Scheme(r"\d{9,10}", "be.vat"), Scheme(r"\d{9}b\d\d", "nl.btw"), Scheme(r"che\d{9}", "ch.uid"),
    Scheme(r"u\d{8}", "at.uid"), Scheme(r"\d{9}", "gb.vat"), Scheme(r"\d{10}", "pl.nip"),
    Scheme(r"\d{9}|\d{14}", "pl.regon"), Scheme(r"\d{8}", "cz.dic"), Scheme(r"\d{8}", "dk.cvr"),
    Scheme(r"\d{8}", "fi.ytunnus"), Scheme(r"\d{9}", "no.orgnr"), Scheme(r"\d{10}", "se.orgnr"),
    Scheme(r"\d{6,8}", "ro.cui"), Scheme(r"\d{9}", "gr.vat"), Scheme(r"\d{10}", "tr.vkn"),
    Scheme(r"\d{10}|\d{12}", "ru.inn"), Scheme(r"\d{13}", "ru.ogrn"), Scheme(r"\d{8}", "ua.edrpou"),
    Scheme(r"\d{9,11}", "co.nit"), Scheme(r"\d{7,8}[\dk]", "cl.rut"), Scheme(r"\d{11}", "ar.cuit"),
    Scheme(r"\d{11}", "pe.ruc"), Scheme(r"\d{13}", "ec.ruc"), Scheme(r"\d{12}", "uy.rut"),
    Scheme(r"\d{9}(r\w\d{4})?", "ca.bn"), Scheme(r"\d{11}", "au.abn"), Scheme(r"\d{9}", "au.acn"),
    Scheme(r"\d{8,9}", "nz.ird"), Scheme(r"\d\d[a-z]{5}\d{4}\w{4}", "in.gstin"),
    Scheme(r"\w\w\d{6}\w{10}", "cn.uscc"), Scheme(r"\d{13}", "jp.cn"), Scheme(r"\d{8}", "tw.ubn"),
    Scheme(r"\w{18}\d\d", "lei"),
    # The formats below have no check digit.
    Scheme(r"\d{8,9}"),  # EINs, Dutch KvK numbers, and Colombian NITs without their check digit
    Scheme(r"[13]\d{10}"),  # Texas taxpayer numbers
    Scheme(r"(0\d|1[0-6]|sc|ni|oc)\d{6}"),  # British company numbers
    Scheme(r"hr[ab]\d{3,6}[a-z]{0,2}"),  # German register numbers
    Scheme(r"[a-z&]{3,4}\d\d[01]\d[0-3]\d\w{3}"),  # Mexican RFC
)
# fmt: on
_CARD_SCHEMES = (
    Scheme(r"[3-6]\d{11,18}|2[2-7]\d{14}|(1800|2131|0604)\d{8,11}", "luhn"),
    Scheme(r"\d{0,8}[x*#•]{4,15}\d{2,5}|\d{4,8}[x*#•]{6,12}"),
)
_VIN_SCHEMES = (
    Scheme(r"[\da-hj-npr-z]{17}", has_vin_check_digit),
    # The check digit is optional outside North America and China.
    Scheme(r"[6-9a-hj-npr-z][\da-hj-npr-z]{12}\d{4}"),
)

_standard_number = partial(LabelSpec, parent="identifier", roles=NUMBERED_KEY_ROLES)

SPECS = (
    LabelSpec(
        "organization",
        "names of firms and other bodies",
        constraints=(NOT_NUMERIC,),
        compatible_labels=NAME_COMPANIONS,
    ),
    LabelSpec("money", "amounts with a currency", "float"),
    LabelSpec("percentage", "numbers with a percent sign", "float"),
    LabelSpec(
        "currency_code",
        "currency codes",
        pattern="[a-z]{3}",
        compatible_labels=CODE_COMPANIONS,
        roles=("code",),
    ),
    LabelSpec(
        "measurement", "numbers with a physical unit", "float", pattern=r"\D{0,4}\d.*[^\d\s.,].*"
    ),
    _standard_number(
        "tax_id",
        "tax or register numbers of organizations",
        uri=SCHEMA_ORG + "taxID",
        pattern=r"[\w\s./&–-]{6,26}",
        schemes=_TAX_ID_SCHEMES,
    ),
    _standard_number(
        "iban",
        "international bank account numbers",
        pattern=r"[a-z]{2}\s?\d\d[\w\s.*-]{11,40}",
        schemes=(Scheme(r"\w+", is_valid_iban), Scheme(r"[a-z]{2}\d\d\w*[x*]{6,}\w*")),
        detectors=IBAN_DETECTORS,
        personal_data="direct",
    ),
    _standard_number(
        "credit_card",
        "payment card numbers",
        pattern=r"[\dx*#•\s.-]{8,25}",
        schemes=_CARD_SCHEMES,
        detectors=CARD_DETECTORS,
        personal_data="direct",
    ),
    _standard_number(
        "isin",
        "international securities numbers",
        pattern=r"[a-z]{2}[\w\s-]{9,12}\d",
        schemes=(Scheme(r"\w{12}", "isin"),),
    ),
    _standard_number(
        "gtin",
        "GTIN, EAN or UPC bar codes",
        uri=SCHEMA_ORG + "gtin",
        pattern=r"[\d\s.-]{8,20}",
        schemes=(Scheme(r"\d{8}|\d{10,14}", "ean", 14),),
    ),
    _standard_number(
        "isbn",
        "ISBNs",
        uri=SCHEMA_ORG + "isbn",
        pattern=r"[\dx\s.‐–-]{7,19}",
        schemes=(Scheme(r"97[89]\d{10}|\d{6,9}[\dx]", "isbn", 10),),
    ),
    _standard_number(
        "vin",
        "vehicle identification numbers",
        uri=SCHEMA_ORG + "vehicleIdentificationNumber",
        pattern=r"[\w\s-]{17,21}",
        schemes=_VIN_SCHEMES,
        personal_data="direct",
    ),
    _standard_number(
        "imei",
        "IMEIs of mobile devices",
        pattern=r"[\d\s./-]{14,20}",
        schemes=(Scheme(r"\d{15}|1\d{13}", "luhn"),),
        personal_data="direct",
    ),
    _standard_number(
        "doi",
        "DOIs",
        pattern=r"((https?://)?(dx\.|www\.)?doi\.org/|doi:?\s?)?10\.\d{4,9}(\.\d+)*/\S+",
    ),
    LabelSpec(
        "bic",
        "BICs of banks",
        pattern=r"[a-z]{4}[\w\s]{4,10}",
        schemes=(Scheme(r"\w+", "bic"),),
        compatible_labels=CODE_COMPANIONS,
        roles=("code",),
    ),
    LabelSpec(
        "license_plate",
        "vehicle license plates",
        pattern=r"[\pL\s·•.-]{0,9}\d[\pL\d\s·•.-]{0,11}",
        compatible_labels=CODE_COMPANIONS,
        roles=NUMBERED_KEY_ROLES,
        personal_data="direct",
    ),
    LabelSpec(
        "diagnosis_code",
        "ICD diagnosis codes",
        # ICD-10, ICD-9 and ICD-11, each optionally followed by a range end or a description.
        pattern=r"([a-z]\d[\da-z](\.?[\da-z]{1,4})?|\d{1,5}(\.\d{1,2})?|\w[a-z]\d\w(\.\w{1,2})?)([\s:.*+†-].*)?",
        compatible_labels=CODE_COMPANIONS,
        roles=("code", "digits"),
        personal_data="sensitive",
    ),
)
