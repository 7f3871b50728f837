// A result on the page, in the words of engine/explain/patient_text.py.

const part = (id) => document.getElementById(id);

// A model is never certain, so this never says 0% or 100%.
function risk(probability) {
  const percent = 100 * probability;
  return percent < 0.1 ? "<0.1%" : percent > 99.9 ? ">99.9%" : `${percent.toFixed(1)}%`;
}

function paragraph(textContent, className = "") {
  return Object.assign(document.createElement("p"), { textContent, className });
}

function drawBar({ probability, low, high }) {
  const largest = Math.max(high ?? probability, model.cutoff);
  const end = model.barEnds.find((each) => largest <= 0.8 * each) ?? 1;
  const x = (share) => 12 + (276 * share) / end;
  const [line, text] = part("bar-cutoff").children;
  part("bar-risk").setAttribute("cx", x(probability));
  part("bar-interval").setAttribute("x", x(low ?? 0));
  part("bar-interval").setAttribute("width", x(high ?? 0) - x(low ?? 0));
  line.setAttribute("x", x(model.cutoff) - 0.75);
  text.setAttribute("x", Math.min(Math.max(x(model.cutoff), 35), 265));
  part("bar").querySelectorAll(".edge").forEach((edge, index) => {
    edge.setAttribute("x", x(Math.min(model.groups[index + 1].start, end)));
  });
  part("bar").querySelectorAll(".tick").forEach((tick, index) => (tick.textContent = `${Math.round(50 * end * index)}%`));
}

// A heading and its lines: each item's points, or what raised and lowered the risk.
function reasons(values) {
  const given = [...values.keys()].filter((position) => values[position] !== null && !model.variables[position].idle);
  const valueText = (position) => {
    const { levels, unit } = model.variables[position];
    return levels.length ? levels[values[position]] : `${Number(values[position].toPrecision(6))} ${unit}`.trim();
  };
  if (model.points) {
    const item = (at) => ({ title: model.variables[at].title, band: valueText(at), points: model.points[at][values[at]] });
    return [words.points, given.map((position) => fill(words.pointsItem, item(position)))];
  }
  if (!words.typical) return ["", []];
  const changes = contributions(values);
  const direction = (change) => words.directions[Math.abs(change) < model.noChange ? 1 : 1 + Math.sign(change)];
  const largest = given.sort((a, b) => Math.abs(changes[b]) - Math.abs(changes[a])).slice(0, model.mostInfluences);
  return [words.typical, largest.map((at) => `${model.variables[at].title} = ${valueText(at)}: ${direction(changes[at])}`)];
}

function entryText(input, text) {
  if (tidy(text) === "?") return words.unavailable;
  const choice = input.choices.find(([value]) => value === text);
  if (choice) return choice[1];
  return (input.kind === "number" && readings(text).length === 1 ? `${text} ${input.unit}` : text).trim();
}

function show(result, texts) {
  const { probability, low, high, points, positive, group, cautions } = result;
  const count = Math.round(100 * probability);
  const frequency = probability < 0.01 ? words.few : probability > 0.99 ? words.most : words.some;
  const [heading, lines] = reasons(result.values);
  const shown = {
    probability: risk(probability),
    interval: low === null ? words.noInterval : fill(words.interval, { span: fill(words.span, { low: risk(low), high: risk(high) }) }),
    points: points === null ? "" : fill(words.total, { points }),
    call: positive ? words.positive : words.negative,
    "group-name": group?.name ?? "",
    advice: group?.advice ?? "",
    frequency: fill(frequency, { event: words.event, count }),
    "reasons-title": heading,
    values: model.inputs.map((input, at) => `${input.title} = ${entryText(input, texts[at])}`).join("; "),
  };
  for (const [id, text] of Object.entries(shown)) part(id).textContent = text;
  part("group").hidden = !group;
  part("cautions").replaceChildren(...cautions.map((each) => paragraph(each.message, each.grave ? "caution grave" : "caution")));
  part("reasons-list").replaceChildren(...lines.map((line) => paragraph(line)));
  part("people").querySelectorAll("path").forEach((person, index) => person.classList.toggle("affected", index < count));
  drawBar(result);
  stamp();
  part("result").classList.toggle("positive", positive);
  part("result").hidden = false;
  part("result").focus({ preventScroll: true });
  part("result").scrollIntoView({ block: "nearest" });
}

// The date and the patient's label, which only a copy and a printed page show.
function stamp() {
  const now = new Date();
  const local = new Date(now - 60000 * now.getTimezoneOffset()).toISOString().slice(0, 16).replace("T", " ");
  part("date").textContent = fill(words.date, { date: local });
  part("label").textContent = fill(words.patient, { label: part("patient").value.trim() || "_".repeat(40) });
}

function resultAsText() {
  stamp();
  const texts = (selector) => [...document.querySelectorAll(selector)].map((each) => each.textContent).filter(Boolean);
  const facts = texts("dd");
  const about = texts("dt").map((heading, index) => `${heading}: ${facts[index]}`);
  return [...texts("h1, #result h2, #result p"), "", ...about, ...texts(".disclaimer")].join("\n");
}
