"""Labels about people."""

from simon.columns.labels.constraints import (
    CODE_COMPANIONS,
    NAME_COMPANIONS,
    NOT_NUMERIC,
    NUMBERED_KEY_ROLES,
    WORDS_PATTERN,
)
from simon.columns.labels.detectors import EMAIL_DETECTORS, NATIONAL_ID_DETECTORS, PHONE_DETECTORS
from simon.columns.labels.schemes import Scheme
from simon.columns.labels.spec import SCHEMA_ORG, LabelSpec
from simon.columns.labels.validators import is_valid_hetu, is_valid_personnummer

# fmt: off
_NATIONAL_ID_SCHEMES = (
    Scheme(r"\d{9,11}", "br.cpf", 11), Scheme(r"\d{9,11}", "pl.pesel", 11),
    Scheme(r"\d{8}[a-z]|[klmxyz]\d{7}[a-z]", "es.nif"), Scheme(r"\d{5}\w\w\d{8}", "fr.nir"),
    Scheme(r"[a-z]{6}\w{9}[a-z]", "it.codicefiscale"), Scheme(r"\d{11}", "de.idnr"),
    Scheme(r"\d{8,9}", "nl.bsn"), Scheme(r"\d{11}", "be.nn"), Scheme(r"756\d{10}", "ch.ssn"),
    Scheme(r"\d{10}", "at.vnr"), Scheme(r"\d{10}|\d{12}", is_valid_personnummer),
    Scheme(r"\d{11}", "no.fodselsnummer"), Scheme(r"\d{6}[a-y+]?\d{3}\w", is_valid_hetu),
    Scheme(r"\d{10}", "cz.rc"), Scheme(r"\d{13}", "ro.cnp"), Scheme(r"\d{10}", "bg.egn"),
    Scheme(r"\d{11}", "hr.oib"), Scheme(r"\d{13}", "si.emso"), Scheme(r"\d{11}", "ee.ik"),
    Scheme(r"\d{11}", "gr.amka"), Scheme(r"\d{11}", "tr.tckimlik"), Scheme(r"\d{12}", "ru.inn"),
    Scheme(r"\d{10}", "ua.rntrc"), Scheme(r"[1-3]\d{8}", "pt.nif"), Scheme(r"\d{10}", "gb.nhs"),
    Scheme(r"\d{7}[a-z]{1,2}", "ie.pps"), Scheme(r"\d{9}", "ca.sin"), Scheme(r"\d{9}", "au.tfn"),
    Scheme(r"\d{9}", "il.idnr"), Scheme(r"\d{13}", "za.idnr"),
    Scheme(r"\d{17}[\dx]", "iso7064.mod_11_2"),
    Scheme(r"\d{12}", "jp.in"), Scheme(r"\d{13}", "kr.rrn"), Scheme(r"\d{12}", "in.aadhaar"),
    Scheme(r"\d{13}", "th.pin"), Scheme(r"[a-z]{4}\d{6}[hm]\w{7}", "mx.curp"),
    Scheme(r"\d{7,8}[\dk]", "cl.rut"), Scheme(r"2\d{10}", "ar.cuit"), Scheme(r"\d{10}", "ec.ci"),
    # The formats below have no check digit.
    Scheme(r"\d{9}"),  # US social security and passport numbers
    Scheme(r"\d{7,8}|1[01]\d{8}"),  # Argentine, Colombian and Peruvian identity cards
    Scheme(r"[0-3]\d[01]\d{7}"),  # Danish CPR numbers
    Scheme(r"\d{6}[0-7]\d[01]\d{7}"),  # Indonesian NIK
    Scheme(r"[a-z]{2}\d{6}[a-d]|[a-z]{5}\d{4}[a-z]"),  # British insurance and Indian tax numbers
    Scheme(r"[a-z]{4}\d{6}\w{3}"),  # Mexican RFC
    # Passports
    Scheme(r"[a-z]{0,3}\d{6,8}|[a-z]{1,2}\d{7,9}[a-z]?|\d\d[a-z]{2}\d{5}|[c-z]\w{7}\d"),
    Scheme(r"\d{0,6}[x*#]{3,12}\d{0,6}[\dx*]{1,2}"),  # Masked numbers
)
# fmt: on

SPECS = (
    LabelSpec(
        "person_name",
        "names of people",
        constraints=(NOT_NUMERIC,),
        compatible_labels=NAME_COMPANIONS,
        personal_data="direct",
    ),
    LabelSpec("first_name", "given names", "person_name", uri=SCHEMA_ORG + "givenName"),
    LabelSpec("last_name", "family names", "person_name", uri=SCHEMA_ORG + "familyName"),
    LabelSpec(
        "email",
        "e-mail addresses",
        uri=SCHEMA_ORG + "email",
        pattern=r".*\S@\S+\.\S.*",
        roles=("key",),
        detectors=EMAIL_DETECTORS,
        personal_data="direct",
    ),
    LabelSpec(
        "phone",
        "phone numbers",
        uri=SCHEMA_ORG + "telephone",
        pattern=r"\D*(\d\D*){5,}",
        roles=("key", "digits"),
        detectors=PHONE_DETECTORS,
        personal_data="direct",
    ),
    LabelSpec(
        "language",
        "languages, by name or code",
        pattern=WORDS_PATTERN,
        constraints=(NOT_NUMERIC,),
        compatible_labels=NAME_COMPANIONS,
        roles=("code",),
    ),
    LabelSpec(
        "gender",
        "sexes or genders",
        uri=SCHEMA_ORG + "gender",
        compatible_labels=CODE_COMPANIONS,
        roles=("code",),
        personal_data="indirect",
    ),
    LabelSpec(
        "ethnicity",
        "races or ethnic groups",
        compatible_labels=CODE_COMPANIONS,
        personal_data="sensitive",
    ),
    LabelSpec(
        "nationality",
        "nationalities",
        uri=SCHEMA_ORG + "nationality",
        pattern=WORDS_PATTERN,
        constraints=(NOT_NUMERIC,),
        compatible_labels=NAME_COMPANIONS,
        personal_data="indirect",
    ),
    LabelSpec(
        "age",
        "ages of people",
        parser="number",
        value_range=(0, 130),
        compatible_labels=("int", "float", "categorical"),
        personal_data="indirect",
    ),
    LabelSpec(
        "birth_date",
        "dates of birth",
        "datetime",
        uri=SCHEMA_ORG + "birthDate",
        roles=("time", "birth"),
        personal_data="indirect",
    ),
    LabelSpec(
        "job_title",
        "occupations or positions",
        uri=SCHEMA_ORG + "jobTitle",
        pattern=WORDS_PATTERN,
        constraints=(NOT_NUMERIC,),
        compatible_labels=NAME_COMPANIONS,
        personal_data="indirect",
    ),
    LabelSpec(
        "username",
        "account names",
        constraints=(NOT_NUMERIC,),
        compatible_labels=NAME_COMPANIONS,
        roles=("key",),
        personal_data="direct",
    ),
    LabelSpec(
        "national_id",
        "government numbers of people",
        "identifier",
        pattern=r"[\w\s./*#+–-]{6,24}",
        schemes=_NATIONAL_ID_SCHEMES,
        detectors=NATIONAL_ID_DETECTORS,
        roles=NUMBERED_KEY_ROLES,
        personal_data="direct",
    ),
)
