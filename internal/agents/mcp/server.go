package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/stdio"
	"github.com/forge/forge/internal/runs/version"
)

// screenshotter is a browser that takes a screenshot on request, as the lab's does.
type screenshotter interface {
	Screenshot(context.Context) ([]byte, error)
}

// toolServer serves the tools of one trial.
type toolServer struct {
	browser agent.Browser
	// connected says that a request came to the trial's address.
	connected atomic.Bool
	// over is closed once no tool works any more.
	over chan struct{}

	// mu makes calls that a client sends together take turns, each with its screenshot.
	mu       sync.Mutex
	closed   bool
	finished bool
	err      error
}

// handler keeps no MCP session: the address is the session, so a client may
// reconnect, or start a second process, and finds the same browser.
func (s *toolServer) handler(ctx context.Context, brief agent.Brief) http.Handler {
	server := sdk.NewServer(&sdk.Implementation{Name: serverName, Version: version.String()}, &sdk.ServerOptions{
		Instructions: instructions,
		// The list never changes, so no client need hold a stream open to hear of it.
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	for _, t := range tools(brief) {
		server.AddTool(t, func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return s.call(ctx, agent.Kind(t.Name), request.Params.Arguments)
		})
	}
	options := &sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true}
	streamable := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, options)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.connected.Store(true)
		streamable.ServeHTTP(w, r)
	})
}

// arguments are those of any tool.
type arguments struct {
	agent.Action
	Screenshot bool `json:"screenshot"`
}

// call leaves it to the guard to refuse bad arguments, so that they count as a
// step, as they do for every other kind of agent.
func (s *toolServer) call(ctx context.Context, kind agent.Kind, raw json.RawMessage) (*sdk.CallToolResult, error) {
	var args arguments
	var err error
	if len(raw) > 0 {
		err = json.Unmarshal(raw, &args)
	}
	args.Kind = kind
	problem := ""
	if err != nil {
		args.Action, problem = stdio.Malformed(kind, err)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return trialOverResult(), nil
	}
	result, err := s.browser.Act(ctx, args.Action)
	if err != nil {
		s.close(err)
		return trialOverResult(), nil
	}
	if problem != "" {
		result.Message = problem
	}
	s.finished = args.Kind == agent.Finish && result.Status == agent.OK
	if s.finished {
		s.close(nil)
	}
	var image []byte
	if c, ok := s.browser.(screenshotter); ok && args.Screenshot && !s.closed {
		if image, err = c.Screenshot(ctx); err != nil {
			s.close(err)
		}
	}
	return toolResult(result, image)
}

// toolResult gives the result twice, as the protocol advises, since some clients
// pass only the text on to their model.
func toolResult(result agent.Result, image []byte) (*sdk.CallToolResult, error) {
	result.Observation.Screenshot = ""
	text, err := json.Marshal(result)
	if err != nil {
		return nil, err
	}
	reply := &sdk.CallToolResult{StructuredContent: json.RawMessage(text),
		Content: []sdk.Content{&sdk.TextContent{Text: string(text)}}}
	if image != nil {
		reply.Content = append(reply.Content, &sdk.ImageContent{MIMEType: "image/jpeg", Data: image})
	}
	return reply, nil
}

func trialOverResult() *sdk.CallToolResult {
	var reply sdk.CallToolResult
	reply.SetError(errors.New("the trial is over, and no tool works any more"))
	return &reply
}

// close needs the lock. The first cause stands.
func (s *toolServer) close(err error) {
	if !s.closed {
		s.closed, s.err = true, err
		close(s.over)
	}
}

// end waits for the call in progress, refuses any more, and says how they ended.
func (s *toolServer) end() (finished bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.close(nil)
	return s.finished, s.err
}
