package cluster

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/trial"
)

func TestAFileThatWasNotSentIsNotTheAgentsFailure(t *testing.T) {
	for _, c := range []struct {
		steps        int
		output, want string
	}{
		{0, "Traceback:\nModuleNotFoundError: No module named 'prompts'\n", "No module named 'prompts'"},
		{0, "Error: Cannot find module './tools.js'\nNode.js v20\n", "./tools.js"},
		{0, "ZeroDivisionError: division by zero\n", "<nil>"},
		{2, "FileNotFoundError: No such file or directory: 'receipt.pdf'\n", "<nil>"},
	} {
		var played evidence.Trial
		played.Record.Report.Output = c.output
		encoded, err := json.Marshal(played)
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(missingFile(trial.Result{Ending: trial.AgentFailed, Steps: c.steps}, encoded))
		if !strings.Contains(got, c.want) {
			t.Errorf("%q after %d steps: got %s, want %s", c.output, c.steps, got, c.want)
		}
	}
}
