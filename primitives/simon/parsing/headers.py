"""The words of a column's name that are evidence for or against a conversion."""

from __future__ import annotations

import re

from simon.parsing.text import casefold_and_strip_accents

# Each pattern is searched in the name's words, in lower case and without accents.
_PATTERNS = {
    "date": r"\b(dates?|dt|dob|fecha|fec|data (d[aeio]s?|\w+(cao|mento|ione))|^data$|tarih\w*"
    r"|дата|birthday|deadline|\w*(datum|dato|pvm)|\w{2,}(?<!up)(?<!vali)(?<!candi)(?<!man)date)\b"
    r"|日期|日付|日$|날짜|일자",
    "timestamp": r"\b(time|ts|\w*timestamp|datetime|epoch|unix\w*|[acm]time|day|month|period"
    r"|yyyy\w*|ym|ymd|mes|monat|mois|periodo|periode|zeit\w*|hora|created|updated|modified|deleted"
    r"|published|posted|expires|since|seen|login|start|end|when)\b|\w (at|on)$|时间|時刻|日時|年月",
    "birth": r"birth|\b(dob|born|bday)\b|nacimiento|nascimento|naissance|nascita|geburt|geboorte"
    r"|urodzen|fodsel|рождени|出生|生年月日",
    "future": r"expir|matur|\b(due|until|end|forecast|projected|projection|renewal|valid)\b"
    r"|vencim|ablauf|fallig|scadenz|echeance",
    "count": r"\b(count|total|population|pop|salary|income|revenue|sales|visitors|inhabitants"
    r"|einwohner\w*|anzahl|umsatz|gehalt|habitant\w*|poblacion|populacao|popolazione|abitanti"
    r"|inwoners|aantal|salario|cantidad|quantidade)\b",
    "quantity": r"\b(amount|amt|price|cost|fee|balance|value|sum|rate|ratio|percent\w*|pct|score"
    r"|weight|height|length|width|size|bytes|duration|elapsed|spent|latency|avg|mean|qty|quantity"
    r"|change|diff|delta|gain|profit|margin|growth|temp\w*|lat\w*|lon\w*|lng|\w*preis|betrag"
    r"|precio|importe|monto|valor|prix|montant|prezzo|prijs|bedrag)\b",
    "physical": r"\b(temp|temperatur\w*|kelvin|cct|conc|concentration|molarity|elev|elevation"
    r"|altitude|height|length|width|depth|distance|radius|diameter|resolution|tenor)\b",
    "size": r"\b(\w*size|bytes|memory|disk|storage)\b",
    "coordinate": r"\b(lat|lon|lng|latitud|latitud[ei]\w*|longitud[ei]\w*|(breiten|langen)grad)$",
    "duration": r"\b(duration|elapsed|pace|lap|split|length|runtime|minutes|mins?|verses?|ratio"
    r"|score|\w*dauer|duree|duracion|duracao|durata|duur)$",
    "clock": r"\b(uhrzeit|orario|ora|heure|horario|tijdstip|klockslag|klokkeslett|kellonaika"
    r"|(start|end|arrival|departure|opening|closing) time)$",
    "version": r"\b(\w*version|ver|release|firmware|icd\w*|dx|diag\w*|section|chapter|clause)\b",
    "code": r"\b(\w*codes?|cd|ids?|sku|ref|zip|nr|part (no|number))( \d+)?$|^(cod|codigo|codice)\b",
    "account": r"\b(account|acct|card|konto|cuenta|compte|conta|routing)( ?(number|num|no|nr))?$"
    r"|kontonummer|rekeningnummer",
    "flag": r"^(is|has|was|can|did)\b|\b(flag|flg|ind|indicator|yn|active|enabled|[a-z]{3,}ed)$",
    "category": r"\b(country|nation\w*|pais|pays|paese|land|iso\d?|state|province|prov|region"
    r"|continent|territory|market|language|lang|locale|sex\w*|gender|genero|direction|dir"
    r"|hemisphere|n ?s|richtung|orientation|grade|element|symbol|shift|blood|code)\b",
}
_KINDS = {kind: re.compile(pattern) for kind, pattern in _PATTERNS.items()}
_WORD_BOUNDARY = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def classify_header(name: str) -> frozenset[str]:
    """The keys of `_PATTERNS` that apply. `update_count` and `time_spent` are not dates."""
    words = casefold_and_strip_accents(_WORD_BOUNDARY.sub(" ", name[:200])).strip()
    kinds = {kind for kind, pattern in _KINDS.items() if pattern.search(words)}
    if "count" in kinds:
        kinds.add("quantity")
    if "code" in kinds or words.endswith(" date"):
        kinds -= {"quantity", "count"}
    if kinds & {"quantity", "code"}:
        kinds -= {"date", "timestamp", "version"}
    if "version" in kinds:
        kinds.add("code")
    return frozenset(kinds)
