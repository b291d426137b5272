"""A desk calculator. Whole numbers divide to a whole number."""

from Tkinter import *

KEYS = ["789/", "456*", "123-", "0.=+"]


class Calculator(Frame):
    def __init__(self, master):
        Frame.__init__(self, master)
        self.shown = StringVar()
        Entry(self, textvariable=self.shown, justify=RIGHT, state="readonly").grid(columnspan=4, sticky=EW)
        for row, keys in enumerate(KEYS):
            for column, key in enumerate(keys):
                Button(self, text=key, width=3, command=lambda key=key: self.press(key)).grid(row=row + 1, column=column)
        Button(self, text="C", command=self.clear).grid(row=5, columnspan=4, sticky=EW)
        master.bind("<Return>", lambda event: self.press("="))
        self.clear()

    def clear(self):
        self.total, self.operator, self.typed = 0, "=", ""
        self.shown.set("0")

    def press(self, key):
        if key in "+-*/=":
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
        if not self.typed:
            return
        if "." in self.typed:
            number = float("0" + self.typed)
        else:
            number = int(self.typed)
        if self.operator == "+":
            self.total += number
        elif self.operator == "-":
            self.total -= number
        elif self.operator == "*":
            self.total *= number
        elif self.operator == "/":
            self.total /= number
        else:
            self.total = number
        self.typed = ""
        self.shown.set("%.10g" % self.total)


root = Tk()
root.title("Calculator")
Calculator(root).pack()
root.mainloop()
