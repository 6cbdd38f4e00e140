/** Each colour in a light theme and in a dark one. */
const COLOURS = {
  text: ["#1c1d22", "#ececf1"],
  muted: ["#5d606b", "#a4a7b4"],
  surface: ["#fff", "#1d1e24"],
  inset: ["#f5f5f7", "#26272f"],
  border: ["#dedfe5", "#3a3c47"],
  accent: ["#4a44d4", "#a5a2ff"],
  "on-accent": ["#fff", "#15143a"],
  danger: ["#b9261c", "#ff9b91"],
  success: ["#14713d", "#6fd49a"],
} as const;

const colours = (pick: (light: string, dark: string) => string): string =>
  Object.entries(COLOURS)
    .map(([name, [light, dark]]) => `--${name}: var(--askance-${name}, ${pick(light, dark)});`)
    .join("");

// Text is clipped to its own box, since stacked combining marks would paint over what is near.
const CSS = `
:host {
  display: block;
  color-scheme: light dark;
  ${colours((light) => light)}
  --radius: var(--askance-radius, 8px);
  --edge: color-mix(in srgb, var(--muted) 45%, var(--border)) }
@media (prefers-color-scheme: dark) { :host { ${colours((_, dark) => dark)} } }
@supports (color: light-dark(#000, #fff)) {
  :host { ${colours((light, dark) => `light-dark(${light}, ${dark})`)} } }
:host([hidden]), [hidden], [part~=hint]:empty, .fields:empty { display: none !important }
* { box-sizing: border-box; min-width: 0 }
p, dl, dd, ul, fieldset, legend { margin: 0; padding: 0; border: 0 }
p, bdi, code, legend, label span { white-space: pre-wrap }
p, dt, dd, .top, [part~=label], [part~=panel], label span { overflow: clip; overflow-clip-margin: 4px }
code, .code { font: .9em/1.5 var(--askance-mono, ui-monospace, Menlo, Consolas, monospace) }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
:disabled:not(fieldset) { opacity: .6; cursor: default }
.quiet, [role=alert]:empty {
  position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
[part~=list], [part~=card], .fields, .stack { display: grid; gap: 14px; position: relative }
.stack { gap: 8px }
.row, .top, [part~=actions] { display: flex; flex-wrap: wrap; gap: 8px }

[part~=card] {
  padding: 16px; border: 1px solid var(--border); border-radius: calc(var(--radius) * 1.5);
  background: var(--surface); color: var(--text); line-height: 1.45; overflow-wrap: anywhere;
  container-type: inline-size }
[part~=pending] { box-shadow: 0 4px 16px -6px #0002 }
[part~=settled] { gap: 8px; padding-block: 12px; font-size: .94em }
.top { gap: 2px 10px; align-items: baseline; font-size: .84em; color: var(--muted) }
[part~=status] { font-weight: 600 }
[part~=status]::before {
  content: ""; display: inline-block; width: 8px; height: 8px; margin-inline-end: 7px;
  border-radius: 50%; background: currentColor }
[part~=pending] [part~=status] { color: var(--accent) }
:is([part~=approved], [part~=edited], [part~=answered]) [part~=status] { color: var(--success) }
[part~=rejected] [part~=status] { color: var(--danger) }
[part~=source] { flex: auto }
[part~=pending] [part~=title] { margin-top: -6px; font-size: 1.07em; font-weight: 600 }
.fields:empty + [part~=edit] { margin-top: -6px }
[part~=note], .nested { padding-inline-start: 12px; border-inline-start: 2px solid var(--border) }
[part~=header] { color: var(--muted); font-size: .75em; font-weight: 600; text-transform: uppercase }
summary { width: fit-content; color: var(--muted); font-size: .9em; line-height: 24px; cursor: pointer }
details > div, [part~=preview] { margin-block: 6px 4px }

[part~=panel] {
  display: block; padding: 10px 12px; border-radius: var(--radius); background: var(--inset);
  color: var(--text) }
dl { display: grid; grid-template-columns: fit-content(35%) 1fr; gap: 6px 16px }
dt, small, [part~=hint] { color: var(--muted); font-weight: 400 }
ul { padding-inline-start: 1.1em }
li + li > dl { margin-top: 8px }
mark {
  margin: 0 1px; padding: 0 3px; border: 1px solid; border-radius: 4px;
  background: none; color: var(--danger); font: .75em monospace }
@container (width < 340px) {
  dl { display: block }
  dt { font-size: .88em }
  dd + dt { margin-top: 6px }
  dd > dl { padding-inline-start: 12px }
  [part~=actions] > * { flex: auto }
}

[part~=review] { font-size: .94em }
:is([part~=vote], [part~=earlier]) + div, [part~=earlier] > div { margin-top: 6px }
[part~=vote] > [part~=note] { margin-top: 4px }
[part~=private] { border-inline-start-style: dotted; color: var(--muted) }
[part~=progress] { font-weight: 500 }

[part~=label] { display: block; margin-bottom: 6px; font-weight: 500 }
small, [part~=hint], [part~=error] { font-size: .9em }
[part~=field] > [part~=hint] { margin: -4px 0 6px }
[part~=field] > .quiet + [part~=hint] { margin-top: 0 }
[part~=error] span { display: block; color: var(--danger); scroll-margin: 24px }
[part~=field] > [part~=error] span { margin-top: 4px }
[part~=alert] span { padding: 10px 16px; border: 1px solid; border-radius: var(--radius); background: var(--surface); overflow-wrap: anywhere }
[part~=input], button, [part~=option] {
  min-height: 38px; padding: 7px 12px; border: 1px solid var(--edge); border-radius: var(--radius);
  background: var(--surface); color: inherit }
[part~=input]:not(.code), button { font: inherit }
[part~=input] { display: block; width: 100%; outline-offset: -1px }
textarea { field-sizing: content; max-height: 60vh; resize: none }
@supports not (field-sizing: content) { textarea { min-height: 4em; resize: vertical } }
textarea.code { min-height: 5em }
::placeholder { color: var(--muted) }
[part~=input][aria-invalid] { border-color: var(--danger); outline-color: var(--danger) }
[part~=option] {
  display: grid; grid-template-columns: auto 1fr; gap: 0 10px; align-content: center;
  border-color: var(--border); cursor: pointer }
[part~=option]:hover { border-color: var(--edge) }
[part~=option]:has(:checked) { border-color: var(--accent); background: color-mix(in srgb, var(--accent) 6%, var(--surface)) }
label[part~=option]:only-child { min-height: 24px; padding: 0; border: 0; background: none }
[part~=option] > [part~=hint] { grid-column: 2 }
label > input { width: 16px; height: 16px; margin: calc(.725em - 7px) 0 0; font: inherit; accent-color: var(--accent) }
.other, .item { display: flex; gap: 8px; align-items: start; width: 100% }
.other > label { flex: none }
.item > :first-child { flex: 1 }

button { padding-inline: 16px; font-weight: 500; cursor: pointer }
button:hover { background: var(--inset) }
button[part~=primary] { border-color: var(--accent); background: var(--accent); color: var(--on-accent) }
.moved > * { pointer-events: none }
[part~=actions] > small { position: absolute; bottom: 0; color: var(--danger); font-size: .75em; font-weight: 600 }
[part~=primary]:hover { opacity: .9 }
[part~=skip], [part~=rejectAndStop], [part~=remove] { border-color: transparent; color: var(--muted) }
[part~=remove] { flex: none; padding: 0 12px; font-size: 1.3em }
[part~=add], [part~=edit] {
  justify-self: start; min-height: 28px; padding: 2px 10px; border-color: var(--border);
  color: var(--accent); font-size: .9em }
@media (pointer: coarse) {
  [part~=input], button[part], label[part~=option], label[part~=option]:only-child {
    min-width: 44px; min-height: 44px }
  summary { line-height: 44px }
}
`;

let sheet: CSSStyleSheet | undefined;

/** Made on first use, and shared by every form. */
export function styleSheet(): CSSStyleSheet {
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(CSS);
  }
  return sheet;
}
