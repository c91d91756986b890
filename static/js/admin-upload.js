// Refuses files that are over the limit before they are sent. The server checks too.
const input = document.getElementById("files");
input.addEventListener("change", () => {
  const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
  const tooLarge = bytes > input.dataset.megabytes * 1e6;
  input.setCustomValidity(tooLarge ? document.getElementById("limits").textContent : "");
  input.reportValidity();
});
