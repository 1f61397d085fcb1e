"use strict";

// The address holds all that is shown, as in #f007?q=crash&sort=-hits. Text reaches the page only as text nodes.

const $ = selector => document.querySelector(selector);
const overviewTitle = document.title;
const headings = [...document.querySelectorAll("th[data-key]")];
const collator = new Intl.Collator("en", {numeric: true});
const detailScripts = document.querySelectorAll("script.details");

const findings = [...$("#findings").tBodies[0].rows].map((row, i) => {
  const cells = [...row.cells].map(cell => cell.textContent.trim());
  const labels = [...row.querySelectorAll(".label")].map(label => label.textContent);
  const [id, title, target, kind, hits] = cells;
  const merged = row.dataset.merged.split(" ").filter(Boolean);
  return {
    row, cells, labels, merged, target, kind, hits,
    id: row.dataset.id,
    link: row.querySelector("a"),
    details: () => JSON.parse(detailScripts[i].textContent),
    text: [id, title, target, kind, ...merged, row.dataset.words, row.dataset.known].join(" ").toLowerCase(),
    tags: [`target:${target}`, `kind:${kind}`, ...labels.map(label => `is:${label}`)].map(unquoted),
  };
});

let listed = findings; // those in the table, in its order
let listedFor = "";    // the address that the table was last arranged for
let opened = null;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function unquoted(term) { return term.replaceAll('"', "").toLowerCase(); }

function readAddress() {
  const [, place, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  const id = place.startsWith("f") ? new URLSearchParams(`id=${place.slice(1)}`).get("id") : "";
  const parameters = new URLSearchParams(query);
  return {id, q: parameters.get("q") ?? "", sort: parameters.get("sort") ?? ""};
}

function addressOf({id, q, sort}) {
  const query = new URLSearchParams(Object.entries({q, sort}).filter(([, value]) => value)).toString();
  return `#${id ? "f" + encodeURIComponent(id) : ""}${query ? "?" + query : ""}`;
}

// change alters the filter or the sort, without adding to the browser's history.
function change(changes) {
  history.replaceState(null, "", addressOf({...readAddress(), ...changes}));
  show();
}

function matches(finding, term) {
  return /^(target|kind|is):/.test(term) ? finding.tags.includes(term) : finding.text.includes(term);
}

function arrangeTable({q, sort}) {
  const terms = (q.match(/(?:"[^"]*"?|[^\s"])+/g) ?? []).map(unquoted);
  const column = headings.findIndex(heading => heading.dataset.key === sort.replace(/^-/, ""));
  const sign = sort.startsWith("-") ? -1 : 1;
  const order = column < 0 ? () => 0 : (a, b) => sign * collator.compare(a.cells[column], b.cells[column]);
  listed = findings.filter(finding => terms.every(term => matches(finding, term))).sort(order);
  for (const finding of listed) finding.link.href = addressOf({id: finding.id, q, sort});
  $("#findings").tBodies[0].replaceChildren(...listed.map(finding => finding.row));
  headings.forEach((heading, i) => heading.ariaSort = i !== column ? null : sign > 0 ? "ascending" : "descending");
  $("#shown").value = `${listed.length} of ${findings.length} shown`;
  if ($("#filter").value !== q) $("#filter").value = q;
}

// inline returns the nodes of a line of Markdown, which may have escapes and code.
function inline(line) {
  return [...line.matchAll(/\\(.)|`([^`]+)`|[^\\`]+|./g)].map(([text, escaped, code]) =>
    code ? element("code", {}, code) : escaped ?? text);
}

function codeBlock(language, lines) {
  const marks = new Map([["diff", {"+": "added", "-": "removed"}], ["values", {"!": "removed"}]]).get(language) ?? {};
  const nodes = lines.flatMap(line =>
    [marks[line[0]] ? element("span", {className: marks[line[0]]}, line) : line, "\n"]);
  const wraps = language === "sh" || language === "" && lines.length === 1;
  const block = element("pre", {tabIndex: 0, className: wraps ? "wraps" : ""}, ...nodes);
  block.normalize();
  return block;
}

