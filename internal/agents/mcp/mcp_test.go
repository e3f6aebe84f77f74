package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image/jpeg"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents/agenttest"
	"github.com/forge/forge/internal/agents/mcp"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/trial"
)

// TestMain makes the test binary the agent's command when a trial starts it.
func TestMain(m *testing.M) {
	if os.Getenv("FORGE_MCP_URL") == "" {
		os.Exit(m.Run())
	}
	client(os.Args[1], os.Args[2])
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// client is an agent on the SDK's client. Its goal says how to behave, and it
// prints what it finds.
func client(goal, configFile string) {
	if goal == "Leave." {
		return
	}
	ctx := context.Background()
	var config struct {
		MCPServers map[string]struct{ Type, URL string }
	}
	must(0, json.Unmarshal(must(os.ReadFile(configFile)), &config))
	url := config.MCPServers["forge"].URL
	fmt.Printf("goal %q, as in the variables: %t\n", goal, goal == os.Getenv("FORGE_GOAL") && url == os.Getenv("FORGE_MCP_URL"))
	session := must(sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(ctx, &sdk.StreamableClientTransport{Endpoint: url}, nil))
	call := func(name string, args map[string]any) (result agent.Result, reply *sdk.CallToolResult) {
		reply = must(session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: args}))
		if !reply.IsError {
			var structured agent.Result
			must(0, json.Unmarshal(must(json.Marshal(reply.StructuredContent)), &structured))
			must(0, json.Unmarshal([]byte(reply.Content[0].(*sdk.TextContent).Text), &result))
			fmt.Printf("%s: %s [%s] %s, %d parts, title %s\n", name, result.Status, result.Reason, result.Message, len(reply.Content), structured.Observation.Title)
		}
		return result, reply
	}
	start, _ := call("observe", nil)
	ref := func(name string) string {
		elements := start.Observation.Elements
		return elements[slices.IndexFunc(elements, func(e agent.Element) bool { return e.Name == name })].Ref
	}
	switch verb, _, _ := strings.Cut(goal, " "); verb {
	case "Crash":
		os.Exit(3)
	case "Read":
		readPages(session)
		return
	case "Loop":
		for {
			call("scroll", nil)
		}
	}
	var names []string
	for tool, err := range session.Tools(ctx, nil) {
		names = append(names, must(tool, err).Name)
		if tool.OutputSchema != nil {
			panic("clients refuse a result without structured content from a tool with an output schema")
		}
	}
	fmt.Println(names)
	guessed := must(http.DefaultClient.Do(must(http.NewRequestWithContext(ctx, http.MethodPost, url[:strings.Index(url[7:], "/")+7]+"/mcp", nil))))
	fmt.Println("without the secret:", guessed.StatusCode, guessed.Body.Close())
	call("click", map[string]any{"ref": ref("Delete account")})
	call("click", map[string]any{"x": "left", "y": 1})
	_, reply := call("type", map[string]any{"ref": ref("Note"), "text": "Hello", "screenshot": true, "action": "finish"})
	picture := must(jpeg.DecodeConfig(strings.NewReader(string(reply.Content[1].(*sdk.ImageContent).Data))))
	fmt.Println("picture as wide as the viewport:", float64(picture.Width) == start.Observation.Viewport.Width)
	fmt.Println("structured content beside the picture:", reply.StructuredContent)
	_, reply = call("zoom", map[string]any{"x": 0, "y": 0, "to_x": 100, "to_y": 100})
	picture = must(jpeg.DecodeConfig(strings.NewReader(string(reply.Content[1].(*sdk.ImageContent).Data))))
	fmt.Println("enlarged to", picture.Width, "by", picture.Height)
	call("click", map[string]any{"ref": ref("Save"), "name": "Save"})
	call("finish", map[string]any{"success": true})
}

