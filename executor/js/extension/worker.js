// Runs ahead of the service worker of a client's extension. That has a browser of its
// own, so its questions about tabs are answered from the trial's, over the same guarded
// socket that any client uses. FORGE_SOCKET stands for that socket's address, and
// FORGE_CLOSED_HOSTS for the model providers that it may not call.
(() => {
  const chrome = Reflect.get(globalThis, 'chrome');
  const socket = new WebSocket('FORGE_SOCKET');
  const connected = new Promise((resolve, reject) => {
    socket.onopen = resolve;
    socket.onerror = () => reject(new Error("the trial's browser is gone"));
  });
  let sent = 0;

  /**
   * @param {string} method
   * @param {object} [params]
   * @returns {Promise<any>}
   */
  async function call(method, params) {
    await connected;
    const id = ++sent;
    socket.send(JSON.stringify({ id, method, params }));
    return new Promise((resolve, reject) => {
      socket.addEventListener('message', function onMessage(event) {
        const message = JSON.parse(event.data);
        if (message.id !== id) return;
        socket.removeEventListener('message', onMessage);
        if (message.error) reject(new Error(message.error.message));
        else resolve(message.result);
      });
    });
  }

  /**
   * Tells forge too, so that the agent is not blamed if it breaks down.
   * @param {string} why
   * @returns {Promise<never>}
   */
  async function refuse(why) {
    await call('Forge.reportUnsupported', { why });
    throw new Error(why);
  }

  const closedHosts = ['FORGE_CLOSED_HOSTS'];
  const send = fetch;
  globalThis.fetch = async (resource, options) => {
    const { hostname } = new URL(resource instanceof Request ? resource.url : resource, location.href);
    if (!closedHosts.includes(hostname)) return send(resource, options);
    return refuse(`with --gateway, an extension cannot call ${hostname} itself; give Stagehand a generate function`);
  };

  /** @type {string[]} A tab's id is the place of its target here, from 1. */
  const known = [];
  /** @type {string[]} Targets in the order in which they were opened or activated. */
  const recent = [];

  socket.addEventListener('message', (event) => {
    const { method, params } = JSON.parse(event.data);
    if (method !== 'Target.targetCreated') return;
    known.push(params.targetInfo.targetId);
    recent.push(params.targetInfo.targetId);
  });
  const discovering = call('Target.setDiscoverTargets', { discover: true });

  async function listTabs() {
    await discovering;
    /** @type {{targetInfos: {targetId: string, type: string, url: string, title: string}[]}} */
    const { targetInfos } = await call('Target.getTargets');
    const pages = targetInfos.filter((target) => target.type === 'page');
    const active = recent.findLast((id) => pages.some((page) => page.targetId === id));
    return pages.map(({ targetId, url, title }) => {
      return { id: known.indexOf(targetId) + 1, windowId: 1, active: targetId === active, url, title };
    });
  }

  chrome.tabs.query = async (/** @type {{active?: boolean}} */ { active } = {}) =>
    (await listTabs()).filter((tab) => active === undefined || tab.active === active);

  chrome.tabs.update = async (/** @type {number} */ id, /** @type {{active?: boolean}} */ change) => {
    if (Object.keys(change).join() !== 'active') await refuse('under forge, an extension can only activate a tab');
    if (change.active) {
      await call('Target.activateTarget', { targetId: known[id - 1] });
      recent.push(known[id - 1]);
    }
    return (await listTabs()).find((tab) => tab.id === id);
  };

  if (chrome.debugger) {
    chrome.debugger.getTargets = async () =>
      (await listTabs()).map(({ id, url, title }) => ({ type: 'page', id: known[id - 1], tabId: id, url, title }));
  }

  // Such rules would hold only in the extension's own browser, and protect nothing.
  for (const name of chrome.declarativeNetRequest ? ['updateSessionRules', 'updateDynamicRules'] : []) {
    chrome.declarativeNetRequest[name] = async (/** @type {{addRules?: object[]}} */ { addRules }) => {
      if (addRules?.length) await refuse("under forge, an extension cannot filter the trial's requests");
    };
  }
})();
