"use strict";
// Users' text reaches the page only as text nodes.
const byId = (id) => document.getElementById(id);
const runs = JSON.parse(byId("data").textContent);
const LISTED = 200;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter((child) => child !== undefined && child !== false));
  return element;
}

function fold(title, body, open) {
  const details = make("details", "", make("summary", "", title), body);
  details.open = open;
  return details;
}

function hitView(hit) {
  const lost = hit.fate && hit.fate !== "returned";
  return make("div", "hit",
    make("b", "", hit.rank ? `${hit.rank}. ${hit.id}` : hit.id),
    hit.rank > 0 && make("span", "dim", ` ${hit.score.toPrecision(4)}`),
    hit.returned && make("span", hit.fate ? "tag good" : "tag dim", hit.fate ? "returned, gold" : "returned"),
    lost && make("span", "tag bad", `gold, lost to the ${hit.fate}`),
    hit.passage && make("p", "dim", hit.passage));
}

function open(query, button) {
  byId("list").querySelector(".open")?.classList.remove("open");
  button.classList.add("open");
  const parts = [make("h3", "", query.id), fold("Text", make("div", "text", query.text), query.text.length < 800)];
  if (query.drawing) {
    const svg = new DOMParser().parseFromString(query.drawing, "image/svg+xml").documentElement;
    parts.push(make("div", "drawing scroll", svg));
  }
  for (const block of query.blocks ?? []) {
    parts.push(fold(block.node, make("pre", "", block.text), block.text.length < 600));
  }
  if (query.hits) {
    parts.push(fold("Documents, each with its best passage", make("div", "", ...query.hits.map(hitView)), true));
  }
  byId("detail").replaceChildren(...parts);
}

function searchable(query) {
  query.searchable ??= [query.id, query.text,
    ...(query.hits ?? []).flatMap((hit) => [hit.id, hit.passage ?? ""]),
    ...(query.blocks ?? []).map((block) => block.text)].join("\n").toLowerCase();
  return query.searchable;
}

function list() {
  const all = runs[byId("run").selectedIndex] ?? [];
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const sign = { id: 0, worst: 1, best: -1 }[byId("order").value];
  const found = all.filter((query) => words.every((word) => searchable(query).includes(word)));
  found.sort((a, b) => sign * ((a.score ?? 0) - (b.score ?? 0)));
  const buttons = found.slice(0, LISTED).map((query) => {
    const button = make("button", "",
      query.score !== undefined && make("span", "n", query.score.toFixed(2)),
      make("b", "", query.id), make("small", "", query.text.slice(0, 100)));
    button.onclick = () => open(query, button);
    return button;
  });
  byId("count").textContent = `${found.length} of ${all.length}` + (found.length > LISTED ? `; the first ${LISTED} are listed` : "");
  byId("list").replaceChildren(...buttons);
  byId("detail").replaceChildren();
  buttons[0]?.click();
}

byId("search").value = new URLSearchParams(location.search).get("q") ?? "";
for (const id of ["search", "order", "run"]) byId(id).oninput = list;
list();
