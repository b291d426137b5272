"""Splits a restaurant's bill. Amounts are in pence."""


def tip(pence, percent):
    return int(round(pence * percent / 100.0))


def shares(pence, guests):
    if guests < 1:
        raise ValueError, "nobody to pay %d" % pence
    each, rest = pence / guests, pence % guests
    return [each + 1 if guest < rest else each for guest in xrange(guests)]
