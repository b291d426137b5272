# -*- coding: utf-8 -*-
"""One of each kind of widget, dialog and wait, with classic widgets wherever Tk has them."""
import datetime, sys, threading, time
import tkColorChooser, tkFileDialog, tkMessageBox, tkSimpleDialog, ttk
from Tkinter import *

root = Tk()
root.title(u"Café")
root.iconbitmap("app.ico")
root.state("zoomed")
said = StringVar()
say = lambda text: said.set(text)
Label(root, textvariable=said, fg="red").pack(side=BOTTOM)
tabs = ttk.Notebook(root)
tabs.pack()
inputs, actions = Frame(tabs), Frame(tabs)
tabs.add(inputs, text="Inputs")
tabs.add(actions, text="Actions")

Label(inputs, text="Digits:").pack()
digits = Entry(inputs, validate="key", validatecommand=(root.register(lambda text: text.isdigit()), "%S"))
digits.pack()
digits.bind("<Return>", lambda event: say("got " + digits.get()))
Label(inputs, text="Notes").pack()
notes = Text(inputs, height=2)
notes.pack()
notes.bind("<KeyRelease>", lambda event: say("%d characters" % len(notes.get("1.0", "end-1c"))))
count = StringVar(value="1")
Spinbox(inputs, from_=1, to=5, textvariable=count).pack()
urgent, size, unit = IntVar(), StringVar(value="S"), StringVar(value="kg")
Checkbutton(inputs, text="Urgent", variable=urgent, command=lambda: say("urgent %d" % urgent.get())).pack()
for each in "SL":
    Radiobutton(inputs, text=each, value=each, variable=size).pack()
OptionMenu(inputs, unit, "kg", "lb").pack()
Scale(inputs, from_=0, to=10, orient=HORIZONTAL).pack()
box = ttk.Combobox(inputs, values=["a b", "c"], state="readonly")
box.pack()
box.bind("<<ComboboxSelected>>", lambda event: say(box.get()))
tree = ttk.Treeview(inputs, columns=["n"], height=3)
tree.pack()
tree.insert(tree.insert("", END, text="top", values=[1]), END, text="inner", values=[2])
tree.bind("<<TreeviewSelect>>", lambda event: say(tree.item(tree.focus(), "text")))
canvas = Canvas(inputs, width=60, height=60)
canvas.pack()
canvas.tag_bind(canvas.create_oval(0, 0, 20, 20, fill="blue"), "<1>", lambda event: canvas.move(CURRENT, 7 / 2, 0))
Button(inputs, text="Off", state=DISABLED, bg="SystemButtonFace").pack()
Button(inputs, text="Never shown")


def modal():
    top = Toplevel(root)
    top.transient(root)
    Button(top, text="Done", command=top.destroy).pack()
    top.wait_visibility()
    top.grab_set()
    root.wait_window(top)
    say("after the dialog")


def tell_the_time():
    say(datetime.datetime.now().strftime("%M:%S.%f"))


def work():
    time.sleep(30)
    root.after(0, say, "worked")


def hide():
    root.withdraw()
    root.geometry("400x600+5+5")
    root.iconify()
    root.after(1000, root.deiconify)


def close():
    if tkMessageBox.askokcancel("Quit", "Sure?"):
        sys.exit(4)


for label, command in [
    ("Modal", modal),
    ("Sleep", lambda: (time.sleep(100), tell_the_time())),
    ("Later", lambda: (root.after(1500, tell_the_time), root.after_cancel(root.after(1600, say, "cancelled")))),
    ("Thread", lambda: threading.Thread(target=work).start()),
    ("Hide", hide),
    ("Number", lambda: say(repr(tkSimpleDialog.askinteger("Number", "How many?")))),
    ("Colour", lambda: say(tkColorChooser.askcolor()[1])),
    ("Open", lambda: say(tkFileDialog.askopenfile(filetypes=[("Tables", "*.csv")]).readline())),
    ("Fail", lambda: open("missing")),
]:
    Button(actions, text=label, command=command).pack()
popup = Menu(root, tearoff=0)
popup.add_command(label="Print", command=lambda: sys.stdout.write("printed\n"))
root.bind("<Button-3>", lambda event: popup.tk_popup(event.x_root, event.y_root))
root.bind_all("<Control-s>", lambda event: say("saved"))
root.protocol("WM_DELETE_WINDOW", close)
mainloop()
