/** Light whatever the reader's theme, since a report is printed and pasted into tickets. */
export const STYLE: string = `
:root { --ink: #1c1e23; --faint: #5f6572; --line: #dfe2e8; --wash: #f4f5f7; color-scheme: light; }
.fail, .error { --tone: #c22a2a; --tint: #fdecec; }
.warning { --tone: #925700; --tint: #fff3da; }
.pass { --tone: #1a7441; --tint: #e4f5eb; }
.info { --tone: #27629f; --tint: #e8f1fb; }
* { box-sizing: border-box; margin: 0; min-width: 0; print-color-adjust: exact; }
body { background: var(--wash); color: var(--ink); overflow-wrap: anywhere;
  font: 14px/1.5 Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; }
main { max-width: 1040px; margin: auto; padding: 32px 24px; display: grid; gap: 20px; }
h1 { font-size: 26px; line-height: 1.25; letter-spacing: -0.01em; }
h2 { font-size: 18px; line-height: 1.3; }
h3 { font-size: 15px; }
h4, th, .brand { font-size: 11px; font-weight: 600; letter-spacing: 0.06em; text-transform: uppercase; color: var(--faint); }
a { color: inherit; text-decoration-color: #aab0bb; text-underline-offset: 3px; }
code { font: 12px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
img { display: block; width: 100%; border-radius: 6px; background: #2a2c31; }
ul { padding-left: 18px; }
summary { cursor: pointer; color: var(--faint); }
header { display: flex; gap: 24px; align-items: center; justify-content: space-between; }
header .badge { font-size: 18px; padding: 8px 20px; border-radius: 8px; background: var(--tone); color: #fff; }
footer, figcaption, small { font-size: 12px; color: var(--faint); font-weight: 400; }
figcaption { margin-top: 4px; }
.faint, dt { color: var(--faint); }
.badge { flex: none; padding: 1px 8px; border-radius: 4px; font-size: 12px; font-weight: 600; white-space: nowrap;
  color: var(--tone); background: var(--tint); }
.notice { padding: 10px 16px; border-radius: 8px; color: var(--tone); background: var(--tint); }
section { background: #fff; border: 1px solid var(--line); border-radius: 10px; }
section > * { padding: 16px 20px; }
section > * + * { border-top: 1px solid var(--line); }
.title { display: flex; flex-wrap: wrap; gap: 2px 10px; align-items: center; }
.stack { display: grid; gap: 8px; align-content: start; }
.beside { display: grid; gap: 20px; grid-template-columns: 42% 1fr; }
.wide { grid-template-columns: 58% 1fr; }
.model.beside { grid-template-columns: 132px 1fr; }
.strip { display: grid; gap: 10px; grid-template-columns: repeat(3, 1fr); }
.gallery { display: grid; gap: 10px; grid-template-columns: repeat(auto-fill, minmax(140px, 1fr)); }
.overview .gallery { gap: 16px 12px; }
.overview a { display: flex; flex-direction: column; align-items: start; font-size: 13px; line-height: 1.3; text-decoration: none; }
.overview b { margin-top: 6px; font-weight: 600; }
.overview a small { margin-bottom: 4px; }
.overview a .badge { white-space: normal; }
.overview td:nth-child(odd) { width: 1%; white-space: nowrap; }
.blank { width: 100%; aspect-ratio: 1; border-radius: 6px; background: var(--wash); }
.overview:not(:has(img)) .blank { display: none; }
dl { display: grid; grid-template-columns: 76px 1fr; gap: 3px 12px; align-items: baseline; font-size: 13px; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 16px 6px 0; text-align: left; vertical-align: baseline; }
th { white-space: nowrap; }
nav th:first-child { width: 1%; }
nav th:nth-child(2) { width: 42%; }
td { border-top: 1px solid var(--line); }
@media screen and (max-width: 680px) {
  main { padding: 16px 10px; }
  .beside { grid-template-columns: 1fr; }
  .model.beside { grid-template-columns: 72px 1fr; }
}
@page { margin: 14mm; }
@media print {
  body { background: none; zoom: 0.8; }
  main { display: block; max-width: none; padding: 0; }
  main > * { margin-bottom: 16px; }
  article, figure, tr, .model, nav a { break-inside: avoid; }
  .model, h4 { break-after: avoid; }
  ::details-content { content-visibility: visible; }
}
`;
