// Has a blank page send a request, which nothing answers, and draw some controls.
(async () => {
  document.body.innerHTML = `<h1>a</h1><form><label>a <input></label><input type="checkbox">
    <select><option>a</select><button>a</button><a href="#">a</a></form>`;
  await fetch('http://warm-up.invalid/', { mode: 'no-cors' }).catch(() => null);
  for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
})();
