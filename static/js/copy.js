// Browsers offer the clipboard only over HTTPS or on localhost. Elsewhere a click selects the text.
if (navigator.clipboard) {
  for (const button of document.querySelectorAll("button[data-copied]")) {
    button.hidden = false;
    button.addEventListener("click", async () => {
      await navigator.clipboard.writeText(button.previousElementSibling.textContent);
      button.textContent = button.dataset.copied;
    });
  }
}
