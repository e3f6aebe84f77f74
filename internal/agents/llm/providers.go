package llm

import "strings"

// services lists the model providers, by the word before the slash in an agent's name.
var services = map[string]struct {
	baseURLEnv string
	// keyEnvs may each hold the key. The last that is set wins, as in the provider's own tools.
	keyEnvs []string
	connect func(model string, at endpoint, s Settings) (provider, error)
}{
	"openai": {"OPENAI_BASE_URL", []string{"OPENAI_API_KEY"}, newOpenAI},
	"gemini": {"GOOGLE_GEMINI_BASE_URL", []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, newGemini},
}

// Handles reports whether an agent's name is that of a model.
func Handles(name string) bool {
	service, _, _ := strings.Cut(name, "/")
	_, known := services[service]
	return known
}

// Variables lists those that hold the providers' addresses and keys.
func Variables() (names []string) {
	for _, service := range services {
		names = append(append(names, service.baseURLEnv), service.keyEnvs...)
	}
	return names
}
