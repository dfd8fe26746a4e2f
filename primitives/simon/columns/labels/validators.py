"""Checksums that python-stdnum lacks or applies too strictly, for compact, upper-case cells."""

_VIN_VALUES = dict(
    zip("0123456789ABCDEFGHJKLMNPRSTUVWXYZ", map(int, "012345678912345678123457923456789"))
)
_VIN_WEIGHTS = (8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2)


def compute_vin_check_digit(vin: str) -> str:
    """The ninth character of `vin`, by the North American rule."""
    total = sum(_VIN_VALUES[symbol] * weight for symbol, weight in zip(vin, _VIN_WEIGHTS))
    return "0123456789X"[total % 11]


def has_vin_check_digit(vin: str) -> bool:
    return vin[8] == compute_vin_check_digit(vin)


def is_valid_iban(iban: str) -> bool:
    """Whether the length and check digits are right. National bank directories are not checked."""
    from stdnum.iban import is_valid

    return is_valid(iban, check_country=False)


def is_valid_hetu(code: str) -> bool:
    """Whether `code` is a Finnish personal identity code, whose century sign may be a hyphen."""
    from stdnum.fi.hetu import is_valid

    return is_valid(code if len(code) == 11 else f"{code[:6]}-{code[6:]}")


def is_valid_personnummer(number: str) -> bool:
    """Whether `number` is a Swedish personal identity number, with or without its century."""
    from stdnum.se.personnummer import is_valid

    return is_valid(f"{number[:-4]}-{number[-4:]}")
