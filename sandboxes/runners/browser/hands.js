// Reads the document and acts on it as a person would. It runs in a world of its own, which no script of the page sees.
// An element goes by its position in the document at the latest `look`.
(function (mark) {
  "use strict";
  const CLICKS = 1, CHANGES = 2, LONGEST_LABEL = 120, MOST_CLICKABLE = 2000;
  const CONTROLS = "input, select, textarea, button";
  const OFFERED_ANYWAY = `a[href], area, label, option, script, style, ${CONTROLS}`;
  const inert = document.implementation.createHTMLDocument("");
  const words = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  // A form's controls hide its properties of the same names.
  const attribute = (element, name) => Element.prototype.getAttribute.call(element, name);
  const isShown = (element) => Element.prototype.checkVisibility.call(element, { visibilityProperty: true });
  let elements = [];

  // The copy's attributes say what its fields hold now.
  function copied() {
    const root = inert.importNode(document.documentElement, true);
    const copies = [root, ...root.querySelectorAll("*")];
    elements.forEach((element, at) => {
      const copy = copies[at];
      if (element instanceof HTMLOptionElement) {
        const isFirst = element.index === 0 && !element.closest("select")?.multiple;
        copy.toggleAttribute("selected", element.selected && (element.defaultSelected || !isFirst));
      } else if (element instanceof HTMLTextAreaElement) {
        copy.textContent = element.value;
      } else if (element instanceof HTMLInputElement) {
        if (element.type === "checkbox" || element.type === "radio") copy.toggleAttribute("checked", element.checked);
        else if (element.type !== "file" && element.value !== element.defaultValue) copy.setAttribute("value", element.value);
      } else if (element instanceof HTMLMetaElement && element.httpEquiv === mark) {
        copy.httpEquiv = "refresh";
      } else if (element.localName === "noscript") {
        copy.replaceChildren();
      }
    });
    return copies;
  }

  function labelOf(element) {
    const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && words(node.data));
    if (!hasText && element.firstElementChild && !(element instanceof SVGSVGElement)) return "";
    const names = ["alt", "aria-label", "title", "id", "class"].map((name) => attribute(element, name));
    return [element.textContent, ...names].map(words).find(Boolean)?.slice(0, LONGEST_LABEL) ?? "";
  }

  // `digits` are those of `handlers` in surroundings.js.
  function look(digits) {
    elements = [...document.querySelectorAll("*")];
    const positions = new Map(elements.map((element, at) => [element, at]));
    const kindsAt = (element) => Number(digits[positions.get(element) + 1]);
    const hears = (element, kind, end) =>
      element !== end && !!element && (!!(kindsAt(element) & kind) || hears(element.parentElement, kind, end));
    const idOf = (form) =>
      document.getElementById(attribute(form, "id") ?? "") === form ? attribute(form, "id") : `${mark}-${positions.get(form)}`;
    const copies = copied();
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
    const seen = { html: doctype + copies[0].outerHTML, clickable: [], unseen: [], changing: [], scripted: [] };
    elements.forEach((element, at) => {
      const copy = copies[at];
      copy.setAttribute(mark, at);
      if (element instanceof HTMLFormElement) {
        copy.setAttribute("id", idOf(element));
      } else if (element.matches(`a[href], ${CONTROLS}`)) {
        if (!isShown(element)) seen.unseen.push(at);
        if (kindsAt(element) & CLICKS) seen.scripted.push(at);
        if (element.localName === "a") return;
        copy.setAttribute("form", element.form ? idOf(element.form) : mark);
        if (!element.name && element.localName !== "button") copy.setAttribute("name", element.id || `unnamed ${element.type}`);
        if (Number(digits[0]) & CHANGES || hears(element, CHANGES, null)) seen.changing.push(at);
      } else if (seen.clickable.length < MOST_CLICKABLE && !element.closest(OFFERED_ANYWAY) && isShown(element)) {
        const label = element === document.body ? "" : labelOf(element);
        if (!label) return;
        const looksSo = getComputedStyle(element).cursor === "pointer" || !!element.closest("summary, [role=button]");
        const sort = `${element.localName}.${words(attribute(element, "class"))}`;
        seen.clickable.push([at, label, sort, looksSo || hears(element, CLICKS, document.body)]);
      }
    });
    // It owns the controls that stand in no form.
    copies[0].insertAdjacentHTML("beforeend", `<form id="${mark}"></form>`);
    return JSON.stringify({ ...seen, marked: doctype + copies[0].outerHTML, lines: lines() }, wellFormed);
  }

  const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);

  function lines(selector = "body") {
    const found = [...document.querySelectorAll(`:is(${selector})`)]; // It forgives a selector that Chromium lacks.
    return found.filter(isShown).flatMap((element) => (element.innerText ?? "").split("\n")).map(words).filter(Boolean);
  }

  // Both are lists of the manifest's selectors.
  function linesThatCount(only, ignored) {
    const unread = ignored.flatMap((selector) => lines(selector));
    const read = only.length ? only.flatMap((selector) => lines(selector)) : lines();
    return JSON.stringify(read.filter((line) => !unread.some((part) => line.includes(part))), wellFormed);
  }

  const EVERYWHERE = { bubbles: true, cancelable: true, composed: true, view: window };
  const fire = (element, type) => element.dispatchEvent(new Event(type, { bubbles: true }));
  function press(element, type, key) {
    const code = key === "Enter" ? 13 : (type === "keypress" ? key : key.toUpperCase()).codePointAt(0);
    const codes = { keyCode: code, which: code, charCode: type === "keypress" ? code : 0 };
    return element.dispatchEvent(new KeyboardEvent(type, { ...EVERYWHERE, key, ...codes }));
  }

  function pointAt(element) {
    for (const type of ["mouseover", "pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
      const Kind = type.startsWith("mouse") ? MouseEvent : PointerEvent;
      element.dispatchEvent(new Kind(type, { ...EVERYWHERE, detail: 1 }));
    }
  }

  function fillIn(element, { text, checked, options, file }) {
    element.focus();
    if (checked !== undefined) {
      if (element.checked !== checked) pointAt(element);
    } else if (options) {
      const usable = [...element.options].filter((option) => !option.matches(":disabled"));
      if (element.multiple) usable.forEach((option, at) => (option.selected = options.includes(at)));
      else if (usable[options[0]]) usable[options[0]].selected = true;
    } else if (file) {
      const chosen = new DataTransfer();
      chosen.items.add(new File([Uint8Array.fromBase64(file.content)], file.name, { type: file.media_type }));
      element.files = chosen.files;
    } else {
      const key = [...text].pop() ?? "Backspace";
      press(element, "keydown", key);
      press(element, "keypress", key);
      element.value = text;
      element.dispatchEvent(new InputEvent("input", { bubbles: true, inputType: "insertText", data: text }));
      press(element, "keyup", key);
    }
    if (options || file) fire(element, "input");
    if (checked === undefined) fire(element, "change");
    element.blur();
  }

  // A journey has one tab. A form may still post into a frame, as uploads without a reload once did.
  function inThisTab(element, act) {
    const form = element.form, name = form && attribute(form, "target");
    const isFramed = name && [...document.querySelectorAll("iframe")].some((frame) => frame.name === name);
    const owner = isFramed ? null : (form ?? element.closest("a, area"));
    const leaves = owner && (attribute(owner, "target") || document.querySelector("base[target]"));
    const before = { target: leaves ? attribute(owner, "target") : undefined, download: attribute(element, "download") };
    if (leaves) owner.setAttribute("target", "_self");
    element.removeAttribute("download");
    act();
    if (before.download !== null) element.setAttribute("download", before.download);
    if (before.target === null) owner.removeAttribute("target");
    else if (leaves) owner.setAttribute("target", before.target);
  }

  function enter(element) {
    const isLetThrough = press(element, "keydown", "Enter") && press(element, "keypress", "Enter");
    if (isLetThrough && element.form) HTMLFormElement.prototype.requestSubmit.call(element.form);
    press(element, "keyup", "Enter");
  }

  // Gives false if the element is gone.
  const acting = (act) => (at) => !!elements[at]?.isConnected && (inThisTab(elements[at], () => act(elements[at])), true);

  globalThis.hands = {
    look,
    lines: linesThatCount,
    fill: (entries) => entries.forEach((entry) => elements[entry.at]?.isConnected && fillIn(elements[entry.at], entry)),
    click: acting(pointAt),
    enter: acting(enter),
  };
})
