package llm

import (
	"strings"

	"github.com/forge/forge/internal/text/modelapi"
)

// service is a provider of models: where it is, and its wire format.
type service struct {
	modelapi.Vendor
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
		Vendor:  modelapi.Vendors[modelapi.Anthropic],
		formats: []string{formatSchema, formatText},
		encode:  encodeAnthropic, decode: decodeAnthropic, olderTools: len(olderComputerTools),
	},
	"gemini": {
		Vendor:  modelapi.Vendors[modelapi.Gemini],
		formats: []string{formatSchema, formatJSON, formatText},
		encode:  encodeGemini, decode: decodeGemini, thinkingBudgets: true,
	},
	"openai": {
		Vendor:  modelapi.Vendors[modelapi.OpenAI],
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
		names = append(append(names, service.BaseURLEnv), service.KeyEnvs...)
	}
	return names
}
