package gateway

import (
	"fmt"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/trial"
)

// Notes says what a user should know of a finished run's model calls.
func Notes(policy agent.Policy, rows []trial.Result) (notes []string) {
	if len(policy.Command) == 0 {
		return nil
	}
	if !policy.Gateway && policy.Budget != (agent.Budget{}) {
		return []string{"the policy's budget was not enforced: forge sees a command's model calls only with --gateway"}
	}
	var sum agent.Usage
	played, providerFailed := false, false
	for _, row := range rows {
		if row.Usage != nil {
			sum, played = sum.Plus(*row.Usage), true
		}
		providerFailed = providerFailed || row.Error != nil && strings.HasPrefix(row.Error.Code, "provider-")
	}
	switch {
	case !policy.Gateway || !played:
	case sum.Requests == 0 && !providerFailed:
		notes = append(notes, "no model call came through the gateway, or none was answered, so nothing was measured, limited or shared. "+
			"The agent may give its SDK a base URL of its own, load a .env file over OPENAI_BASE_URL, ANTHROPIC_BASE_URL or "+
			"GOOGLE_GEMINI_BASE_URL, use another service such as Azure, Bedrock or Vertex, or stop before its first call; see a trial's output")
	case sum.EstimatedRequests > 0:
		notes = append(notes, fmt.Sprintf("the tokens of %d of %d model calls are estimates, since their replies held no usage or were cut; "+
			"a streamed chat completion holds it only with stream_options.include_usage", sum.EstimatedRequests, sum.Requests))
	}
	return notes
}
