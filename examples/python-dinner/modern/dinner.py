"""Splits a restaurant's bill. Amounts are in pence."""


def tip(pence, percent):
    return round(pence * percent / 100)


def shares(pence, guests):
    if guests < 1:
        raise ValueError("A bill needs at least one guest.")
    each, rest = divmod(pence, guests)
    return [each + 1 if guest < rest else each for guest in range(guests)]
