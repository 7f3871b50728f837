// What is typed into a field, read by the rules of engine/table/numbers.py and engine/cohort/typed.py.
"use strict";

const { model, guard, words, narrow } = JSON.parse(document.getElementById("data").textContent);

class Refusal extends Error {}

const PLAIN = /^[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$/;
const GROUPED = /^[+-]?[1-9][0-9]{0,2}([, '])[0-9]{3}(?:\1[0-9]{3})*(?:\.[0-9]*)?$/;
const CENSORED = /^(<=?|>=?|[≤≥≦≧⩽⩾])\s*(.+)$/;

function fill(template, fields) {
  return template.replace(/\{(\w+)\}/g, (whole, name) => fields[name]);
}

// Joined with spaces, except after Chinese punctuation.
function sentences(parts) {
  return parts.join(" ").replace(/([。？]) /g, "$1");
}

function narrowed(text) {
  return text.replace(/./g, (letter) => String.fromCharCode(narrow[letter.charCodeAt(0)] || letter.charCodeAt(0)));
}

function withPoint(text) {
  const grouped = GROUPED.exec(text);
  if (!grouped && !PLAIN.test(text)) return null;
  const value = Number(grouped ? text.split(grouped[1]).join("") : text);
  return Number.isFinite(value) ? value : null;
}

// The different numbers that the text may spell: with a decimal point, then with a decimal comma.
function readings(typed) {
  const text = narrowed(typed).replace(/。/g, ".").replace(/’/g, "'").trim().replace(/^[↑↓]+|[↑↓]+$/g, "").trim();
  const swapped = text.replace(/[.,]/g, (mark) => (mark === "." ? "," : "."));
  const values = (text.includes(",") ? [text, swapped] : [text]).map(withPoint);
  return [...new Set(values)].filter((value) => value !== null);
}

function readCensored(text, policy) {
  const match = CENSORED.exec(narrowed(text).trim());
  const limits = match ? readings(match[2]) : [];
  if (limits.length !== 1) return null;
  return policy === "half" && "<≤≦⩽".includes(match[1][0]) && limits[0] > 0 ? limits[0] / 2 : limits[0];
}

// Going through upper case makes the micro sign and the letter mu one.
function tidy(text) {
  return narrowed(text.normalize("NFC")).toUpperCase().toLowerCase().trim().replace(/\s+/g, " ");
}

// Stata stores 99.9 in single precision, so a fractional code matches in that too.
function isMissingCode({ codes, ranges }, x) {
  const within = ([low, high]) => x >= (low ?? -Infinity) && x <= (high ?? Infinity);
  return codes.some((code) => code === x || (code % 1 && Math.fround(code) === Math.fround(x))) || ranges.some(within);
}

function isDeclaredMissing(input, text) {
  const numbers = readings(text);
  return input.gapTexts.includes(tidy(text)) || (numbers.length === 1 && isMissingCode(input.missing, numbers[0]));
}

function parseMeasurement(input, text) {
  const answer = input.answers.find(([word]) => word === tidy(text));
  if (answer) return answer[1];
  const follows = ([unit]) => readings(text).length !== 1 && tidy(text).endsWith(unit) && tidy(text) !== unit;
  const [unit, factor] = input.units.find(follows) ?? ["", 1];
  const digits = unit ? tidy(text).slice(0, -unit.length).trim() : text;
  if (isDeclaredMissing(input, digits)) throw new Refusal(fill(words.code, { text: digits }));
  const limit = input.censored ? readCensored(digits, input.censored) : null;
  const numbers = limit === null ? readings(digits) : [limit];
  if (numbers.length === 1) return numbers[0] / factor;
  const [whole, fraction] = numbers;
  throw new Refusal(fill(numbers.length ? words.ambiguous : words.notNumber, { text: digits, whole, fraction }));
}

// The browser's date field gives the year first.
function parseDate(text) {
  if (!/^[12][0-9]{3}-[0-9]{2}-[0-9]{2}$/.test(text)) throw new Refusal(fill(words.notDate, { text }));
  return Date.parse(text) / 86400000;
}

// A number, a date in days, a category's position or a text; null if it is not available.
function parseEntry(input, text) {
  const field = input.title;
  if (!text.trim()) throw new Refusal(fill(words.empty, { field }));
  if (tidy(text) === "?") return null;
  if (input.kind === "category") return input.levels.indexOf(text);
  if (isDeclaredMissing(input, text)) throw new Refusal(fill(words.missing, { field, text }));
  if (input.kind === "text") return text.trim();
  try {
    return input.kind === "date" ? parseDate(text) : parseMeasurement(input, text);
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(fill(words.problem, { field, problem: error.message })) : error;
  }
}

// What was typed while the second unit was chosen. A unit that was typed outranks the choice.
function inSecondUnit(input, text) {
  const stands = ["", "?"].includes(tidy(text)) || input.units.some(([unit]) => tidy(text).endsWith(unit));
  return stands ? text : `${text} ${input.secondUnit}`;
}
