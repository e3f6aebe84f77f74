// Behaviour that the apps' markup asks for by attribute.
document.addEventListener('click', (event) => {
  const button = event.target instanceof Element ? event.target.closest('button') : null;
  if (!button) return;
  const { confirm: question, opens, closes, back } = button.dataset;
  if (question && !window.confirm(question)) event.preventDefault();
  const dialog = opens ? document.getElementById(opens) : null;
  if (dialog instanceof HTMLDialogElement) dialog.showModal();
  if (closes !== undefined) button.closest('dialog')?.close();
  if (back !== undefined) history.back();
});
