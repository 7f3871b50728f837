// From what was typed to a result with its cautions, by the rules of engine/model/results.py and derived.py.

const UNKNOWN_LEVEL = -2;

// Each problem has the positions of some inputs, and a message.
class RefusedPatient extends Refusal {
  constructor(problems, confirmable = false) {
    super(sentences(problems.map((problem) => problem.message)));
    Object.assign(this, { problems, confirmable });
  }
}

const sameText = (left, right) => evaluateFormula({ call: "=", arguments: [left, right] }, new Map()) === 1;
const replaced = (list, position, value) => list.map((each, at) => (at === position ? value : each));
const isFar = (span, x) => Boolean(span) && x !== null && (x < span.plausible[0] || x > span.plausible[1]);

function isOutside(span, x) {
  if (!span || x === null) return false;
  return span.twoValued ? x !== span.low && x !== span.high : x < span.low || x > span.high;
}

function operand(variable, input, entry) {
  if (entry === null || input.kind !== "category") return entry;
  return (variable.readsAsNumber.includes(input.name) && input.codes.length ? input.codes : input.levels)[entry];
}

function variableValues(entries) {
  return model.variables.map((variable) => {
    if (variable.idle) return variable.typical;
    if (!variable.formula) return entries[variable.inputs[0]];
    const named = variable.inputs.map((at) => [model.inputs[at].name, operand(variable, model.inputs[at], entries[at])]);
    const result = evaluateFormula(variable.formula, new Map(named));
    if (result === null) return null;
    if (!variable.levels.length) return isMissingCode(variable.missing, result) ? null : result;
    return variable.spellings.find(([text]) => sameText(text, result))?.[1] ?? UNKNOWN_LEVEL;
  });
}

function parseEntries(texts) {
  const problems = [];
  const entries = model.inputs.map((input, at) => {
    try {
      return parseEntry(input, texts[at]);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return problems.push({ inputs: [at], message: error.message });
    }
  });
  if (problems.length) throw new RefusedPatient(problems);
  return entries;
}

// Formulas that have their inputs and still no usable result.
function underivable(entries, values) {
  return model.variables.flatMap(({ levels, inputs, unseen, undefined: message }, position) => {
    if (levels.length && values[position] === UNKNOWN_LEVEL) return [{ inputs, message: unseen }];
    return values[position] === null && inputs.every((at) => entries[at] !== null) ? [{ inputs, message }] : [];
  });
}

// Values so far out that they are probably slips, where a value within the range would give another risk.
function slips(entries, values, logit) {
  const differs = (moved) => {
    const known = moved.map((x, position) => (model.variables[position].levels.length && x < 0 ? null : x));
    return (known.includes(null) && !model.joint) || !(Math.abs(logitLimits(known).logit - logit) <= model.matters);
  };
  const matters = (span, x, moved) => isFar(span, x) && [span.low, span.high].some((edge) => differs(moved(edge)));
  const ofInputs = model.inputs.flatMap(({ span }, at) =>
    matters(span, entries[at], (edge) => variableValues(replaced(entries, at, edge))) ? [{ inputs: [at], message: span.far }] : [],
  );
  const ofDerived = model.variables.flatMap(({ span, inputs }, position) => {
    if (ofInputs.some((slip) => inputs.includes(slip.inputs[0]))) return [];
    return matters(span, values[position], (edge) => replaced(values, position, edge)) ? [{ inputs, message: span.far }] : [];
  });
  return [...ofInputs, ...ofDerived];
}

// Without a range, only an absurd logit gives a slip away. The inputs behind the largest term are marked.
function absurdities(values, logit) {
  if (!guard.suspects.length || !(Math.abs(logit) > guard.absurdLogit)) return [];
  const terms = encode(values);
  const sizes = guard.suspects.map(({ term }) => Math.abs(model.theta[term] * terms[term]));
  return [guard.suspects[sizes.indexOf(Math.max(...sizes))]];
}

function rangeCautions(entries, values) {
  const outside = model.inputs.map(({ span }, at) => isOutside(span, entries[at]));
  const derived = model.variables.filter(
    ({ span, inputs }, position) => isOutside(span, values[position]) && !inputs.some((at) => outside[at]),
  );
  const messages = [...model.inputs.filter((input, at) => outside[at]), ...derived].map(({ span }) => span.outside);
  return messages.length || !isUnusual(values) ? messages : [words.unusual];
}

function otherTexts(entries) {
  const isOther = ({ otherText, levels }, at) =>
    otherText && entries[at] !== null && ![...levels, words.other].some((text) => sameText(text, entries[at]));
  return model.inputs.filter(isOther).map((input) => input.otherText);
}

function predictTyped(texts, extrapolate = false) {
  const entries = parseEntries(texts);
  const values = variableValues(entries);
  const isMissed = (at) => model.variables.some(({ inputs }, position) => values[position] === null && inputs.includes(at));
  const missed = [...entries.keys()].filter((at) => entries[at] === null && isMissed(at));
  const obstacles = underivable(entries, values);
  if (!model.joint) obstacles.push(...missed.map((at) => ({ inputs: [at], message: model.inputs[at].needed })));
  if (obstacles.length) throw new RefusedPatient(obstacles);

  const limits = logitLimits(values);
  const logit = Number.isFinite(limits.logit) ? limits.logit : NaN;
  const far = extrapolate ? [] : slips(entries, values, logit);
  if (far.length) throw new RefusedPatient(far, true);
  const absurd = absurdities(values, logit);
  if (absurd.length && !extrapolate) throw new RefusedPatient(absurd, true);
  if (Number.isNaN(logit)) throw new RefusedPatient([{ inputs: [], message: words.tooLarge }]);

  const [probability, low, high] = [logit, limits.low, limits.high].map((each) => (each === null ? null : sigmoid(each)));
  const gaps = values.filter((value) => value === null).length;
  const messages = [
    ...rangeCautions(entries, values),
    ...absurd.map(({ message }) => message),
    ...otherTexts(entries),
    ...missed.map((at) => model.inputs[at].imputed),
    ...(low !== null && low < model.cutoff && model.cutoff <= high ? [words.closeCall] : []),
    ...(gaps > 1 ? [model.variables[limits.mostUseful].mostUseful] : []),
  ];
  return {
    probability,
    low,
    high,
    values,
    positive: probability >= model.cutoff,
    points: model.points && !gaps ? values.reduce((sum, level, position) => sum + model.points[position][level], 0) : null,
    group: model.groups.filter((group) => group.start <= probability).pop() ?? null,
    cautions: [...model.doubts, ...messages.map((message) => ({ message }))],
  };
}
