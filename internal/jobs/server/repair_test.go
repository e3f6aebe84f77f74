package server

import (
	"strings"
	"testing"
)

func TestRepairJobsCarryNoCommandAndStayInTheRoot(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "")
	t.Setenv("OPENAI_BASE_URL", "")
	for trust, cases := range map[bool]map[string]string{
		false: {`"repo":"site","task":"Fix it.","check_file":"check.sh"`: "not-trusted"},
		true: {
			`"repo":"site","task":"Fix it.","check_file":"check.sh"`:                     "needs a key",
			`"repo":"site","task":"Fix it.","check_file":"check.sh","check":"false"`:     "check",
			`"repo":"site","task":"Fix it.","check_file":"site"`:                         "must be a file",
			`"repo":"site","task":"Fix it.","check_file":"check.sh","setup_file":"../x"`: "outside-root",
			`"repo":"../outside","task":"Fix it.","check_file":"check.sh"`:               "outside-root",
			`"repo":".","task":"Fix it.","check_file":"check.sh"`:                        "the server's own files",
			`"repo":"site","task":"Delete the tests.","check_file":"check.sh"`:           "weaken the checks",
		},
	} {
		config := newConfig(t)
		config.Trust = trust
		write(t, config.Root, map[string]string{"check.sh": "false\r\n"})
		a := start(t, config)
		for fields, want := range cases {
			r := a.want(400, "POST", "/v1/jobs", `{"kind":"repair","agent":"openai/test",`+fields+`}`)
			if !strings.Contains(strings.ReplaceAll(string(r.body), `\u0027`, "'"), want) {
				t.Errorf("%s: got %s, want %s", fields, r.body, want)
			}
		}
	}
}
