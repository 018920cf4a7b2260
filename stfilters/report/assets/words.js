// Writing numbers, times, figures and names, and searching among words.
"use strict";

const formatCount = new Intl.NumberFormat("en").format;
const shortCount = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 2 }).format;
const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
const joined = (parts, joint = " · ") => parts.filter(Boolean).join(joint);
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const spaced = (name) => name.replace(/[-_]/g, " ");

function percent(part, whole) {
  const share = (100 * part) / whole;
  if (share > 0 && share < 1) return "under 1%";
  return share > 99 && share < 100 ? "over 99%" : `${Math.round(share)}%`;
}

/** A function from Unix seconds to text. Its `range` takes two times. */
function timeFormat(fields) {
  const format = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...fields });
  const range = (from, to) => format.formatRange(from * 1000, to * 1000);
  return Object.assign((time) => format.format(time * 1000), { range });
}

const formatYear = timeFormat({ year: "numeric" });
const formatMonth = timeFormat({ year: "numeric", month: "short" });
const formatDay = timeFormat({ dateStyle: "medium" });
const formatMinute = timeFormat({ dateStyle: "medium", timeStyle: "short" });
const formatClock = timeFormat({ timeStyle: "short" });
const formatDayOfYear = timeFormat({ day: "numeric", month: "short" });

/** Between Unix seconds and ISO 8601. What is no time gives NaN. */
const secondsOf = (stamp) => Date.parse(stamp) / 1000;
const stampOf = (time) => new Date(time * 1000).toISOString().replace(".000", "");

function valueText(value, unit) {
  if (Array.isArray(value)) return value.map((item) => valueText(item, unit)).join(", ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "object") return JSON.stringify(value);
  if (/^\d{4}-\d\d-\d\d$/.test(value) && !isNaN(secondsOf(value))) return formatDay(secondsOf(value));
  // Degrees are the one unit that a schema names by direction.
  const opposite = { north: "south", east: "west" }[unit];
  if (opposite && typeof value === "number") return `${Math.abs(value)}° ${value < 0 ? opposite : unit}`;
  return joined([typeof value === "number" ? formatCount(value) : value, unit], " ");
}

const qualifiersOf = (figure) => ["at_least", "approximate", "feared"].filter((name) => figure[name]).map(spaced);

/** Such as "at least 12". "Dozens", which is both at least and about 24, is "at least 24 or so". */
function figureText({ value, at_least, approximate, feared }, unit) {
  const before = at_least ? "at least" : approximate && "about";
  return joined([before, valueText(value, unit), at_least && approximate && "or so", feared && "feared"], " ");
}

const countryNames = new Intl.DisplayNames("en", { type: "region" });
const countryName = (code) => (/^[A-Z]{2}$/.test(code) ? countryNames.of(code) : code);

// The letters that Unicode does not take apart into a plain one and its accent.
const PLAIN_LETTERS = { ß: "ss", ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe", "’": "'" };

const folded = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/[ßøłđıæœ’]/g, (letter) => PLAIN_LETTERS[letter]);

/** What is searched of some texts. "Köln" is there as "koln" and as "koeln". */
function searchable(texts) {
  const text = joined(texts, "\n").normalize("NFD");
  return folded(text.includes("\u0308") ? `${text}\n${text.replaceAll("\u0308", "e")}` : text);
}

// Of the scripts that leave a space between words.
const LETTER = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}]";

/**
 * A test of whether a `searchable` text holds all the words of the query. Each may start or end a longer word, as in
 * "flooding", "Hochwasser" and "#prayforboston", but "koln" is not found in "Skolnik".
 */
function searchFor(query) {
  const words = folded(query)
    .split(/[\s,"“”„]+/)
    .filter(Boolean);
  const literals = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const patterns = literals.map((word) => new RegExp(`(?<!${LETTER})${word}|${word}(?!${LETTER})`, "u"));
  return (text) => patterns.every((pattern) => pattern.test(text));
}
