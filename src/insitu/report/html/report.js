const nav = document.querySelector("nav");
const search = nav.querySelector("input");
const runs = document.querySelectorAll(".run");
const checks = [...document.querySelectorAll(".check")].map((element) => ({
  element,
  text: element.querySelector(".rule").textContent.toLowerCase(),
}));
const [all] = nav.children;
let chosen = all;

function filter() {
  const wanted = search.value.trim().toLowerCase();
  const outcomes = chosen.dataset.filter.split(" ");
  for (const { element, text } of checks) {
    element.hidden = !outcomes.includes(element.dataset.outcome) || !text.includes(wanted);
  }
  for (const run of runs) {
    run.hidden = (chosen !== all || wanted !== "") && !run.querySelector(".check:not([hidden])");
  }
  for (const button of nav.querySelectorAll("button")) {
    button.setAttribute("aria-pressed", button === chosen);
  }
  document.getElementById("nothing").hidden = checks.some(({ element }) => !element.hidden);
}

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
  const button = event.target.closest("button");
  if (button?.matches(".copy")) {
    copy(button);
  } else if (button?.matches("[data-run]")) {
    runs[button.dataset.run].scrollIntoView();
  } else if (button?.matches("[data-filter]")) {
    chosen = button === chosen ? all : button;
    filter();
  }
});
search.addEventListener("input", filter);
nav.hidden = checks.length === 0;
