// Downloads, in the CSV that `tables/writer.py` writes: text that would be a formula gets a ' first.

const formula = new RegExp(`^ *(${data.formula})`);

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = value.replace(formula, "'$1");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function downloadCsv(name, rows) {
  const lines = rows.map((row) => `${row.map(csvCell).join(",")}\n`);
  // Without the byte order mark, Excel does not read UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
  element("a", "", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
