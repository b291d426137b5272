"""An address book, which is kept in a file as it changes."""

import json
import os
import tkFileDialog
import tkMessageBox
import tkSimpleDialog
from Tkinter import *

BOOK = "addresses.json"


def store():
    with open(BOOK, "w") as book:
        json.dump(people, book, sort_keys=True)
    show()


def show():
    names.delete(0, END)
    for person in people:
        names.insert(END, "%(name)s: %(phone)s" % person)


def say(text):
    status.config(text=text)
    root.after(3000, lambda: status.config(text=""))


def add():
    if not name.get().strip(" "):
        tkMessageBox.showwarning("Add", "Type a name first.")
        return
    people.append({"name": name.get().strip(" "), "phone": phone.get()})
    people.sort(lambda one, other: cmp(one["name"].lower(), other["name"].lower()))
    name.delete(0, END)
    phone.delete(0, END)
    store()
    say("Added")


def delete():
    if names.curselection():
        index = int(names.curselection()[0])
        if tkMessageBox.askyesno("Delete", "Delete %s?" % people[index]["name"]):
            del people[index]
            store()


def find():
    wanted = tkSimpleDialog.askstring("Find", "Part of a name:")
    if wanted:
        say("%d found" % len(filter(lambda person: wanted.lower() in person["name"].lower(), people)))


def export():
    path = tkFileDialog.asksaveasfilename(defaultextension=".txt")
    if path:
        with open(path, "w") as listing:
            for person in people:
                print >> listing, ("%(name)s\t%(phone)s" % person).encode("utf-8")


people = json.load(open(BOOK)) if os.path.exists(BOOK) else []
root = Tk()
root.title("Addresses")
bar = Menu(root)
menu = Menu(bar)
menu.add_command(label="Find", command=find)
menu.add_command(label="Export", command=export)
menu.add_command(label="Quit", command=root.quit)
bar.add_cascade(label="Book", menu=menu)
root.config(menu=bar)
Label(root, text="Name:").grid(row=0, column=0)
name = Entry(root)
name.grid(row=0, column=1)
Label(root, text="Phone:").grid(row=1, column=0)
phone = Entry(root)
phone.grid(row=1, column=1)
Button(root, text="Add", command=add).grid(row=2, column=0)
Button(root, text="Delete", command=delete).grid(row=2, column=1)
names = Listbox(root)
names.grid(row=3, columnspan=2, sticky=EW)
status = Label(root, fg="darkgreen")
status.grid(row=4, columnspan=2)
show()
root.mainloop()
