// The page: fields in, result out.

const part = (id) => document.getElementById(id);
const form = document.querySelector("form");
const fields = model.variables.map((variable, position) => part(`field-${position}`));

// A model is never certain, so this never says 0% or 100%.
function risk(probability) {
  const percent = 100 * probability;
  return percent < 0.1 ? "<0.1%" : percent > 99.9 ? ">99.9%" : `${percent.toFixed(1)}%`;
}

function show({ probability, low, high, positive, cautions }) {
  const count = Math.round(100 * probability);
  const frequency = probability < 0.01 ? words.few : probability > 0.99 ? words.most : words.some;
  part("probability").textContent = risk(probability);
  part("interval").textContent = fill(words.interval, { span: fill(words.span, { low: risk(low), high: risk(high) }) });
  part("call").textContent = positive ? words.positive : words.negative;
  part("call").classList.toggle("positive", positive);
  part("cautions").textContent = "";
  for (const textContent of cautions) {
    part("cautions").append(Object.assign(document.createElement("p"), { className: "caution", textContent }));
  }
  part("people").querySelectorAll("path").forEach((person, index) => person.classList.toggle("diseased", index < count));
  part("frequency").textContent = fill(frequency, { count });
  part("result").hidden = false;
  part("result").focus({ preventScroll: true });
  part("result").scrollIntoView({ block: "nearest" });
}

function mark(field, problem) {
  field.setAttribute("aria-invalid", Boolean(problem));
  part(`${field.id}-problem`).textContent = problem;
}

function clearResult() {
  part("result").hidden = true;
  part("refusal").textContent = "";
}

// The work's result, or null once `refused` has been told why there is none.
function attempt(work, refused) {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    refused(error.message);
    return null;
  }
}

function calculate() {
  clearResult();
  const values = fields.map((field, position) => {
    mark(field, "");
    return attempt(() => parseValue(model.variables[position], field.value), (problem) => mark(field, problem));
  });
  if (values.includes(null)) {
    fields[values.indexOf(null)].focus();
    return;
  }
  attempt(() => show(predict(values)), (problem) => (part("refusal").textContent = problem));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  calculate();
});
form.addEventListener("input", (event) => {
  clearResult();
  mark(event.target, "");
});
form.addEventListener("reset", () => {
  clearResult();
  fields.forEach((field) => mark(field, ""));
});
part("next").addEventListener("click", () => fields[0].focus());
// The Back button must not bring the last patient back.
window.addEventListener("pagehide", () => form.reset());
part("calculate").disabled = false;
