class OutOfStock(Exception):
    pass


class Stock(object):
    """Goods that leave in the order in which they came."""

    def __init__(self, name):
        self.name = name
        self._lots = []

    def receive(self, count, pence):
        if count <= 0 or pence < 0:
            raise ValueError, "a lot has a count and a price"
        self._lots.append([count, pence])

    def issue(self, count):
        """Gives what the goods had cost."""
        if not 0 < count <= self.count:
            raise OutOfStock, self.name
        cost = 0
        while count:
            lot = self._lots[0]
            taken = min(count, lot[0])
            cost, count, lot[0] = cost + taken * lot[1], count - taken, lot[0] - taken
            if not lot[0]:
                del self._lots[0]
        return cost

    @property
    def count(self):
        return sum(lot[0] for lot in self._lots)

    def __nonzero__(self):
        return self.count > 0
