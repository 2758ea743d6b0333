"use strict";
const form = root.querySelector("form");
const controls = [...root.querySelectorAll(".field input, .field select")];
const totalControl = root.querySelector(".total input");

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

function read(control, { label, choices, codes, required, notNegative }, faults) {
  let text = choices.length ? choices[control.selectedIndex][0] : control.value.trim();
  let number = NUMBER.test(text) ? Number(text) : NaN;
  if (codes.includes(number) || codes.includes(text.toLowerCase())) [text, number] = ["", NaN];
  if (choices.length) return text || null;
  let fault = "";
  if (text && !Number.isFinite(number)) fault = `Enter a number such as 12.5 for ${label}.`;
  else if (number < 0 && notNegative) fault = `Enter 0 or more for ${label}.`;
  control.setAttribute("aria-invalid", fault !== "");
  if (fault) faults.unshift(fault);
  else if (!text && required) faults.push(`Enter a value for ${label}.`);
  return text ? number : null;
}

function entered(faults) {
  const values = rule.fields.map((field, i) => read(controls[i], field, faults));
  if (!totalControl) return values;
  const field = { label: "the sample's total", choices: [], codes: [], required: true, notNegative: true };
  const total = read(totalControl, field, faults);
  if (total === 0) faults.push("A sample in which nothing was counted cannot be scored.");
  return values.map((value, i) => (value !== null && rule.fields[i].divided ? value / total : value));
}

function rangeWarning({ range, unit }, value) {
  const [low, high] = range ?? [null, null];
  if (value === null || !(value < (low ?? -Infinity) || value > (high ?? Infinity))) return "";
  const ends = low === null ? `at most ${high}` : high === null ? `at least ${low}` : `${low} to ${high}`;
  return `Outside the rule's range of ${`${ends} ${unit}`.trim()}. Check the value and its unit.`;
}

const signedText = (x, digits) => (x < 0 ? "−" : "") + Math.abs(x).toFixed(digits);

// As many decimals as it takes for the totals shown to compare like the true ones: with every cut,
// and with each other.
function scoreDigits(totals) {
  const cuts = [...rule.borders, ...rule.groups.map(({ start }) => start)];
  const ranks = (xs) => xs.map((x) => [cuts.filter((cut) => x >= cut).length, xs.filter((y) => x - y > 1e-9).length]).join();
  let digits = rule.decimals;
  while (digits < 20 && ranks(totals.map((x) => Number(x.toFixed(digits)))) !== ranks(totals)) digits += 1;
  return digits;
}

// Two digits of the distance from 0% or 100%, and at least one decimal, as on the card.
function percent(share) {
  if (share < 0.0001 || share > 0.9999) return share < 0.5 ? "<0.01%" : ">99.99%";
  const distance = Number((100 * Math.min(share, 1 - share)).toPrecision(2));
  return `${(100 * share).toFixed(Math.max(1, 1 - Math.floor(Math.log10(distance))))}%`;
}

function show(name, text, exact, aside = "") {
  const output = form.elements[name];
  output.textContent = text;
  output.dataset.value = exact;
  output.nextElementSibling.textContent = aside;
}

function askFor(gaps, purpose) {
  const labels = gaps.map((i) => rule.fields[i].label);
  root.querySelector(".measure").textContent = gaps.length ? `${purpose}, measure: ${labels.join("; ")}.` : "";
  root.classList.toggle("undecided", gaps.length > 0);
  controls.forEach((control, i) => control.classList.toggle("wanted", gaps.includes(i)));
}

const groupOf = ([total]) => rule.groups.filter(({ start }, i) => i === 0 || total >= start).pop();

const WRITERS = {
  score: (score, totals) => signedText(score, scoreDigits(totals)),
  share: percent,
  value: (value) => signedText(value, rule.valueDecimals),
};

function showResults(values, totals) {
  const { low, high, settled, telling } = reach(values, totals);
  const moves = low.some((end, k) => end < high[k]);
  const betweenGroups = groupOf(low) !== groupOf(high);
  const undecided = betweenGroups || (!settled && rule.outputs.some(({ form }) => form === "label"));
  // Where the risk itself is the answer, any range leaves that open.
  const open = undecided || !settled || (rule.leadsWithRisk && !rule.groups.length && moves);
  askFor(open ? values.map((_, i) => i).filter((i) => telling[i]) : [], undecided ? "To decide" : "To narrow the range");
  const [now, least, most] = [totals, low, high].map(answers);
  rule.outputs.forEach(({ name, form, steady }, i) => {
    if (form === "label") return show(name, settled ? now[i] : "cannot be decided", now[i]);
    const write = WRITERS[form];
    const figure = write(now[i], totals);
    // The ends of a total's range say nothing of a probability that rises and then falls.
    if (!steady) return show(name, open ? "–" : figure, now[i], moves ? "Gaps could change this" : "");
    const ranges = form === "score" ? least[i] < most[i] : moves;
    const range = ranges ? `${write(least[i], low)} to ${write(most[i], high)}` : "";
    // While gaps leave the answer open, a single figure would reassure, so the range takes its place.
    if (open) show(name, range || figure, now[i]);
    else show(name, figure, now[i], range && `Gaps allow ${range}`);
  });
  if (!rule.groups.length) return;
  const { name, action } = groupOf(totals);
  const span = `Gaps allow ${groupOf(low).name} to ${groupOf(high).name}`;
  if (betweenGroups) show("group", "cannot be decided", name, span);
  else show("group", name, name, action ?? "");
}

function update({ untouched }) {
  // An empty form must not read as a verdict on a sample whose values are all missing.
  const faults = untouched && controls.length ? ["Enter the sample's values."] : [];
  const values = entered(faults);
  const points = []; // by row, and then by total
  const sums = rule.starts.map(() => 0);
  for (const term of terms) {
    const earned = term.points(values);
    (points[term.row] ??= sums.map(() => 0))[term.total] += earned;
    sums[term.total] += earned;
  }
  root.querySelectorAll(".points").forEach((cell, i) => {
    const texts = (points[i] ?? []).map((x, k) => `${rule.owners[k] ?? ""} ${x > 0 ? "+" : ""}${signedText(x, rule.decimals)}`);
    cell.textContent = faults.length ? "" : texts.join(", ").trim();
  });
  root.querySelectorAll(".warning").forEach((cell, i) => {
    cell.textContent = rangeWarning(rule.fields[i], values[i]);
  });
  const gaps = values.filter((value) => value === null).length;
  const gapNote = gaps ? `Missing: ${gaps} of ${values.length} values.` : "";
  root.querySelector(".status").textContent = faults[0] ?? gapNote;
  root.classList.toggle("untouched", untouched);
  if (!faults.length) return showResults(values, sums.map((sum, k) => sum + rule.starts[k]));
  for (const { name } of root.querySelectorAll("output")) show(name, "–", "");
  askFor([]);
}

form.addEventListener("input", () => update({ untouched: false }));
form.addEventListener("submit", (event) => event.preventDefault());
root.querySelector("button")?.addEventListener("click", () => {
  form.reset();
  update({ untouched: true });
});
update({ untouched: true });
