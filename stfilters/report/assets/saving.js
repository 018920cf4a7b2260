// Saving rows as CSV, by the rules of formats/exports.py: safe to open in a spreadsheet.
"use strict";

// A cell can also start inside a text: a spreadsheet that expects ";" cuts at each of those and at each line break.
const BEFORE_FORMULA = /(?:^|(?!;-\))[;\t\r\n])[ "]*(?=[=+\-@＝＋－＠])/g;

/** Numbers stay as they are, so that -1.5 is still a number. A text gets an apostrophe wherever a formula would start. */
function csvCell(value) {
  if (typeof value === "number") return value;
  const items = [value ?? ""].flat().map((item) => (typeof item === "string" ? item : JSON.stringify(item)));
  const text = items.join(" | ").replace(BEFORE_FORMULA, "$&'");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** `columns` is [[heading, function from an item to its cell]]. The byte order mark tells Excel that this is UTF-8. */
function saveCsv(name, columns, items) {
  const rows = [columns.map(([heading]) => heading), ...items.map((item) => columns.map(([, cell]) => cell(item)))];
  const lines = rows.map((row) => `${row.map(csvCell).join(",")}\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  element("a", { href, download: `${name}.csv` }).click();
}
