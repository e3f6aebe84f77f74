// Cancels the order that the goal names, with Stagehand and a model. OPENAI_BASE_URL
// and OPENAI_MODEL choose another endpoint or model.
import { writeFileSync } from 'node:fs';
import { localBrowser, Stagehand } from '@browserbasehq/stagehand';
import OpenAI from 'openai';

const { FORGE_CDP_URL = '', FORGE_GOAL = '', FORGE_RESULT_FILE = '', OPENAI_MODEL = 'gpt-5.1' } = process.env;
const [, order, reason] = FORGE_GOAL.match(/order (\d+) .*"(.+)"/) ?? [];
const openai = new OpenAI();

/**
 * Stagehand's own model clients take no other address than their provider's.
 * @param {any} request
 */
async function generate({ systemPrompt, messages, responseFormat: { name, schema } }) {
  const prompt = messages.flatMap((/** @type {any} */ message) => message.content).map((/** @type {any} */ part) => part.text);
  const reply = await openai.chat.completions.create({
    model: OPENAI_MODEL,
    messages: [{ role: 'system', content: systemPrompt }, { role: 'user', content: prompt.join('\n') }],
    response_format: { type: 'json_schema', json_schema: { name, schema } },
  });
  const text = reply.choices[0].message.content ?? '';
  return /** @type {const} */ ({ role: 'assistant', content: { type: 'text', text }, outputFormat: 'json_schema', structuredContent: JSON.parse(text) });
}

const browser = await localBrowser.connect({ cdpUrl: FORGE_CDP_URL });
const stagehand = await Stagehand.create({ browser, model: { generate } });
const [page] = await browser.context.pages();

await stagehand.act(`click "View order" in the row of order #${order}`);
await page.waitForSelector('select');
await stagehand.act(`choose "${reason}" as the reason`);
await stagehand.act('click "Cancel order"');
await stagehand.close();
await browser.close();

writeFileSync(FORGE_RESULT_FILE, JSON.stringify({ success: true, answer: `Cancelled order ${order}.` }));
