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

// camera is a browser that takes a screenshot on request, as the lab's does.
type camera interface {
	Screenshot(context.Context) ([]byte, error)
}

// desk serves the tools of one trial.
type desk struct {
	browser agent.Browser
	// connected says that a request came to the trial's address.
	connected atomic.Bool
	// over is closed once no tool works any more.
	over chan struct{}

	// mu makes calls that a client sends together take turns, each with its picture.
	mu       sync.Mutex
	closed   bool
	finished bool
	err      error
}

// handler keeps no MCP session: the address is the session, so a client may
// reconnect, or start a second process, and finds the same browser.
func (d *desk) handler(ctx context.Context, brief agent.Brief) http.Handler {
	server := sdk.NewServer(&sdk.Implementation{Name: serverName, Version: version.String()}, &sdk.ServerOptions{
		Instructions: instructions,
		// The list never changes, so no client need hold a stream open to hear of it.
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	for _, t := range tools(brief) {
		server.AddTool(t, func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return d.call(ctx, agent.Kind(t.Name), request.Params.Arguments)
		})
	}
	streamable := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d.connected.Store(true)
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
func (d *desk) call(ctx context.Context, kind agent.Kind, raw json.RawMessage) (*sdk.CallToolResult, error) {
	var args arguments
	var err error
	if len(raw) > 0 {
		err = json.Unmarshal(raw, &args)
	}
	complaint := ""
	if args.Kind = kind; err != nil {
		args.Action, complaint = stdio.Malformed(kind, err)
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return tooLate(), nil
	}
	result, err := d.browser.Act(ctx, args.Action)
	if err != nil {
		d.close(err)
		return tooLate(), nil
	}
	if complaint != "" {
		result.Message = complaint
	}
	if d.finished = args.Kind == agent.Finish && result.Status == agent.OK; d.finished {
		d.close(nil)
	}
	var image []byte
	if c, ok := d.browser.(camera); ok && args.Screenshot && !d.closed {
		if image, err = c.Screenshot(ctx); err != nil {
			d.close(err)
		}
	}
	return answer(result, image)
}

// answer gives the result twice, as the protocol advises, since some clients
// pass only the text on to their model.
func answer(result agent.Result, image []byte) (*sdk.CallToolResult, error) {
	result.Observation.Screenshot = ""
	text, err := json.Marshal(result)
	if err != nil {
		return nil, err
	}
	reply := &sdk.CallToolResult{StructuredContent: json.RawMessage(text), Content: []sdk.Content{&sdk.TextContent{Text: string(text)}}}
	if image != nil {
		reply.Content = append(reply.Content, &sdk.ImageContent{MIMEType: "image/jpeg", Data: image})
	}
	return reply, nil
}

func tooLate() *sdk.CallToolResult {
	var reply sdk.CallToolResult
	reply.SetError(errors.New("the trial is over, and no tool works any more"))
	return &reply
}

// close needs the lock. The first cause stands.
func (d *desk) close(err error) {
	if !d.closed {
		d.closed, d.err = true, err
		close(d.over)
	}
}

// end waits for the call in progress, refuses any more, and says how they ended.
func (d *desk) end() (finished bool, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.close(nil)
	return d.finished, d.err
}
