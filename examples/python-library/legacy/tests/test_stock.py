import unittest

from shelf import Stock


class StockTest(unittest.TestCase):
    def test_the_oldest_lot_leaves_first(self):
        stock = Stock("bolts")
        stock.receive(10, 5)
        stock.receive(10, 7)
        self.assertEqual(stock.issue(12), 64)
