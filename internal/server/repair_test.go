package server

import (
	"strings"
	"testing"
)

func TestRepairJobsStayInTheirSandboxAndRoot(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "")
	t.Setenv("OPENAI_BASE_URL", "")
	a := start(t, newConfig(t))
	for fields, want := range map[string]string{
		`"repo":"site","task":"Fix it."`:                              "needs a key",
		`"repo":"site","task":"Fix it.","sandbox":"local"`:            "not-trusted",
		`"repo":"site","task":"Fix it.","allow_sandbox_network":true`: "not-trusted",
		`"repo":"site","task":"Fix it.","container_image":"other"`:    "not-trusted",
		`"repo":"../outside","task":"Fix it."`:                        "outside-root",
		`"repo":".","task":"Fix it."`:                                 "the server's own files",
		`"repo":"site","task":"Delete the tests."`:                    "weaken the checks",
	} {
		r := a.want(400, "POST", "/v1/jobs", `{"kind":"repair","check":"false","agent":"openai/test",`+fields+`}`)
		if !strings.Contains(strings.ReplaceAll(string(r.body), `\u0027`, "'"), want) {
			t.Errorf("%s: got %s, want %s", fields, r.body, want)
		}
	}
}
