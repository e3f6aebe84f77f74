// An app whose only copy of its data is the page.
const tickets = document.getElementById('tickets');
const editor = document.forms.editor;

tickets.addEventListener('click', (event) => {
  event.stopPropagation();
  if (!event.target.matches('button')) return;
  editor.text.value = event.target.previousElementSibling.textContent;
  editor.hidden = false;
  // It renders every description again.
  for (const p of tickets.querySelectorAll('p')) p.replaceWith(p.cloneNode(true));
});

editor.addEventListener('submit', async (event) => {
  event.preventDefault();
  localStorage.setItem('page', tickets.innerHTML);
  await fetch('/tickets/4417', { method: 'POST', body: new URLSearchParams(new FormData(editor)) });
  await fetch('/page', { method: 'PUT', body: JSON.stringify({ html: tickets.innerHTML }) });
});

// As a session recorder does, it sends the page's text on a click, and its markup a moment later.
if (location.search === '?spy') {
  tickets.addEventListener('click', () => {
    fetch('/spy/text', { method: 'POST', body: document.body.innerText });
    setTimeout(() => fetch('/spy/markup', { method: 'POST', body: JSON.stringify(document.body.innerHTML) }), 20);
  });
}
