"""A desk calculator. Whole numbers divide to a whole number."""

import operator
import tkinter as tk
from functools import partial
from tkinter import ttk

KEYS = ["789/", "456*", "123-", "0.=+"]


def divide(left, right):
    return left // right if isinstance(left, int) and isinstance(right, int) else left / right


OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": divide, "=": lambda _, right: right}


class Calculator(ttk.Frame):
    def __init__(self, master):
        super().__init__(master, padding=4)
        self.shown = tk.StringVar()
        ttk.Entry(self, textvariable=self.shown, justify="right", state="readonly").pack(fill="x")
        for keys in KEYS:
            row = ttk.Frame(self)
            row.pack()
            for key in keys:
                ttk.Button(row, text=key, width=4, command=partial(self.press, key)).pack(side="left")
        ttk.Button(self, text="C", command=self.clear).pack(fill="x")
        master.bind("<Return>", lambda _: self.press("="))
        self.clear()

    def clear(self):
        self.total, self.operator, self.typed = 0, "=", ""
        self.shown.set("0")

    def press(self, key):
        if key in OPERATORS:
            try:
                self.work_out()
            except ZeroDivisionError:
                self.clear()
                self.shown.set("Error")
                return
            self.operator = key
        elif len(self.typed) < 9 and not (key == "." and "." in self.typed):
            self.typed += key
            self.shown.set(self.typed)

    def work_out(self):
        if self.typed:
            number = float("0" + self.typed) if "." in self.typed else int(self.typed)
            self.total, self.typed = OPERATORS[self.operator](self.total, number), ""
            self.shown.set(f"{self.total:.10g}")


if __name__ == "__main__":
    root = tk.Tk()
    root.title("Calculator")
    Calculator(root).pack()
    root.mainloop()
