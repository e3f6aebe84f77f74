package llm

import (
	"context"
	"fmt"
	"math/bits"
	"strings"

	"github.com/forge/forge/trial"
)

// minContext is below the smallest context that a server is run with.
const minContext = 1000

// checkWholePrompt returns a lab error if the server cut a prompt to fit its context, as
// Ollama does without a word. earlier is the input of the request that this one extends, or 0.
//
// A count of tokens alone proves nothing, since text varies in density and some servers leave
// out what they had cached. So a suspect count is put to a test: the same prompt, made longer
// at its start, which no cache holds. If the count does not grow, the prompt was cut.
func (s *Session) checkWholePrompt(ctx context.Context, r request, out Reply, earlier int) error {
	read := out.usage.InputTokens
	suspect := looksCut(read, r.text(), out.fromOllama) || out.fromOllama && read < earlier
	// The vendors' own servers reject a prompt that is too long.
	if !suspect || !s.client.service.compatible || s.client.endpoint.baseURL == "" || out.usage.EstimatedRequests > 0 {
		return nil
	}
	r.System = strings.Repeat("Ignore this line.\n", 16) + r.System
	r.settings.MaxOutputTokens = 16
	longer, err := s.withRetries(ctx, r)
	if err != nil {
		return err
	}
	// Ollama drops whole messages before it cuts one, which leaves less than the earlier request held.
	if again := longer.usage.InputTokens; again != read && again >= earlier {
		return nil
	}
	return &trial.LabError{Code: CodeContextLength, Message: fmt.Sprintf(
		"the server cut the prompt to %d tokens, so the model did not see all of it; "+
			"give the server a larger context (for Ollama, start it with OLLAMA_CONTEXT_LENGTH=32768), or lower page_chars", read)}
}

// looksCut reports whether a prompt's reported tokens are as a cut would leave them: at a
// usual size of context, or at half of one with the few tokens that are kept from the start.
func looksCut(tokens int, prompt string, fromOllama bool) bool {
	const kept = 8
	near := func(size int) bool { return (tokens+1)%size <= kept }
	words := len(strings.Fields(prompt))
	switch {
	case tokens < minContext:
		return false
	case fromOllama:
		// A word takes a token at least.
		return near(512) || near(500) || tokens < words
	default:
		powerOfTwo := 1 << (bits.Len(uint(tokens+1)) - 1)
		return powerOfTwo >= 2048 && near(powerOfTwo) && tokens < len(prompt)
	}
}

func (r request) text() string {
	text := r.System
	for _, turn := range r.Turns {
		text += "\n" + turn.Text + "\n" + turn.Reply.Text
	}
	return text
}