// blocks returns the nodes of the Markdown that document.go writes, without its title.
function blocks(markdown) {
  const nodes = [];
  for (const lines = markdown.split("\n"); lines.length > 0;) {
    const line = lines.shift();
    const [, fence, language] = line.match(/^(`{3,})(.*)$/) ?? [];
    if (fence) {
      const end = lines.indexOf(fence);
      nodes.push(codeBlock(language, lines.splice(0, end < 0 ? lines.length : end)));
      lines.shift();
    } else if (line.startsWith("## ")) {
      nodes.push(element("h2", {}, ...inline(line.slice(3))));
    } else if (line.startsWith("- ")) {
      if (nodes.at(-1)?.tagName !== "UL") nodes.push(element("ul"));
      nodes.at(-1).append(element("li", {}, ...inline(line.slice(2))));
    } else if (line && !line.startsWith("# ")) {
      nodes.push(element("p", {}, ...inline(line)));
    }
  }
  return nodes;
}

// copy works where navigator.clipboard does not: on a page that a CI server gives over plain HTTP.
function copy(text) {
  const give = event => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", give);
  const done = document.execCommand("copy");
  document.removeEventListener("copy", give);
  $("#copied").value = done ? "Copied." : "The browser did not allow that. The files include report.md.";
}

function showDetails(finding) {
  const details = finding.details();
  const {found, known} = finding.row.dataset;
  $("#about").replaceChildren(
    ...finding.labels.flatMap(label => [element("span", {className: `label ${label}`}, label), " "]),
    `Finding ${finding.id} came after ${found}, and has ${finding.hits} hit${finding.hits === "1" ? "" : "s"}.`,
    known ? ` It is known: ${known}` : "");
  $("#copy").onclick = () => copy(details.markdown);
  $("#download").href = `data:application/zip;base64,${details.zip}`;
  $("#download").download = `finding-${finding.id}.zip`;
  $("#copied").value = details.leftOut ? `Only the finding's folder has ${details.leftOut.join(", ")}.` : "";
  $("#pictures").replaceChildren(...(details.pictures ?? []).map(({name, data}) => element("figure", {},
    element("img", {src: `data:image/png;base64,${data}`, alt: name}),
    element("figcaption", {}, name.replace(".png", "")))));
  $("#report").replaceChildren(...blocks(details.markdown), ...blocks(details.history));
}

function showFinding(address) {
  const {id} = address;
  opened = findings.find(finding => finding.id === id) ?? findings.find(finding => finding.merged.includes(id));
  $("#finding h1").textContent = opened ? opened.link.textContent : `This campaign has no finding ${id}`;
  document.title = opened ? `${opened.id}: ${opened.link.textContent}` : overviewTitle;
  const wasMerged = opened && opened.id !== id;
  $("#notice").textContent = wasMerged ? `Finding ${id} had the same cause, and was merged into this one.` : "";
  $("#back").href = addressOf({...address, id: ""});
  const at = listed.indexOf(opened);
  for (const [link, neighbour] of [[$("#previous"), listed[at - 1]], [$("#next"), listed[at + 1]]]) {
    if (at >= 0 && neighbour) link.href = neighbour.link.href;
    else link.removeAttribute("href");
  }
  $("#finding article").hidden = !opened;
  if (opened) showDetails(opened);
  scrollTo(0, 0);
  $("#finding h1").focus();
}

function show() {
  const address = readAddress();
  const table = addressOf({...address, id: ""});
  if (listedFor !== table) arrangeTable(address);
  listedFor = table;
  $("#overview").hidden = Boolean(address.id);
  $("#finding").hidden = !address.id;
  if (address.id) return showFinding(address);
  document.title = overviewTitle;
  opened?.link.focus(); // so that the reader is back where they left the table
  opened?.link.scrollIntoView({block: "center"});
  opened = null;
}

for (const heading of headings) {
  const {key} = heading.dataset;
  heading.querySelector("button").onclick = () => change({sort: readAddress().sort === key ? `-${key}` : key});
}
for (const link of document.querySelectorAll("a[data-filter]")) {
  const {target, filter} = link.dataset;
  const name = target?.replaceAll('"', "").replace(/.*\s.*/, '"$&"');
  link.href = addressOf({q: target ? `target:${name} ${filter}` : filter});
  link.onclick = () => $("#all").scrollIntoView();
}
$("#filter").oninput = event => change({q: event.target.value});
addEventListener("hashchange", show);
addEventListener("keydown", event => {
  if (event.key === "Escape" && readAddress().id) $("#back").click();
});
show();
