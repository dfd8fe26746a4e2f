"""Words that schema designers use in names, in English and the main European languages."""

from __future__ import annotations


def _split_words(words: str) -> frozenset[str]:
    return frozenset(words.split())


ID_WORDS = _split_words(
    "id ids key pk fk sk uid uuid guid oid identifier ident ref clave chiave cle"
)
CODE_WORDS = _split_words(
    "code cd cod codigo codice kod kode kurzel no nr nro num nbr number numero nummer numer"
)
"""These mark a key less often than `ID_WORDS` do: a postal code, a phone number."""

KEY_SUFFIXES = ("nummer", "number", "uuid", "code", "key", "num", "id", "no", "nr", "cd")
KEY_PREFIXES = ("codigo", "cod", "num", "id", "fk")
"""As parts of one word: `custkey`, `idcliente`."""

ROW_WORDS = _split_words("row rec record object index idx unnamed 0")
"""With or without a key word, these name a row of any table."""

TABLE_AFFIXES = _split_words(
    "tbl tb tab t table dim dimension d fact fct f lu lkp lookup ref stg raw src data dataset "
    "master mst header hdr info list dbo"
)
CONNECTIVES = _split_words("of the has x de del di du da do des van von")

PREPOSITIONS = _split_words("via by from to for")

IRREGULAR_PLURALS = {
    "people": "person",
    "children": "child",
    "men": "man",
    "women": "woman",
    "indices": "index",
    "criteria": "criterion",
    "shelves": "shelf",
}

QUANTITY_WORDS = _split_words(
    "count cnt qty quantity amount amt total sum avg mean min max per units price cost fee "
    "balance salary rate pct percent discount score points rating stars age size length width "
    "height weight duration seconds minutes hours days months years capacity stock limit "
    "anzahl menge preis betrag cantidad precio importe quantite prix montant quantita prezzo "
    "quantidade preco valor aantal prijs"
)
SEQUENCE_WORDS = _split_words(
    "line linenumber lineno seq sequence position pos rank step version revision round lap "
    "year quarter month week day hour period term season linea ligne riga zeile jahr ano annee"
)
DESCRIPTION_WORDS = _split_words(
    "name title description desc label nombre nom nome naam bezeichnung"
)
CALENDAR_WORDS = _split_words("date dates calendar day days time fecha calendario datum kalender")

RECURSIVE_ROLES = _split_words(
    "parent previous prev next predecessor successor reply replaces replaced supersedes "
    "superseded duplicate root upper father mother spouse sire dam padre pai pere "
    "ubergeordnete uebergeordnete vorganger ouder"
)
"""A column with one of these refers to its own table, unless it names another."""

STAFF_ROLES = _split_words(
    "manager mgr supervisor super superior boss reports head lead leader chief director chair "
    "mentor rep representative salesperson salesman agent clerk cashier technician advisor "
    "vorgesetzter vorgesetzte chef leiter betreuer bearbeiter jefe gerente responsable "
    "vendedor superieur responsabile capo chefe"
)
PERSON_ROLES = _split_words(
    "by owner author creator editor assignee assigned reporter reviewer approver sender "
    "recipient receiver buyer seller follower followee followed friend host guest captain "
    "organizer contact autor auteur autore besitzer ersteller propietario por par von door"
)
OTHER_ROLES = _split_words(
    "via from to origin source src destination dest dst target home away winner loser "
    "origen destino origine"
)
STAFF_TABLES = _split_words(
    "employee emp staff personnel worker salesperson agent instructor teacher professor doctor "
    "physician mitarbeiter angestellte personal empleado employe salarie dipendente impiegato "
    "funcionario medewerker werknemer pracownik"
)
PERSON_TABLES = STAFF_TABLES | _split_words(
    "user person member account profile player benutzer nutzer usuario persona utilisateur "
    "personne utente pessoa gebruiker"
)
