"""Searches the tree of states that sequences of steps lead to. Only `arguments` knows what a step is made of."""
