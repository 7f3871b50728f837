// What is typed into a field, read by the rules of engine/tables/numbers.py and typed.py.
"use strict";

const { model, words, narrow } = JSON.parse(document.getElementById("data").textContent);

class Refusal extends Error {}

const PLAIN = /^[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$/;
const GROUPED = /^[+-]?[1-9][0-9]{0,2}([, '])[0-9]{3}(?:\1[0-9]{3})*(?:\.[0-9]*)?$/;
const CENSORED = /^(<=?|>=?|[≤≥≦≧⩽⩾])\s*(.+)$/;

function fill(template, fields) {
  return template.replace(/\{(\w+)\}/g, (whole, name) => fields[name]);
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
  const text = narrowed(typed).replace(/。/g, ".").replace(/’/g, "'").trim();
  const swapped = text.replace(/[.,]/g, (mark) => (mark === "." ? "," : "."));
  const found = (text.includes(",") ? [text, swapped] : [text]).map(withPoint);
  return [...new Set(found)].filter((value) => value !== null);
}

function readCensored(text, policy) {
  const found = CENSORED.exec(narrowed(text).trim());
  const limits = found ? readings(found[2]) : [];
  if (limits.length !== 1) return null;
  return policy === "half" && "<≤≦⩽".includes(found[1][0]) && limits[0] > 0 ? limits[0] / 2 : limits[0];
}

function isDeclaredMissing(variable, text) {
  const numbers = readings(text);
  const tidy = narrowed(text).trim().toLowerCase().replace(/\s+/g, " ");
  return variable.missing.some((key) => key === tidy || (numbers.length === 1 && withPoint(key) === numbers[0]));
}

// For a category, the text is the position of the chosen level.
function parseValue(variable, text) {
  const field = variable.title;
  if (!text.trim()) throw new Refusal(fill(words.empty, { field }));
  if (variable.category) return Number(text);
  if (isDeclaredMissing(variable, text)) throw new Refusal(fill(words.missing, { field, text }));
  const limit = variable.censored ? readCensored(text, variable.censored) : null;
  if (limit !== null) return limit;
  const numbers = readings(text);
  if (numbers.length === 1) return numbers[0];
  const [whole, fraction] = numbers;
  const problem = fill(numbers.length ? words.ambiguous : words.notNumber, { text, whole, fraction });
  throw new Refusal(fill(words.problem, { field, problem }));
}
