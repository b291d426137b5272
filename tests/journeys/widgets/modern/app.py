"""The port of legacy/app.py, with ttk's widgets."""

import datetime
import sys
import threading
import time
import tkinter as tk
from tkinter import colorchooser, filedialog, messagebox, simpledialog, ttk

root = tk.Tk()
root.title("Café")
said = tk.StringVar()
say = said.set
tabs = ttk.Notebook(root)
tabs.grid()
ttk.Style().configure("Said.TLabel", foreground="#f00")
ttk.Label(root, textvariable=said, style="Said.TLabel").grid()
inputs, actions = ttk.Frame(tabs), ttk.Frame(tabs)
tabs.add(inputs, text="Inputs")
tabs.add(actions, text="Actions")

ttk.Label(inputs, text="Digits:").pack()
digits = ttk.Entry(inputs, validate="key", validatecommand=(root.register(lambda text: text.isdigit()), "%S"))
digits.pack()
digits.bind("<Return>", lambda event: say("got " + digits.get()))
ttk.Label(inputs, text="Notes").pack()
notes = tk.Text(inputs, height=2)
notes.pack()
notes.bind("<KeyRelease>", lambda event: say(f"{len(notes.get('1.0', 'end-1c'))} characters"))
count = tk.StringVar(value="1")
ttk.Spinbox(inputs, from_=1, to=5, textvariable=count).pack()
urgent, size, unit = tk.IntVar(), tk.StringVar(value="S"), tk.StringVar()
ttk.Checkbutton(inputs, text="Urgent", variable=urgent, command=lambda: say(f"urgent {urgent.get()}")).pack()
for each in "SL":
    ttk.Radiobutton(inputs, text=each, value=each, variable=size).pack()
ttk.OptionMenu(inputs, unit, "kg", "kg", "lb").pack()
ttk.Scale(inputs, from_=0, to=10).pack()
box = ttk.Combobox(inputs, values=["a b", "c"], state="readonly")
box.pack()
box.bind("<<ComboboxSelected>>", lambda event: say(box.get()))
tree = ttk.Treeview(inputs, columns=["n"], height=3)
tree.pack()
tree.insert(tree.insert("", "end", text="top", values=[1]), "end", text="inner", values=[2])
tree.bind("<<TreeviewSelect>>", lambda event: say(tree.item(tree.focus(), "text")))
canvas = tk.Canvas(inputs, width=60, height=60)
canvas.pack()
canvas.tag_bind(canvas.create_oval(0, 0, 20, 20, fill="blue"), "<1>", lambda event: canvas.move("current", 7 // 2, 0))
ttk.Button(inputs, text="Off", state="disabled").pack()


def modal():
    top = tk.Toplevel(root)
    ttk.Button(top, text="Done", command=top.destroy).pack()
    top.grab_set()
    top.wait_window()
    say("after the dialog")


def tell_the_time():
    say(datetime.datetime.now().strftime("%M:%S.%f"))


def work():
    time.sleep(30)
    root.after(0, say, "worked")


def close():
    if messagebox.askokcancel("Quit", "Sure?"):
        sys.exit(4)


for label, command in [
    ("Modal", modal),
    ("Sleep", lambda: (time.sleep(100), tell_the_time())),
    ("Later", lambda: root.after(1500, tell_the_time)),
    ("Thread", lambda: threading.Thread(target=work).start()),
    ("Hide", lambda: (root.withdraw(), root.after(1000, root.deiconify))),
    ("Number", lambda: say(repr(simpledialog.askinteger("Number", "How many?")))),
    ("Colour", lambda: say(colorchooser.askcolor()[1])),
    ("Open", lambda: say(filedialog.askopenfile(filetypes=[("Tables", ".csv")]).readline())),
    ("Fail", lambda: open("missing").close()),
]:
    ttk.Button(actions, text=label, command=command).pack()
popup = tk.Menu(root, tearoff=False)
popup.add_command(label="Print", command=lambda: print("printed"))
root.bind("<Button-3>", lambda event: popup.tk_popup(event.x_root, event.y_root))
root.bind_all("<Control-s>", lambda event: say("saved"))
root.protocol("WM_DELETE_WINDOW", close)
root.mainloop()
