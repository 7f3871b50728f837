// One patient's risk, by the arithmetic of engine/design/design.py and engine/model/prediction.py.

function dot(left, right) {
  return left.reduce((sum, value, index) => sum + value * right[index], 0);
}

function sigmoid(logit) {
  return 1 / (1 + Math.exp(-logit));
}

function splinePiece(x, knots, piece) {
  const own = knots[piece];
  const [beforeLast, last] = knots.slice(-2);
  const cube = (knot) => Math.max(x - knot, 0) ** 3;
  const tail = (cube(last) * (beforeLast - own) - cube(beforeLast) * (last - own)) / (last - beforeLast);
  return (cube(own) + tail) / (last - knots[0]) ** 2;
}

function factor([position, kind, index], values, multiplied) {
  const { centre, scale, knots } = model.variables[position];
  const x = values[position];
  if (kind === "power") return multiplied ? ((x - centre) / scale) ** index : x;
  const value = kind === "level" ? Number(x === index) : splinePiece(x, knots, index);
  return multiplied ? value / scale : value;
}

function encode(values) {
  return model.terms.map((term, row) => {
    const value = term.reduce((product, each) => product * factor(each, values, model.products[row]), 1);
    return (value - model.termCentre[row]) / model.termScale[row];
  });
}

// The logit, with the ends of its interval if the model has one. A gap is null.
function logitLimits(values) {
  if (values.includes(null)) {
    // The typical value that stands in for an idle variable is no clue to the missing ones.
    return withGaps(values.map((value, position) => (model.variables[position].idle ? null : value)));
  }
  const terms = encode(values);
  const logit = dot(model.theta, terms);
  if (!model.covariance) return { logit, low: null, high: null };
  const margin = model.z * Math.sqrt(Math.max(dot(model.covariance.map((row) => dot(row, terms)), terms), 0));
  return { logit: Number.isFinite(margin) ? logit : NaN, low: logit - margin, high: logit + margin };
}

function isUnusual(values) {
  const { continuous, mean, whitening, limit } = model.combination;
  const centred = continuous.map((position, index) => (values[position] ?? NaN) - mean[index]);
  const whitened = centred.map((value, row) => dot(whitening[row], centred));
  return dot(whitened, whitened) > limit;
}

// What each variable adds to the typical patient's logit, as in engine/explain/contributions.py.
function contributions(values) {
  const typical = model.variables.map((variable) => variable.typical);
  const patient = values.map((value, position) => value ?? typical[position]);
  const mixed = (first, rest, count) => dot(model.theta, encode([...first.slice(0, count), ...rest.slice(count)]));
  const step = (first, rest, position) => mixed(first, rest, position + 1) - mixed(first, rest, position);
  return values.map((value, position) => (step(patient, typical, position) - step(typical, patient, position)) / 2);
}
