// Calls each API with its official SDK, set up by the environment alone. Prints the replies.
import assert from "node:assert";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";

const messages = [{ role: "user", content: "Hi" }];

const gpt = new OpenAI();
console.log((await gpt.chat.completions.create({ model: "m", messages })).choices[0].message.content);
console.log(await gpt.chat.completions.stream({ model: "m", messages }).finalContent());
console.log((await gpt.responses.create({ model: "m", input: "Hi" })).output_text);
console.log((await gpt.responses.stream({ model: "m", input: "Hi" }).finalResponse()).output[0].content[0].text);

const claude = new Anthropic();
console.log((await claude.beta.messages.create({ model: "m", max_tokens: 9, messages })).content[0].text);
console.log(await claude.messages.stream({ model: "m", max_tokens: 9, messages }).finalText());

const gemini = new GoogleGenAI({});
console.log((await gemini.models.generateContent({ model: "m", contents: "Hi" })).text);
let text = "";
for await (const part of await gemini.models.generateContentStream({ model: "m", contents: "Hi" })) text += part.text;
console.log(text);

assert.equal((await gpt.models.list()).data[0].id, "m");
assert.equal((await claude.messages.countTokens({ model: "m", messages })).input_tokens, 100);
assert.equal((await gemini.models.countTokens({ model: "m", contents: "Hi" })).totalTokens, 100);
// The SDK shows the gateway's refusal, and retries the provider's rate limit.
await assert.rejects(gpt.images.generate({ prompt: "A cat" }), /is not served/);
console.log((await gpt.responses.create({ model: "limited-once", input: "Hi" })).output_text);
