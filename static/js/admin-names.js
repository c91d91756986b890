// Select2 throws away a genre or tag that was typed but not chosen. This keeps it, unless Escape is pressed.
django.jQuery(($) => {
  for (const select of document.querySelectorAll("select[data-tags]")) {
    const box = select.parentElement;
    let key = ""; // the one being pressed
    const field = box.querySelector(".select2-search__field");
    // For screen readers: Select2 gives its field no name, and fills its list with other things than items.
    field.ariaLabel = select.labels[0].textContent;
    field.closest("ul").role = "presentation";

    const keepTyped = () => {
      const name = field.value.trim();
      field.value = "";
      if (!name) return;
      // Select2 has an option of its own for what is typed, and removes it when it likes.
      for (const option of [...select.options]) if (option.value === name) option.remove();
      $(select).append(new Option(name, name, true, true)).trigger("change");
    };

    const onKey = (event) => {
      key = event.key;
      setTimeout(() => (key = ""));
      // Until the suggestions arrive, Enter would choose one of those for earlier letters.
      if (key === "Enter" && !event.isComposing && document.querySelector(".loading-results")) {
        event.preventDefault();
        event.stopPropagation();
        keepTyped();
        $(select).select2("close");
      }
    };
    box.addEventListener("keydown", onKey, true);

    $(select).on("select2:closing", (event) => {
      const chose = event.params.args?.originalSelect2Event || key === "Enter";
      if (!chose && key !== "Escape") keepTyped();
    });
    select.form.addEventListener("submit", keepTyped);
  }
  // On closing, Select2 scrolls back to its box, which would take Save from under the pointer.
  $(".submit-row").on("mousedown", (event) => event.stopPropagation());
});
