package modelapi

// Vendor is how a provider's official SDKs find it and sign in.
type Vendor struct {
	BaseURL, BaseURLEnv string
	// KeyEnvs may each hold the key. The last that is set wins, as in the vendor's own tools.
	KeyEnvs []string
	// KeyHeader carries the key, after KeyPrefix.
	KeyHeader, KeyPrefix string
}

// Vendors lists them by provider.
var Vendors = map[string]Vendor{
	OpenAI: {
		BaseURL: "https://api.openai.com/v1", BaseURLEnv: "OPENAI_BASE_URL",
		KeyEnvs: []string{"OPENAI_API_KEY"}, KeyHeader: "Authorization", KeyPrefix: "Bearer ",
	},
	Anthropic: {
		BaseURL: "https://api.anthropic.com", BaseURLEnv: "ANTHROPIC_BASE_URL",
		KeyEnvs: []string{"ANTHROPIC_API_KEY"}, KeyHeader: "X-Api-Key",
	},
	Gemini: {
		BaseURL: "https://generativelanguage.googleapis.com", BaseURLEnv: "GOOGLE_GEMINI_BASE_URL",
		KeyEnvs: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, KeyHeader: "X-Goog-Api-Key",
	},
}
