"""An address book, which is kept in a file as it changes."""

import json
import tkinter as tk
from pathlib import Path
from tkinter import filedialog, messagebox, simpledialog, ttk

BOOK = Path("addresses.json")


class AddressBook(tk.Tk):
    def __init__(self):
        super().__init__()
        self.title("Addresses")
        self.people = json.loads(BOOK.read_text()) if BOOK.exists() else []
        self["menu"] = bar = tk.Menu(self)
        menu = tk.Menu(bar, tearoff=False)
        for label, command in {"Find": self.find, "Export": self.export, "Quit": self.destroy}.items():
            menu.add_command(label=label, command=command)
        bar.add_cascade(label="Book", menu=menu)
        self.name, self.phone = self.field(0, "Name:"), self.field(1, "Phone:")
        ttk.Button(self, text="Add", command=self.add).grid(row=2, column=0)
        ttk.Button(self, text="Delete", command=self.delete).grid(row=2, column=1)
        self.names = tk.Listbox(self)
        self.names.grid(row=3, columnspan=2, sticky="ew")
        self.status = ttk.Label(self, foreground="darkgreen")
        self.status.grid(row=4, columnspan=2)
        self.show()

    def field(self, row, label):
        ttk.Label(self, text=label).grid(row=row, column=0)
        entry = ttk.Entry(self)
        entry.grid(row=row, column=1)
        return entry

    def store(self):
        BOOK.write_text(json.dumps(self.people, sort_keys=True))
        self.show()

    def show(self):
        self.names.delete(0, "end")
        for person in self.people:
            self.names.insert("end", f"{person['name']}: {person['phone']}")

    def say(self, text):
        self.status["text"] = text
        self.after(3000, lambda: self.status.configure(text=""))

    def add(self):
        if not (name := self.name.get().strip(" ")):
            messagebox.showwarning("Add", "Type a name first.")
            return
        self.people.append({"name": name, "phone": self.phone.get()})
        self.people.sort(key=lambda person: person["name"].lower())
        self.name.delete(0, "end")
        self.phone.delete(0, "end")
        self.store()
        self.say("Added")

    def delete(self):
        for index in self.names.curselection():
            if messagebox.askyesno("Delete", f"Delete {self.people[index]['name']}?"):
                del self.people[index]
                self.store()

    def find(self):
        if wanted := simpledialog.askstring("Find", "Part of a name:"):
            found = [person for person in self.people if wanted.lower() in person["name"].lower()]
            self.say(f"{len(found)} found")

    def export(self):
        if path := filedialog.asksaveasfilename(defaultextension=".txt"):
            lines = (f"{person['name']}\t{person['phone']}\n" for person in self.people)
            Path(path).write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    AddressBook().mainloop()
