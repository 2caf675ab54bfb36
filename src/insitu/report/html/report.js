const nav = document.querySelector("nav");
const search = nav.querySelector("input");
const chips = [...nav.querySelectorAll("button")];
const runs = document.querySelectorAll(".run");
const checks = [...document.querySelectorAll(".check")].map((element) => ({
  element,
  text: [element.closest(".run").dataset.words, element.dataset.words, element.querySelector(".rule").textContent]
    .join(" ")
    .toLowerCase(),
}));
let chosen = chips[0];
let place = ""; // the id of the table or check that the address points to

// Filters

function filter() {
  const wanted = search.value.toLowerCase().split(/[\s=]+/).filter(Boolean);
  const outcomes = chosen.dataset.filter.split(" ");
  const found = {};
  for (const { element, text } of checks) {
    const { outcome } = element.dataset;
    const matches = wanted.every((word) => text.includes(word));
    found[outcome] = (found[outcome] ?? 0) + matches;
    element.hidden = !matches || !outcomes.includes(outcome);
  }
  for (const run of runs) {
    run.hidden = (chosen !== chips[0] || wanted.length > 0) && !run.querySelector(".check:not([hidden])");
  }
  for (const chip of chips) {
    const count = chip.dataset.filter.split(" ").reduce((sum, outcome) => sum + (found[outcome] ?? 0), 0);
    chip.querySelector("b").textContent = count.toLocaleString("en");
    chip.setAttribute("aria-pressed", chip === chosen);
  }
  document.getElementById("nothing").hidden = checks.some(({ element }) => !element.hidden);
}

// After a change of filter, the first match may lie far above the part of the page that was in view.
function refilter() {
  filter();
  const main = document.querySelector("main");
  if (document.getElementById(place)?.closest("[hidden]")) place = "";
  if (main.getBoundingClientRect().top < 0) main.scrollIntoView();
}

// The address: #table/check?show=failed&find=amount

// A jump adds to the browser's history, so that Back returns from it.
function writeAddress(isJump) {
  const query = new URLSearchParams();
  if (chosen !== chips[0]) query.set("show", chosen.name);
  if (search.value) query.set("find", search.value);
  // A notebook's frame has no address.
  if (location.protocol !== "about:") {
    history[isJump ? "pushState" : "replaceState"](null, "", `#${place}${query.size ? "?" : ""}${query}`);
  }
}

function readAddress() {
  const [id, query] = location.hash.slice(1).split("?");
  const given = new URLSearchParams(query);
  chosen = chips.find((chip) => chip.name === given.get("show")) ?? chips[0];
  search.value = given.get("find") ?? "";
  filter();
  goTo(id);
}

function goTo(id) {
  const target = id && document.getElementById(id);
  place = target ? id : "";
  if (!target) return;
  if (target.closest("[hidden]")) {
    [chosen, search.value] = [chips[0], ""];
    filter();
  }
  if (target.matches(".check")) target.open = true;
  target.scrollIntoView();
  (target.matches(".check") ? target.firstElementChild : target).focus({ preventScroll: true });
}

// Trends

function choosePoint(trend, choose) {
  const points = [...trend.querySelectorAll(".point")];
  const current = trend.querySelector(".chosen") ?? points.at(-1);
  const next = choose(points, points.indexOf(current)) ?? current;
  current.classList.remove("chosen");
  next.classList.add("chosen");
  trend.nextElementSibling.value = next.textContent;
}

function pointAt(event) {
  const trend = event.target.closest?.(".trend");
  const distance = (point) => Math.abs(point.getBoundingClientRect().x - event.clientX);
  if (trend) choosePoint(trend, (points) => points.reduce((a, b) => (distance(b) < distance(a) ? b : a)));
}

document.addEventListener("pointermove", pointAt);
document.addEventListener("pointerdown", pointAt);
document.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && event.target.matches(".trend")) {
    event.preventDefault();
    choosePoint(event.target, (points, at) => points[at + step]);
  }
});

// Clicks

async function copy(button) {
  const query = button.nextElementSibling;
  try {
    await navigator.clipboard.writeText(query.dataset.exact ? JSON.parse(query.dataset.exact) : query.textContent);
    button.textContent = "Copied";
  } catch {
    // A page served over plain HTTP has no clipboard.
    getSelection().selectAllChildren(query);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("a, button, .check > summary");
  if (!target || event.ctrlKey || event.metaKey) return;
  if (target.matches(".copy")) return copy(target);
  if (target.matches("a")) {
    event.preventDefault();
    place = target.getAttribute("href").slice(1);
    writeAddress(true);
    goTo(place);
  } else if (target.matches("summary")) {
    place = target.parentElement.open ? "" : target.parentElement.id;
  } else {
    chosen = target === chosen ? chips[0] : target;
    refilter();
  }
  writeAddress();
});
search.addEventListener("input", () => {
  place = "";
  refilter();
  writeAddress();
});

// Printing opens whatever needs attention, for browsers that print.css cannot tell to.

let openedToPrint = [];
addEventListener("beforeprint", () => {
  openedToPrint = [...document.querySelectorAll("details:not([open], .passed, .skipped)")];
  for (const details of openedToPrint) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of openedToPrint) details.open = false;
});

if (checks.length) {
  nav.hidden = false;
  addEventListener("hashchange", readAddress);
  readAddress();
}
