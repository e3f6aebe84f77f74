package llm

import "strings"

// service is a provider of models: where it is, and its wire format.
type service struct {
	baseURL, baseURLEnv string
	// keyEnvs may each hold the key. The last that is set wins, as in the provider's own tools.
	keyEnvs []string
	// keyHeader carries the key, after keyPrefix.
	keyHeader, keyPrefix string
	// olderTools counts the earlier versions of the computer tool that forge can fall back to.
	olderTools int
	// compatible says that other servers speak the format, and thinkingBudgets that it has those.
	compatible, thinkingBudgets bool
	// formats are the ways to ask for JSON, from the strictest to the loosest.
	formats []string

	encode func(request) httpRequest
	// decode reads the body of a 2xx reply.
	decode func(request, []byte) (Reply, error)
}

// The ways to ask for JSON.
const (
	formatSchema = "json_schema"
	formatJSON   = "json_object"
	formatText   = "text"
)

// services lists the model providers, by the word before the slash in an agent's name.
var services = map[string]service{
	"anthropic": {
		baseURL: "https://api.anthropic.com", baseURLEnv: "ANTHROPIC_BASE_URL",
		keyEnvs: []string{"ANTHROPIC_API_KEY"}, keyHeader: "X-Api-Key",
		formats: []string{formatSchema, formatText},
		encode:  encodeAnthropic, decode: decodeAnthropic, olderTools: len(olderComputerTools),
	},
	"gemini": {
		baseURL: "https://generativelanguage.googleapis.com", baseURLEnv: "GOOGLE_GEMINI_BASE_URL",
		keyEnvs: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, keyHeader: "X-Goog-Api-Key",
		formats: []string{formatSchema, formatJSON, formatText},
		encode:  encodeGemini, decode: decodeGemini, thinkingBudgets: true,
	},
	"openai": {
		baseURL: "https://api.openai.com/v1", baseURLEnv: "OPENAI_BASE_URL",
		keyEnvs: []string{"OPENAI_API_KEY"}, keyHeader: "Authorization", keyPrefix: "Bearer ",
		formats: []string{formatSchema, formatJSON, formatText},
		encode:  encodeOpenAI, decode: decodeOpenAI, olderTools: 1, compatible: true,
	},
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
