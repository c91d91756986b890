// Counts saved ratings towards the study's minimum.

const bar = document.getElementById("study-progress");
const progress = bar.querySelector("progress");
const count = bar.querySelector("b");
const forms = [...document.querySelectorAll("form.stars")];
const onPage = new Set(forms.map((form) => Number(form.dataset.item)));
const rated = new Set(forms.filter((form) => form.dataset.stars).map((form) => Number(form.dataset.item)));
const elsewhere = Number(count.textContent) - rated.size;

document.addEventListener("rating:saved", ({ detail: { item, stars } }) => {
  // A save left over from the page before may or may not be in the count, which only the server knows.
  if (!onPage.has(item)) return location.reload();
  if (stars) rated.add(item);
  else rated.delete(item);
  count.textContent = progress.value = elsewhere + rated.size;
  bar.querySelector("button").disabled = elsewhere + rated.size < progress.max;
});
