// A page is LIBRARY.html?CASE. What the application believes is in window.state, and is never drawn.
export const COUNTRIES = (
  "Albania Algeria Argentina Australia Austria Belgium Brazil Canada Chile China Colombia Denmark Egypt " +
  "Finland France Germany Ghana Greece Guinea Guinea-Bissau Hungary Iceland India Indonesia Ireland Italy Japan Kenya Korea " +
  "Mexico Morocco Niger Nigeria Norway Peru Poland Portugal Spain Sweden Thailand Turkey Uganda Vietnam Zambia"
).split(" ");
export const OPTIONS = COUNTRIES.map((label) => ({ label, value: label.toLowerCase() }));
export const TASKS = ["Alpha", "Bravo", "Charlie", "Delta", "Echo"];
export const people = (n) =>
  Array.from({ length: n }, (_, i) => ({
    id: i + 1,
    name: `Person ${i + 1}`,
    city: COUNTRIES[(i * 7) % 44],
    age: 20 + ((i * 13) % 50),
  }));
/** Answered after 300 ms. */
export const search = (q) =>
  fetch("/after?ms=300").then(() =>
    OPTIONS.filter((o) => o.label.toLowerCase().includes(q.toLowerCase())),
  );
export const root = document.getElementById("root");
export const chosen = location.search.slice(1);
export const set = (value) => {
  window.state = value;
};
window.state = null;
