// The page can be read without any of this.
const root = document.documentElement;
const findings = [...document.querySelectorAll(".finding")];
root.classList.add("scripted");
for (const button of document.querySelectorAll("button")) button.hidden = false;

document.getElementById("theme").addEventListener("click", () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
});

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const label = (button.dataset.label ??= button.textContent);
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = document.getElementById("said").textContent = "Copied";
    setTimeout(() => (button.textContent = label), 1500);
  } catch {
    // A page that is served without TLS has no clipboard.
    prompt(label, button.dataset.copy);
  }
});

function makeFrames(within) {
  for (const frames of within.querySelectorAll("template")) frames.replaceWith(frames.content);
}
for (const finding of findings) finding.addEventListener("toggle", () => makeFrames(finding));

// A listing opens at its first branch that was missed, and not on pages of declarations.
for (const listing of document.querySelectorAll(".listing")) {
  const start = () => {
    const line = listing.querySelector(":target") ?? listing.querySelector(".no, .part") ?? listing.querySelector(".yes");
    if (!line || !listing.parentElement.open || listing.scrollTop) return;
    const above = [...listing.querySelectorAll("p")].indexOf(line);
    listing.scrollTop = (above - 5) * parseFloat(getComputedStyle(listing).lineHeight);
  };
  listing.parentElement.addEventListener("toggle", start);
  start();
}

document.addEventListener("keydown", (event) => {
  const step = { j: 1, k: -1 }[event.key];
  if (!step || event.ctrlKey || event.metaKey || event.altKey) return;
  const next = findings[Math.max(findings.indexOf(document.activeElement.closest(".finding")) + step, 0)];
  if (!next) return;
  next.open = true;
  next.querySelector("summary").focus({ preventScroll: true });
  next.scrollIntoView();
});

// A graph that is larger than its box opens at the first node that needs a look.
for (const box of document.querySelectorAll(".graph .scroll")) {
  const node = (box.querySelector(".node.bad") ?? box.querySelector(".node")).getBoundingClientRect();
  const frame = box.getBoundingClientRect();
  box.scrollTo(node.left - frame.left - (frame.width - node.width) / 2, node.top - frame.top - frame.height / 2);
}

function openAround(element) {
  for (let part = element; part; part = part.parentElement) if (part.matches("details")) part.open = true;
}

// The keyboard goes on from where a link leads, and after Back from the link itself.
const links = [...document.querySelectorAll("a[href]")];

function arrive() {
  const link = links[history.state?.link];
  if (link) {
    openAround(link);
    link.focus();
    return;
  }
  const name = location.hash.slice(1);
  const target = document.getElementById(name) ?? document.getElementById(decodeURIComponent(name));
  if (!target) return;
  openAround(target);
  const stop = target.matches("details") ? target.querySelector("summary") : target;
  if (stop === target) target.tabIndex = -1;
  stop.focus({ preventScroll: true });
  target.scrollIntoView({ block: target.matches("p, tr") ? "center" : "start" });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link) return;
  const isHereAlready = link.getAttribute("href") === location.hash;
  history.replaceState(isHereAlready ? null : { link: links.indexOf(link) }, "");
  if (isHereAlready) setTimeout(arrive);
});
// After Back the browser moves the focus itself, to the address's fragment, so the link has to take it later.
addEventListener("hashchange", () => (history.state ? setTimeout(arrive) : arrive()));
addEventListener("pageshow", () => history.state && setTimeout(arrive));
arrive();

// Paper cannot be clicked open. A closed source file stays closed, since it may be thousands of lines.
let openedForPrint = [];
addEventListener("beforeprint", () => {
  makeFrames(document);
  openedForPrint.push(...document.querySelectorAll("details:not([open], .source-file)"));
  for (const part of openedForPrint) part.open = true;
});
addEventListener("afterprint", () => {
  for (const part of openedForPrint) part.open = false;
  openedForPrint = [];
});
