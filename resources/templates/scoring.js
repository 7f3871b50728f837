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

function cautions(values) {
  const outside = model.variables.filter(({ category, twoValued, low, high }, position) => {
    const x = values[position];
    return !category && (twoValued ? x !== low && x !== high : x < low || x > high);
  });
  if (outside.length) return outside.map((variable) => variable.outOfRange);
  const centred = model.continuous.map((position, index) => values[position] - model.mean[index]);
  const whitened = centred.map((value, row) => dot(model.whitening[row], centred));
  return dot(whitened, whitened) > model.distanceLimit ? [words.unusual] : [];
}

function predict(values) {
  const terms = encode(values);
  const logit = dot(model.theta, terms);
  const variance = dot(model.covariance.map((row) => dot(row, terms)), terms);
  if (!Number.isFinite(logit + variance)) throw new Refusal(words.tooLarge);
  const margin = model.z * Math.sqrt(Math.max(variance, 0));
  const [probability, low, high] = [logit, logit - margin, logit + margin].map(sigmoid);
  const positive = probability >= model.cutoff;
  return { probability, low, high, positive, cautions: [...model.doubts, ...cautions(values)] };
}
