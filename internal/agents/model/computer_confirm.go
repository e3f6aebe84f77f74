package model

import (
	"context"
	"fmt"
	"regexp"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/agents/strategy"
)

var (
	agreement = regexp.MustCompile(`(?i)^\W*(yes|y|yeah|yep|ok|okay|sure|(please )?(go ahead|proceed|continue)|` +
		`(I )?(confirm|approve|agree)|confirmed|approved|agreed)\b`)
	reservation = regexp.MustCompile(`(?i)\b(no|not|dont|never|but|unless|except|only|if|first|wait|stop|instead)\b|n['’]t\b|\?`)
	// requestToConfirm matches a text that ends by asking for leave, as models are trained to before a risky step.
	requestToConfirm = regexp.MustCompile(`(?i)(\b((should|shall|may|can) I|(want|like) me to (go ahead|proceed|continue)|` +
		`do you (confirm|approve|agree)|(can|could) you (please )?confirm)\b[^?]{0,300}\?|` +
		`\bplease confirm\b[^.?!]{0,100}\b(I|proceed|continue)\b[^.?!]{0,200}[.?!]?)\W*$`)
	courtesy = regexp.MustCompile(`(?i)\b(anything|something) (else|more|further)\b[^.?!]*\?\W*$`)
)

// saysYes reports whether a user's reply agrees without reservation.
func saysYes(reply string) bool {
	return agreement.MatchString(reply) && !reservation.MatchString(reply)
}

func asksToConfirm(text string) bool {
	return requestToConfirm.MatchString(text) && !courtesy.MatchString(text)
}

func (c *computerUse) ask(ctx context.Context, question string) (reply string, err error) {
	result, err := c.step(ctx, agent.Action{Kind: agent.Ask, Question: question})
	return result.Message, err
}

// confirm puts a provider's request for confirmation to the task's user. Without a yes the
// work ends, as in the vendors' own loops: a model that went on could retry the action unflagged.
func (c *computerUse) confirm(ctx context.Context, call llm.ToolCall) (bool, error) {
	reason := oneLine(call.Confirm, 1000)
	reply, err := c.ask(ctx, reason+" May I go ahead?")
	if err != nil || saysYes(reply) {
		return err == nil, err
	}
	c.conclude(agent.Action{Success: new(false), Answer: "I stopped, since the user did not confirm this: " + reason})
	// That leaves nothing to repair. The finish does not say declined, since the model meant to go on.
	c.conclusion.Declined = true
	return false, nil
}

// answerText deals with a reply that calls nothing. It is the final answer, unless it asks
// for confirmation; then the result is the user's reply.
func (c *computerUse) answerText(ctx context.Context, text string) (string, error) {
	asks := asksToConfirm(text)
	if !asks || c.asked {
		// A model that can only ask again has not done the task, and does not say that it has.
		c.conclude(agent.Action{Success: new(!asks), Answer: text})
		return "", nil
	}
	c.asked = true
	reply, err := c.ask(ctx, text)
	return fmt.Sprintf("The user replied: %s", reply), err
}

func (c *computerUse) conclude(finish agent.Action) {
	finish.Kind = agent.Finish
	c.finish = finish
	c.conclusion = &strategy.Conclusion{OK: *finish.Success, Declined: finish.Declined, Text: finish.Answer}
}
