// Refuses a file that is too large before any of it is sent.
const input = document.querySelector("input[data-most]");
input.addEventListener("change", () => {
  input.setCustomValidity(input.files[0]?.size > Number(input.dataset.most) ? input.dataset.tooLarge : "");
  if (input.files.length) input.reportValidity();
});
