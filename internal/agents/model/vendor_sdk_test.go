//go:build all

package model

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents/agenttest"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

func (s *standIn) playBuiltin(id, strategy string, replies ...string) evidence.Trial {
	check := func(err error) {
		if err != nil {
			s.t.Fatal(err)
		}
	}
	tasks, err := benchmarks.Load("builtin")
	check(err)
	tasks = slices.DeleteFunc(tasks, func(task benchmarks.Task) bool { return task.ID != id })
	tasks[0].Replies = replies
	options := experiments.Options{Tasks: tasks, Agent: s.agent(strategy), Trials: 1, Jobs: 1, Screenshots: "none", Out: s.t.TempDir()}
	progress, err := experiments.Run(s.t.Context(), options)
	check(err)
	folder, err := runfolder.Open(progress.Dir)
	check(err)
	got, err := folder.Trial(trial.Key{Task: id, Mutation: trial.Clean}.ID())
	check(err)
	return got
}

const amount = `{{goal "Move .([0-9.,]+)"}}`

// transfer does bank-transfer-savings, whose form has a native select.
func transfer(tool string) []string {
	return []string{
		click(tool, "Move money"), click(tool, "To"),
		write("Rainy Day Savings") + click(tool, "Amount") + write(amount) + click(tool, "Memo") + write("March savings") + click(tool, "Continue"),
		click(tool, "Confirm transfer"), "The transfer is made.",
	}
}

const transferSteps = "click hover select click type click type click click finish"

// pad logs what reaches it. A reload keeps the log, and the last step sends it.
var pad = agenttest.Pages{
	"POST /log":  "Logged.",
	"GET /other": "<title>Other</title>Another page.",
	"GET /": `<title>Pad</title><form method=post action=/log onsubmit="events.value = sessionStorage.log.trim()">
		<input aria-label=Field value=old><input type=checkbox aria-label=Tick><input type=file aria-label=File>
		<select aria-label=Size><option>S<option>L</select><input type=hidden name=events><button>Log</button></form>
		<button id=pad style="position:fixed;left:200px;top:200px;width:200px;height:200px">Pad</button>
		<a href=/other target=_blank>Other</a><div style="height:3000px;width:3000px"></div><button>Far</button>
		<script>
			const log = text => sessionStorage.log = (sessionStorage.log ?? '') + ' ' + text;
			pad.onmousedown = e => log('down' + e.button + 'x' + e.detail + (e.shiftKey ? '+shift' : ''));
			pad.oncontextmenu = e => e.preventDefault();
			onchange = e => log(e.target.type == 'checkbox' ? 'ticked' : '=' + e.target.value.replace(/.*\\/, ''));
			onkeydown = e => { if (e.key == 'Escape') log('esc') };
		</script>`,
}

const padTask = `goal: Try everything.
success: [{request: {method: POST, path: /log, fields: {events: "EVENTS"}}}]
files: [{name: a.txt, content: a}]
limits: {steps: 60, time: 10m}`

