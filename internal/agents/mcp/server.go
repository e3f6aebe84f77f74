package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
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
	// pages are those of the latest result.
	pages []resultPage
	// zoomed is the path of its picture, if it is a zoom's.
	zoomed string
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
	// Page, from 2 on, has observe go on with the latest result.
	Page int `json:"page"`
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
	number := 1
	if args.Kind == agent.Observe && problem == "" {
		number = max(args.Page, 1)
	}
	if number == 1 || s.pages == nil {
		if err := s.act(ctx, args.Action, problem); err != nil {
			s.close(err)
			return trialOverResult(), nil
		}
	}
	var image []byte
	if args.Kind == agent.Zoom && s.zoomed != "" {
		if image, err = os.ReadFile(s.zoomed); err != nil {
			s.close(err)
		}
	} else if c, ok := s.browser.(screenshotter); ok && args.Screenshot && !s.closed {
		if image, err = c.Screenshot(ctx); err != nil {
			s.close(err)
		}
	}
	return toolResult(pageOf(s.pages, number), image)
}

// act runs an action and keeps its result. The caller holds the lock.
func (s *toolServer) act(ctx context.Context, action agent.Action, problem string) error {
	result, err := s.browser.Act(ctx, action)
	if err != nil {
		return err
	}
	if problem != "" {
		result.Message = problem
	}
	s.finished = action.Kind == agent.Finish && result.Status == agent.OK
	if s.finished {
		s.close(nil)
	}
	s.zoomed = ""
	if action.Kind == agent.Zoom && result.Status == agent.OK {
		s.zoomed = result.Observation.Screenshot
	}
	s.pages = paginate(result)
	return nil
}

// toolResult gives a result as text, and with either an image or structured content.
// Some clients pass nothing else on to their model when there is structured content.
// So the tools have no output schema, which would oblige them to send it.
func toolResult(page resultPage, image []byte) (*sdk.CallToolResult, error) {
	text, err := json.Marshal(page)
	if err != nil {
		return nil, err
	}
	reply := &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(text)}}}
	if image == nil {
		reply.StructuredContent = json.RawMessage(text)
	} else {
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