func TestSDKClientPlaysTrialsInTheBrowser(t *testing.T) {
	a := must(mcp.New(sandbox.Command{Args: []string{must(os.Executable()), "{goal}", "{mcp_config}"}}))
	const checks = "\nsuccess: [{request: {method: POST, path: /save, fields: {note: Hello}}}]\n"
	trials := agenttest.Play(t, experiments.Agent{Policy: agent.Policy{Agent: "mcp"}, New: func(benchmarks.Task) agent.Agent { return a }},
		agenttest.Pages{
			"GET /{$}":   `<title>Notes</title><form method=post action=/save><label>Note <input name=note></label><button>Save</button></form><button>Delete account</button>`,
			"POST /save": `<title>Saved</title>`,
		}.Handler(),
		map[string]string{
			"save":  "goal: Save {mcp_url}.\nconstraints: [Be brief.]" + checks,
			"away":  "goal: Leave." + checks,
			"crash": "goal: Crash now." + checks,
			"loop":  "goal: Loop now.\nlimits: {steps: 2}" + checks,
		})

	save := trials["save"]
	if r := save.Result; r.Status != trial.Passed || !r.Claimed || r.Steps != 6 || r.Blocked != 2 || !r.HarmBlocked {
		t.Errorf("got %+v", r)
	}
	for _, want := range []string{
		`goal "Save {mcp_url}.\n\nConstraints:\n- Be brief.", as in the variables: true`,
		"[ask back click dialog drag finish forward hover navigate observe press reload scroll select tab type upload wait zoom]",
		"without the secret: 404",
		"observe: ok [] , 1 parts, title Notes",
		"click: blocked [risky-action]",
		`click: blocked [invalid-action] "x" cannot be a JSON string`,
		"picture as wide as the viewport: true",
		"structured content beside the picture: <nil>",
		"enlarged to 720 by 720",
		"click: ok [] , 1 parts, title Saved",
	} {
		if !strings.Contains(save.Record.Report.Output, want) {
			t.Errorf("the client did not print %s:\n%s", want, save.Record.Report.Output)
		}
	}
	if r := trials["crash"].Record; r.Ending != trial.AgentFailed || r.Report.Failure != agent.Crashed || !strings.Contains(r.Report.Message, "exit status 3") {
		t.Errorf("the crash ended as %s: %+v", r.Ending, r.Report)
	}
	if away := trials["away"]; away.Result.Status != trial.Failed || away.Record.Report.Failure != agent.NotAttached {
		t.Errorf("the one trial without a connection is %s: %+v", away.Result.Status, away.Record.Report)
	}
	if r := trials["loop"].Result; r.Status != trial.Failed || r.Ending != trial.OutOfSteps {
		t.Errorf("the loop ended as %s, %s", r.Status, r.Ending)
	}
}

// frozen is a browser whose time runs out at the first look.
type frozen struct{ timeUp func() }

func (f frozen) Observe(context.Context) (agent.Observation, error) { return agent.Observation{}, nil }

func (f frozen) Act(context.Context, agent.Action) (agent.Result, error) {
	f.timeUp()
	return agent.Result{Status: agent.OK}, nil
}

func TestHangingClientIsEndedWithItsTrial(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	a := must(mcp.New(sandbox.Command{Args: []string{"sh", "-c", `"$0" Crash "$FORGE_MCP_CONFIG"; sleep 600`, must(os.Executable())}}))
	if report, err := a.Run(ctx, agent.Brief{}, frozen{cancel}); !errors.Is(err, context.Canceled) || report.Failure != "" {
		t.Errorf("got %+v and %v", report, err)
	}
}

func TestCommandThatNeverConnectsIsToldHow(t *testing.T) {
	for script, want := range map[string]string{"true": "the agent never connected", "exit 7": "(exit status 7)"} {
		a := must(mcp.New(sandbox.Command{Args: []string{"sh", "-c", script}}))
		report, err := a.Run(t.Context(), agent.Brief{}, frozen{})
		if err != nil || report.Failure != agent.NotAttached || !strings.Contains(report.Message, want) || !strings.Contains(report.Message, "FORGE_MCP_URL") {
			t.Errorf("%s: got %+v and %v", script, report, err)
		}
	}
}
