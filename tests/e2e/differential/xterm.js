// xterm.js's side of the differential test. It speaks as tests/unit/term/render.c does.
const { Terminal } = require("@xterm/headless");
const readline = require("node:readline");

const ATTRIBUTES = [
  "isBold", "isDim", "isItalic", "isBlink", "isInverse", "isInvisible", "isStrikethrough",
  "isOverline",
];

function color(isDefault, isRgb, value) {
  return isDefault ? 0 : ((isRgb ? 2 : 1) << 24) | value;
}

function renderCell(cell) {
  return [
    cell.getWidth() === 0 ? "" : cell.getChars() || " ",
    color(cell.isFgDefault(), cell.isFgRGB(), cell.getFgColor()),
    color(cell.isBgDefault(), cell.isBgRGB(), cell.getBgColor()),
    ATTRIBUTES.reduce((bits, name, bit) => bits | (cell[name]() ? 1 << bit : 0), 0),
    cell.isUnderline() ? 1 : 0,
  ];
}

function renderLines(buffer, first, length, cols) {
  return Array.from({ length }, (_, row) =>
    Array.from({ length: cols }, (_, col) => renderCell(buffer.getLine(first + row).getCell(col))));
}

function render({ buffer: { active, normal }, cols, rows }) {
  return {
    history: renderLines(normal, 0, normal.baseY, cols),
    screen: renderLines(active, active.baseY, rows, cols),
    cursor: [active.cursorY, Math.min(active.cursorX, cols - 1)],
  };
}

async function runCase(steps) {
  const [[cols, rows]] = steps;
  const terminal = new Terminal({
    cols, rows, scrollback: 10000, allowProposedApi: true, reflowCursorLine: true, logLevel: "off",
  });
  const states = [];
  for (const [cols, rows, encoded] of steps) {
    terminal.resize(cols, rows);
    await new Promise((done) => terminal.write(Buffer.from(encoded, "base64"), done));
    states.push(render(terminal));
  }
  terminal.dispose();
  return states;
}

async function main() {
  for await (const line of readline.createInterface({ input: process.stdin }))
    console.log(JSON.stringify(await runCase(JSON.parse(line))));
}

main();