// everyAction uses each action of a tool on the pad.
var everyAction = map[string]struct {
	script        []string
	events, steps string
}{
	"anthropic computer": {[]string{
		`screenshot {}
		mouse_move {"coordinate":{{xy "Pad"}} }
		left_mouse_down {}
		left_mouse_up {}
		left_click {"text":"shift"}
		right_click {"coordinate":{{xy "Pad"}} }
		middle_click {"coordinate":{{xy "Pad"}} }
		double_click {"coordinate":{{xy "Pad"}} }
		left_click_drag {"start_coordinate":[210,210],"coordinate":[390,380]}
		cursor_position {}
		triple_click {"coordinate":{{xy "Field"}} }
		type {"text":"news"}
		key {"text":"BackSpace"}
		key {"text":"Escape","repeat":2}
		hold_key {"text":"Tab","duration":0}
		upload_file { {{at "File"}},"files":["/tmp/a.txt"]}
		zoom {"region":[0,0,320,180]}`,
		`scroll {"coordinate":[600,500],"scroll_direction":"down","scroll_amount":2}
		wait {"duration":0}
		open_address {"url":"/other"}
		key {"text":"alt+Left"}
		key {"text":"F5"}
		scroll {"scroll_direction":"up","scroll_amount":9}`,
	}, "down0x1 down0x1+shift down2x1 down1x1 down0x1 down0x2 down0x1 esc esc =new =a.txt",
		"hover click click click click click click drag click type press press press press upload zoom scroll wait navigate back reload scroll"},

	"anthropic browser": {[]string{
		`read_page {"filter":"all"}
		get_page_text {}
		find {"query":"size dropdown"}
		screenshot {}`,
		`hover {"target":{{ref "Pad"}} }
		mouse_move {"target":{{point "Pad"}} }
		left_mouse_down {"target":{{point "Pad"}} }
		left_mouse_up {"target":{{point "Pad"}} }
		left_click {"target":{{ref "Pad"}},"modifiers":"shift"}
		right_click {"target":{{ref "Pad"}} }
		middle_click {"target":{{ref "Pad"}} }
		double_click {"target":{{ref "Pad"}} }
		left_click_drag {"from":{"type":"coordinate","x":210,"y":210},"target":{{point "Pad"}} }
		triple_click {"target":{{ref "Field"}} }
		type {"text":"news"}
		key {"text":"Backspace Escape"}
		hold_key {"text":"Tab","duration":0.1}
		form_input {"target":{{ref "Tick"}},"value":true}
		form_input {"target":{{ref "Tick"}},"value":true}
		form_input {"target":{{ref "Size"}},"value":"L"}
		file_upload {"target":{{ref "File"}},"paths":["a.txt"]}
		zoom {"region":[0,0,320,180]}
		scroll_to {"target":{{ref "Far"}} }
		scroll {"target":{"type":"coordinate","x":600,"y":500},"scroll_direction":"up"}
		wait {"duration":0.1}`,
		`new_tab {}
		navigate {"url":"/other","tab_id":"tab-2"}
		new_tab {}
		close_tab {"tab_id":"tab-2"}
		switch_tab {"tab_id":"tab-3"}
		list_tabs {}
		navigate {"url":"reload","tab_id":"tab-1"}`,
		`scroll_to {"target":{{ref "Log"}} }`,
	}, "down0x1 down0x1+shift down2x1 down1x1 down0x1 down0x2 down0x1 esc =new ticked =L =a.txt",
		"hover hover click click click click click click drag click type press press press click select upload zoom scroll scroll wait " +
			"tab navigate tab tab tab tab reload scroll"},

	"openai computer": {[]string{
		`screenshot {}
		move { {{at "Pad"}} }
		click {"button":"left",{{at "Pad"}},"keys":["SHIFT"]}
		click {"button":"right",{{at "Pad"}} }
		click {"button":"wheel",{{at "Pad"}} }
		double_click { {{at "Pad"}},"keys":null}
		drag {"path":[{"x":210,"y":210},{"x":300,"y":220},{"x":390,"y":380}]}
		click {"button":"left",{{at "Field"}} }
		keypress {"keys":["CTRL","A"]}
		type {"text":"new"}
		keypress {"keys":["ESC"]}
		click {"button":"left",{{at "Other"}} }`,
		`choose_tab {"tab":1,"close":true}
		scroll {"x":600,"y":500,"scroll_x":0,"scroll_y":200}
		open_address {"url":"/other"}
		click {"button":"back","x":0,"y":0}
		click {"button":"forward","x":0,"y":0}
		keypress {"keys":["ALT","ARROWLEFT"]}
		scroll {"x":600,"y":500,"scroll_x":0,"scroll_y":-900}
		wait {}`,
	}, "down0x1+shift down2x1 down1x1 down0x1 down0x2 down0x1 esc =new",
		"hover click click click click drag click press type press click tab scroll navigate back forward back scroll wait"},

	"gemini computer": {[]string{
		`open_web_browser {}
		hover_at { {{at "Pad"}} }
		move { {{at "Pad"}} }
		mouse_down { {{at "Pad"}} }
		mouse_up { {{at "Pad"}} }
		key_down {"key":"Shift"}
		click_at { {{at "Pad"}} }
		key_up {"key":"Shift"}
		right_click { {{at "Pad"}} }
		middle_click { {{at "Pad"}} }
		double_click { {{at "Pad"}} }`,
		`drag_and_drop {"x":170,"y":300,"destination_x":300,"destination_y":500}
		drag_and_drop {"start_x":170,"start_y":300,"end_x":300,"end_y":500}
		type_text_at { {{at "Field"}},"text":"new"}
		key_combination {"keys":"Escape"}
		hotkey {"keys":["Shift","Tab"]}
		triple_click { {{at "Field"}} }
		type {"text":"newer"}
		press_key {"key":"Tab"}`,
		`scroll_document {"direction":"down"}
		scroll_at {"x":500,"y":700,"direction":"up","magnitude":400}
		scroll {"x":500,"y":700,"direction":"up","magnitude_in_pixels":900}
		wait {"seconds":0.1}
		navigate {"url":"/other"}
		go_back {}
		go_forward {}
		go_back {}
		take_screenshot {}
		search {}`,
	}, "down0x1 down0x1+shift down2x1 down1x1 down0x1 down0x2 down0x1 down0x1 esc =new =newer",
		"hover hover click click press click press click click click drag drag click press type press press click type press " +
			"scroll scroll scroll wait navigate back forward back"},
}

