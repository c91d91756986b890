// Shows only the field that the chosen kind of subset uses.
document.addEventListener("DOMContentLoaded", () => {
  const subset = document.getElementById("id_subset");
  if (!subset) return;
  const fields = { "most-rated": "most_rated", genres: "genres", films: "chosen_films" };
  const show = () => {
    for (const [kind, name] of Object.entries(fields)) {
      const row = document.querySelector(`.form-row.field-${name}`);
      row.hidden = kind !== subset.value && !row.matches(".errors");
    }
  };
  subset.addEventListener("change", show);
  addEventListener("load", show); // once the autocomplete boxes have measured themselves
});
