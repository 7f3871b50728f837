// A patient who lacks a value, by the arithmetic of engine/workflow/draws.py and engine/model/lacking.py.

const withGaps = (() => {
  const average = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;

  function interpolate(x, xs, ys) {
    const next = xs.findIndex((knot) => knot > x);
    if (next <= 0) return ys[next === 0 ? 0 : ys.length - 1];
    return ys[next - 1] + ((ys[next] - ys[next - 1]) / (xs[next] - xs[next - 1])) * (x - xs[next - 1]);
  }

  function cholesky(matrix) {
    const root = matrix.map(() => []);
    matrix.forEach((row, i) => {
      for (let j = 0; j <= i; j++) {
        const rest = row[j] - dot(root[i], root[j]);
        root[i].push(i === j ? Math.sqrt(rest) : rest / root[j][j]);
      }
    });
    return root;
  }

  // One slot for each score that the patient lacks, and what the known scores say about them.
  function condition(values) {
    const { margins, mean, precision } = model.joint;
    const centred = [];
    const slots = [];
    margins.forEach((margin, position) => {
      const x = values[position];
      for (let level = 0; level < margin.width; level++) {
        const index = centred.length;
        if (x === null) slots.push({ index, position, discrete: !margin.scale });
        const score = margin.scale ? interpolate(x, ...margin.scale) : Number(x === margin.values[level]);
        centred.push(x === null ? 0 : score - mean[index]);
      }
    });
    const root = cholesky(slots.map((row) => slots.map((column) => precision[row.index][column.index])));
    const pull = [];
    slots.forEach(({ index }, slot) => {
      pull.push((-dot(centred, precision[index]) - dot(pull, root[slot])) / root[slot][slot]);
    });
    return { slots, root, pull };
  }

  function drawScores({ slots, root, pull }, ranks) {
    const { mean, normals } = model.joint;
    const drawn = slots.map(() => 0);
    let decided = -1;
    for (let slot = slots.length - 1; slot >= 0; slot--) {
      const { index, position, discrete } = slots[slot];
      let expected = pull[slot];
      for (let later = slot + 1; later < slots.length; later++) expected -= root[later][slot] * drawn[later];
      if (discrete) {
        const chance = mean[index] + expected / root[slot][slot];
        const chosen = decided !== position && (ranks[slot] + 0.5) / normals.length < chance;
        if (chosen) decided = position;
        drawn[slot] = Number(chosen) - mean[index];
      } else {
        drawn[slot] = (expected + normals[ranks[slot]]) / root[slot][slot];
      }
    }
    return drawn.map((score, slot) => score + mean[slots[slot].index]);
  }

  function valueOf(margin, scores, rank) {
    if (margin.scale) return interpolate(scores[0], margin.grid, margin.values);
    const level = scores.findIndex((score) => score > 0.5);
    if (level >= 0) return margin.values[level];
    const { spareStep, normals } = model.joint;
    const [others, shares] = margin.unscored;
    return others[shares.findIndex((share) => share >= (((rank * spareStep) % normals.length) + 0.5) / normals.length)];
  }

  function latticeValues(values) {
    const { margins, normals, latticeStep } = model.joint;
    const count = normals.length;
    const given = condition(values);
    const steps = [];
    given.slots.forEach((_each, slot) => steps.push(slot ? (steps[slot - 1] * latticeStep) % count : 1));
    return normals.map((_normal, point) => {
      const ranks = steps.map((step) => (step * point + Math.floor(count / 2)) % count);
      const scores = drawScores(given, ranks);
      return values.map((value, position) => {
        if (value !== null) return value;
        const first = given.slots.findIndex((slot) => slot.position === position);
        return valueOf(margins[position], scores.slice(first, first + margins[position].width), ranks[first]);
      });
    });
  }

  // The logit's variance among draws that agree on this predictor.
  function leftOver(position, draws, logits) {
    const { margins, bands } = model.joint;
    const groups = new Map();
    draws.forEach((draw, point) => {
      const below = draws.filter((other) => other[position] < draw[position]).length;
      const key = margins[position].scale ? Math.floor((below * bands) / draws.length) : below;
      groups.set(key, [...(groups.get(key) ?? []), logits[point]]);
    });
    const squares = [...groups.values()].flatMap((group) => group.map((logit) => (logit - average(group)) ** 2));
    return (average(squares) * draws.length) / Math.max(draws.length - groups.size, 1);
  }

  function mostUseful(values, draws, logits) {
    const missing = [...values.keys()].filter((position) => values[position] === null);
    const active = missing.filter((position) => !model.joint.idle.includes(position));
    const choices = active.length ? active : missing;
    const variances = choices.map((position) => leftOver(position, draws, logits));
    return choices[variances.indexOf(Math.min(...variances))];
  }

  // `values` has null for each gap. The limits are logits too.
  return (values) => {
    const draws = latticeValues(values);
    const terms = draws.map((draw) => encode(draw));
    const logits = terms.map((each) => dot(model.theta, each));
    const margin = model.z ** 2 * average(terms.map((each) => dot(model.covariance.map((row) => dot(row, each)), each)));
    const risk = Math.min(Math.max(average(logits.map(sigmoid)), 1e-300), 1 - 1e-16);
    const logit = Math.log(risk) - Math.log1p(-risk);
    const ordered = [...logits].sort((left, right) => left - right);
    const reach = (distance) => Math.sqrt(Math.max(distance, 0) ** 2 + margin);
    return {
      logit,
      low: logit - reach(logit - ordered[model.joint.tail]),
      high: logit + reach(ordered[ordered.length - 1 - model.joint.tail] - logit),
      mostUseful: mostUseful(values, draws, logits),
    };
  };
})();
