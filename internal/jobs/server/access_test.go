package server

import (
	"slices"
	"strings"
	"testing"
)

func TestJobIsAllowedOnlyTheVariablesThatLeaveTheMachine(t *testing.T) {
	t.Setenv("SENT", "walrus")
	t.Setenv("KEPT", "narwhal")
	config := newConfig(t)
	config.AllowEnv = []string{"SENT", "KEPT"}
	write(t, config.Root, map[string]string{
		"tasks/far.yaml":  "site: {url: 'https://app.invalid'}\nconstraints: ['${env:SENT}']" + taskEnd,
		"tasks/near.yaml": "site: {dir: ../site}\nconstraints: ['${env:KEPT}']" + taskEnd,
	})
	r, err := openRoot(config)
	must(t, err)
	var request evaluateRequest
	request.Tasks, request.Trials = []string{"tasks"}, new(1)
	job, err := request.prepare(r)
	must(t, err)
	if !slices.Contains(job.args, "--allow-env=SENT") || !slices.Contains(job.args, "--task-root="+r.dir) {
		t.Errorf("the job runs forge %s", strings.Join(job.args, " "))
	}
}
