"""Calls each API with its official SDK, set up by the environment alone. Prints the replies."""

import anthropic
import openai
from google import genai

gpt = openai.OpenAI()
chat = gpt.chat.completions.create(model="m", messages=[{"role": "user", "content": "Hi"}])
print(chat.choices[0].message.content)
chunks = gpt.chat.completions.create(model="m", messages=[{"role": "user", "content": "Hi"}], stream=True)
print("".join(chunk.choices[0].delta.content or "" for chunk in chunks))
print(gpt.responses.create(model="m", input="Hi").output_text)
with gpt.responses.stream(model="m", input="Hi") as events:
    print(events.get_final_response().output_text)

claude = anthropic.Anthropic()
message = claude.beta.messages.create(model="m", max_tokens=9, messages=[{"role": "user", "content": "Hi"}])
print("".join(block.text for block in message.content if block.type == "text"))
with claude.messages.stream(model="m", max_tokens=9, messages=[{"role": "user", "content": "Hi"}]) as stream:
    print("".join(stream.text_stream))

gemini = genai.Client()
print(gemini.models.generate_content(model="m", contents="Hi").text)
print("".join(part.text or "" for part in gemini.models.generate_content_stream(model="m", contents="Hi")))

assert gpt.models.list().data[0].id == "m"
assert claude.messages.count_tokens(model="m", messages=[{"role": "user", "content": "Hi"}]).input_tokens == 100
assert gemini.models.count_tokens(model="m", contents="Hi").total_tokens == 100
# The SDK shows the gateway's refusal, and retries the provider's rate limit.
try:
    gpt.images.generate(prompt="A cat")
except openai.NotFoundError as refusal:
    assert "is not served" in refusal.message
    print(gpt.responses.create(model="limited-once", input="Hi").output_text)
