package sandbox

import (
	"fmt"
	"strings"
	"testing"
)

func TestTaskTextIsNeverFilledIntoCode(t *testing.T) {
	for line, want := range map[string]string{
		`sh|-c|agent "{goal}"`:             "{goal} inside sh -c would be run as code; read the variable FORGE_GOAL",
		`env|/bin/bash|-l|-ec|fix {task}`:  "FORGE_TASK",
		`env|python3.11|-c|run('{goal}')`:  "FORGE_GOAL",
		`sh|-c|agent "$1"|sh|{goal}`:       "<nil>",
		`sh|-c|agent {cdp_url}`:            "<nil>",
		`env|python3|agent.py|-c|{prompt}`: "<nil>",
	} {
		if got := fmt.Sprint(Command{Args: strings.Split(line, "|")}.Check()); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}