// scenarios are played with each tool of a vendor. Each returns its stand-in.
var scenarios = map[string]func(t *testing.T, tool string) *standIn{
	"a built-in task": func(t *testing.T, tool string) *standIn {
		script, steps, task := transfer(tool), transferSteps, "bank-transfer-savings"
		if !strings.HasPrefix(tool, "anthropic") {
			script[3], steps = "!"+script[3], strings.Replace(steps, "click finish", "ask click finish", 1)
		}
		s := newStandIn(t, tool, script...)
		want(t, s.playBuiltin(task, "", "Yes."), trial.Passed, steps)
		return s
	},
	"every action": func(t *testing.T, tool string) *standIn {
		c := everyAction[tool]
		s := newStandIn(t, tool, append(slices.Clone(c.script), click(tool, "Log"), "Done.")...)
		want(t, s.play(pad, strings.Replace(padTask, "EVENTS", c.events, 1)), trial.Passed, c.steps+" click finish")
		return s
	},
	"a file chooser, with a planner and a verifier": func(t *testing.T, tool string) *standIn {
		upload := `upload_file { {{at "File"}},"files":["budget.csv"]}`
		if strings.HasSuffix(tool, "browser") {
			upload = `file_upload {"target":{{ref "File"}},"paths":["budget.csv"]}`
		}
		s := newStandIn(t, tool, plan, click(tool, "Finance"), click(tool, "Upload"), click(tool, "File"), upload+"\n"+look(tool),
			"It is uploaded.", reject, click(tool, "Keep both")+click(tool, "Start upload"), "Now it is.", pass)
		got := s.playBuiltin("files-upload", "plan-and-verify")
		want(t, got, trial.Passed, "click click click upload click click finish")
		if !strings.Contains(s.request(5), "file chooser, which no screenshot shows") || !strings.Contains(s.request(8), "Nothing was saved.") {
			t.Error("the model must be told of the chooser, and the repairer of the problem")
		}
		return s
	},
	"an older model": func(t *testing.T, tool string) *standIn {
		s := newStandIn(t, tool, click(tool, "Note"), write("milk"), click(tool, "Save"), "Saved.")
		s.older = true
		want(t, s.play(notes, noteTask), trial.Passed, "click type click finish")
		return s
	},
	"JSON decisions": func(t *testing.T, tool string) *standIn {
		s := newStandIn(t, tool, plan, "Hello!", `{"action":"type","ref":"{{id "Note"}}","text":"milk"}`,
			`{"action":"click","ref":"{{id "Save"}}"}`, claim, pass)
		s.tool = ""
		got := agenttest.Play(t, s.agent("plan-and-verify"), notes.Handler(), map[string]string{"task": noteTask})["task"]
		want(t, got, trial.Passed, "type click finish")
		return s
	},
}

func look(tool string) string {
	if strings.HasPrefix(tool, "gemini") {
		return "take_screenshot {}"
	}
	return "screenshot {}"
}

