"""Postage in cents, by weight in grams."""

EXPRESS_CENTS = 450


def _band(grams: int) -> int:
    if grams <= 500:
        return 390
    if grams <= 2000:
        return 590
    return 890


def postage(grams: int, express: bool) -> int:
    if grams <= 0:
        raise ValueError("a parcel has a weight")
    return _band(grams) + (EXPRESS_CENTS if express else 0)


def label(name: str, postcode: str) -> str:
    return f"{name.strip()}\n{postcode.upper()}"
