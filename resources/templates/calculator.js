// The form: fields in, result out.

const form = document.querySelector("form");
const fields = model.inputs.map((input, position) => part(`field-${position}`));
const unavailable = (field) => field.querySelector("[type=checkbox]");
const control = (field) => form.elements[`${field.id}-value`];

function textOf(field, position) {
  if (unavailable(field).checked) return "?";
  const { value, type, checked } = control(field);
  const text = type === "radio" && !checked ? "" : value; // a lone radio button is not given as a list
  return field.querySelector(".unit")?.selectedIndex ? inSecondUnit(model.inputs[position], text) : text;
}

// Each problem marks its fields, and stands under the last of them.
function mark(problems) {
  fields.forEach((field, position) => {
    const own = problems.filter(({ inputs }) => inputs.includes(position));
    field.classList.toggle("invalid", own.length > 0);
    field.setAttribute("aria-invalid", own.length > 0);
    const below = own.filter(({ inputs }) => position === Math.max(...inputs));
    part(`${field.id}-problem`).textContent = sentences(below.map(({ message }) => message));
  });
}

function withdraw() {
  part("result").hidden = part("confirm").hidden = true;
  part("refusal").textContent = "";
}

function calculate(extrapolate) {
  withdraw();
  mark([]);
  const texts = fields.map(textOf);
  try {
    show(predictTyped(texts, extrapolate), texts);
  } catch (error) {
    if (!(error instanceof RefusedPatient)) throw error;
    mark(error.problems);
    const general = error.problems.filter(({ inputs }) => !inputs.length).map(({ message }) => message);
    part("refusal").textContent = error.confirmable ? words.unconfirmed : sentences(general);
    part("confirm").hidden = !error.confirmable;
    form.querySelector(".invalid :is(input, select)")?.focus();
  }
}

function edited({ target }) {
  const field = target.closest(".field");
  if (!field) return;
  withdraw();
  field.classList.remove("invalid");
  field.setAttribute("aria-invalid", false);
  part(`${field.id}-problem`).textContent = "";
  if (target.matches(".unit")) part(`${field.id}-hint`).textContent = target.selectedOptions[0].dataset.hint;
  else if (target !== unavailable(field)) unavailable(field).checked = false;
}

// The units stay, since the next patient's results come from the same laboratory.
function clear() {
  const units = [...form.querySelectorAll(".unit")].map((unit) => [unit, unit.selectedIndex]);
  form.reset();
  for (const [unit, index] of units) unit.selectedIndex = index;
  withdraw();
  mark([]);
}

// The clipboard's own interface is refused on a hospital's plain http server; this way works everywhere.
function copy({ target }) {
  const put = (event) => {
    event.clipboardData.setData("text/plain", resultAsText());
    event.preventDefault();
  };
  document.addEventListener("copy", put);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", put);
  target.dataset.text ??= target.textContent;
  if (copied) target.textContent = words.copied;
  setTimeout(() => (target.textContent = target.dataset.text), 1500);
}

const PAGE_HEIGHT = 920; // in pixels: what both A4 and Letter hold within their margins

function layOutForPaper() {
  const root = document.documentElement;
  stamp();
  root.classList.add("printing");
  for (let size = 13; size >= 6; size -= 0.5) {
    root.style.fontSize = `${size}px`;
    if (document.body.offsetHeight <= PAGE_HEIGHT) break;
  }
}

function layOutForScreen() {
  document.documentElement.classList.remove("printing");
  document.documentElement.style.fontSize = "";
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  calculate(false);
});
form.addEventListener("input", edited);
part("confirm").addEventListener("click", () => calculate(true));
part("next").addEventListener("click", () => {
  clear();
  fields[0].querySelector("input, select").focus();
});
part("copy").addEventListener("click", copy);
part("print").addEventListener("click", () => window.print());
window.addEventListener("beforeprint", layOutForPaper);
window.addEventListener("afterprint", layOutForScreen);
// The Back button must not bring the last patient back.
window.addEventListener("pagehide", clear);
part("calculate").disabled = false;