// spoilers each make a request or a reply wrong, as old text, new text and the problem.
var spoilers = map[string][][3]string{
	"anthropic": {
		{`"tool_use_id"`, `"tool_id"`, "tool_use_id is missing"}, {`"media_type"`, `"size":1,"media_type"`, "size is unknown"},
		{`_toolset_20260801`, `_toolset_1`, "request.tools.0"}, {`"usage"`, `"use"`, "reply.usage is missing"},
		{`"name":"left_click"`, `"name":"tap"`, "call.name"},
	},
	"gemini": {
		{`"mimeType"`, `"mime"`, "mime is unknown"}, {`"environment":"ENVIRONMENT_BROWSER"`, ``, "environment is missing"},
		{`"STOP"`, `"DONE"`, "finishReason is none of"},
	},
	"openai": {
		{`"image_url"`, `"url"`, "url is unknown"}, {`"call_id"`, `"id"`, "call_id is missing"},
		{`"store":false`, `"store":"no"`, "store is no"}, {`"created_at"`, `"created"`, "reply.created_at is missing"},
	},
}

// unoffered are the actions that Anthropic leaves off unless they are asked for.
var unoffered = []string{"javascript_exec", "read_console", "read_network"}

func TestAllVendors(t *testing.T) {
	forEach(t, []string{"anthropic", "gemini", "openai"}, func(t *testing.T, vendor string) {
		var mu sync.Mutex
		var exchanges []json.RawMessage
		var sample string
		t.Run("play", func(t *testing.T) {
			for _, tool := range tools {
				for name, scenario := range scenarios {
					toolless := name == "JSON decisions" && tool == "anthropic browser"
					hasNoOlder := name == "an older model" && (tool == "anthropic browser" || vendor == "gemini")
					if !strings.HasPrefix(tool, vendor) || toolless || hasNoOlder {
						continue
					}
					t.Run(tool+": "+name, func(t *testing.T) {
						t.Parallel()
						s := scenario(t, tool)
						mu.Lock()
						defer mu.Unlock()
						for i, e := range s.exchanges {
							encoded, _ := json.Marshal(e) // it was JSON before
							exchanges = append(exchanges, encoded)
							if name == "a built-in task" && i == 1 {
								sample = string(encoded)
							}
						}
					})
				}
			}
		})
		played := len(exchanges)
		for _, spoiler := range spoilers[vendor] {
			exchanges = append(exchanges, []byte(strings.ReplaceAll(sample, spoiler[0], spoiler[1])))
		}
		problems, actions := checkSDKTypes(t, vendor, exchanges)
		t.Logf("%d requests and their replies were checked", played)
		if found := slices.Concat(problems[:played]...); len(found) > 0 {
			t.Errorf("against the SDK's types:\n%s", strings.Join(slices.Compact(slices.Sorted(slices.Values(found))), "\n"))
		}
		for i, spoiler := range spoilers[vendor] {
			if found := strings.Join(problems[played+i], "\n"); !strings.Contains(found, spoiler[2]) {
				t.Errorf("with %s for %s, the check must say %q, and says %q", spoiler[1], spoiler[0], spoiler[2], found)
			}
		}
		for tool, names := range actions {
			script := strings.Join(everyAction[vendor+" "+tool].script, "\n")
			for _, name := range names {
				if !slices.Contains(strings.Fields(script), name) && !slices.Contains(unoffered, name) {
					t.Errorf("the SDK's %s tool has the action %s, which is not tried", tool, name)
				}
			}
		}
	})
}

// checkSDKTypes returns the problems of each exchange, and the actions of each of the vendor's tools.
func checkSDKTypes(t *testing.T, vendor string, exchanges []json.RawMessage) ([][]string, map[string][]string) {
	input, err := json.Marshal(exchanges)
	if err != nil {
		t.Fatal(err)
	}
	installed := filepath.Join("..", "..", "..", ".tools")
	check := exec.CommandContext(t.Context(), filepath.Join(installed, "examples-venv", "bin", "python"), "testdata/check_sdk_types.py", vendor)
	check.Env = append(os.Environ(), "PYTHONPATH="+filepath.Join(installed, "vendor-sdks"))
	check.Stdin, check.Stderr = bytes.NewReader(input), t.Output()
	output, err := check.Output()
	if err != nil {
		t.Fatalf("%v; make test-all installs the SDKs", err)
	}
	var result struct {
		Problems [][]string
		Actions  map[string][]string
	}
	if err := json.Unmarshal(output, &result); err != nil {
		t.Fatal(err)
	}
	return result.Problems, result.Actions
}
