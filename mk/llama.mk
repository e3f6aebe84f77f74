# A real model behind a real OpenAI-compatible server, for TestAllLlamaServer.
LLAMA := $(TOOLS)/llama
TEST_ALL_DEPS += $(LLAMA)/server/bin/llama-server $(LLAMA)/model.gguf

$(LLAMA)/server/bin/llama-server:
	$(call conda-install,$(LLAMA)/server,'llama.cpp=9222')

$(LLAMA)/model.gguf: scripts/smollm_gguf.py
	python3 -m venv $(LLAMA)/venv
	$(LLAMA)/venv/bin/pip install --quiet 'gguf>=0.17,<1' 'huggingface_hub>=0.30,<2' 'safetensors>=0.4,<1'
	$(LLAMA)/venv/bin/python $< $@.part
	mv $@.part $@
