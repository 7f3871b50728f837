// One patient's value of a formula, by the rules of engine/formulas/interpreter.py. It needs parsing.js.
// A value is a number (a date is days since 1970-01-01), a text, or null when it is missing.

const evaluateFormula = (() => {
  const DAY = 86400000;
  const PART = /^\s*([+-]?[0-9.,]*[0-9])[^0-9]*$/;
  const HOLDS_FOR = { "=": [0], "!=": [-1, 1], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1] };

  const isText = (value) => typeof value === "string";
  const truth = (x) => (x === 0 || x === 1 ? x : NaN);

  function number(value) {
    if (!isText(value)) return value ?? NaN;
    const numbers = readings(value);
    return numbers.length === 1 ? numbers[0] : NaN;
  }

  // What every spelling of one text shares. Letter case tells genotypes such as Aa and aa apart.
  function fold(text) {
    if (Math.abs(number(text)) < 1e15) return String(number(text));
    if (/^([a-z])\1$/i.test(text.trim())) return text.trim();
    const key = narrowed(text.normalize("NFC")).toLowerCase().trim().replace(/\s+/g, " ");
    return key.replace(/^([\p{L} ]+)[.。]$/u, "$1");
  }

  // Fractions that differ only by binary rounding are equal.
  function order(left, right) {
    const distance = Math.abs(left - right);
    return distance <= 1e-12 * Math.abs(right) && distance < 0.5 ? 0 : Math.sign(left - right);
  }

  function compare(comparison, left, right) {
    const asTexts = isText(left) && isText(right) && (comparison === "=" || comparison === "!=");
    const sign = asTexts ? Number(fold(left) !== fold(right)) : order(number(left), number(right));
    return Number.isNaN(sign) ? null : Number(HOLDS_FOR[comparison].includes(sign));
  }

  function years(start, end) {
    const first = new Date(start * DAY);
    const anniversary = (n) => Date.UTC(first.getUTCFullYear() + n, first.getUTCMonth(), first.getUTCDate()) / DAY;
    let whole = new Date(end * DAY).getUTCFullYear() - first.getUTCFullYear();
    if (anniversary(whole) > end) whole -= 1;
    return whole + (end - anniversary(whole)) / (anniversary(whole + 1) - anniversary(whole));
  }

  function part(value, position) {
    if (!isText(value)) return position === 1 ? value : null;
    const match = PART.exec(narrowed(value).split("/")[position - 1] ?? "");
    return match ? number(match[1]) : null;
  }

  const ARITHMETIC = {
    "+": (a, b) => a + b,
    "-": (a, b) => a - b,
    "*": (a, b) => a * b,
    "/": (a, b) => a / b,
    "^": (a, b) => (Number.isNaN(a + b) ? NaN : a ** b),
    negate: (x) => -x,
    ln: Math.log,
    log10: Math.log10,
    log2: Math.log2,
    exp: Math.exp,
    sqrt: Math.sqrt,
    abs: Math.abs,
    floor: (x) => Math.floor(x) + (order(x, Math.floor(x) + 1) === 0),
    logit: (p) => Math.log(p / (1 - p)),
    min: Math.min,
    max: Math.max,
    days: (start, end) => end - start,
    years,
    not: (test) => 1 - truth(test),
    and: (a, b) => (a === 0 || b === 0 ? 0 : truth(a) * truth(b)),
    or: (a, b) => (a === 1 || b === 1 ? 1 : truth(a) + truth(b)),
  };

  function apply({ call, bands }, values) {
    const numbers = values.map(number);
    const [x, ...rest] = numbers;
    if (call === "if") return x === 1 ? values[1] : x === 0 ? values[2] : null;
    if (call === "missing") return Number(values[0] === null);
    if (call === "cut") return Number.isNaN(x) ? null : bands[rest.filter((edge) => order(x, edge) >= 0).length];
    if (call === "part") return part(...values);
    return call in HOLDS_FOR ? compare(call, ...values) : ARITHMETIC[call](...numbers);
  }

  const present = (value) => (isText(value) ? value.trim() || null : Number.isFinite(value) ? value : null);

  // `tree` is from engine.formulas.syntax.as_json, and `values` is a Map from each name to its value.
  return function evaluate(tree, values) {
    if (typeof tree !== "object") return present(tree);
    if ("name" in tree) return present(values.get(tree.name));
    return present(apply(tree, tree.arguments.map((argument) => evaluate(argument, values))));
  };
})();
