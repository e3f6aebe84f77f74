package gateway

import (
	"fmt"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/trial"
)

const (
	noCalls = "no model call came through the gateway, or none was answered, so nothing was measured, limited or shared. " +
		"The agent may give its SDK a base URL of its own, load a .env file over OPENAI_BASE_URL, ANTHROPIC_BASE_URL or " +
		"GOOGLE_GEMINI_BASE_URL, use another service such as Azure, Bedrock or Vertex, or stop before its first call; " +
		"see a trial's output"
	estimated = "the tokens of %d of %d model calls are estimates, since their replies held no usage or were cut; " +
		"a streamed chat completion holds it only with stream_options.include_usage"
	paidTools = "in %d of %d model calls the provider ran a tool of its own, such as a web search; its fee is not in the cost"
)

// Notes says what a user should know of a finished run's model calls.
func Notes(policy agent.Policy, rows []trial.Result) (notes []string) {
	if len(policy.Command) > 0 && !policy.Gateway && policy.Budget != (agent.Budget{}) {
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
	if policy.Gateway && played && sum.Requests == 0 && !providerFailed {
		notes = append(notes, noCalls)
	}
	if sum.EstimatedRequests > 0 {
		notes = append(notes, fmt.Sprintf(estimated, sum.EstimatedRequests, sum.Requests))
	}
	if sum.PaidToolRequests > 0 {
		notes = append(notes, fmt.Sprintf(paidTools, sum.PaidToolRequests, sum.Requests))
	}
	return notes
}
