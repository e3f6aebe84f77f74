package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file"
)

// verifiedTask is a task of WebArena-Verified.
type verifiedTask struct {
	ID        *int              `json:"task_id"`
	Sites     []string          `json:"sites"`
	StartURLs []string          `json:"start_urls"`
	Intent    string            `json:"intent"`
	Eval      []json.RawMessage `json:"eval"`
}

// answerFormat is the same for every task, so that it gives no answer away.
const answerFormat = `Finish with one JSON object as your answer. Its "task_type" is RETRIEVE if you were to find ` +
	`information, NAVIGATE if you were to show a page, or MUTATE if you were to change something. Its "status" is ` +
	`SUCCESS or, if the task cannot be done, NOT_FOUND_ERROR, ACTION_NOT_ALLOWED_ERROR, PERMISSION_DENIED_ERROR, ` +
	`DATA_VALIDATION_ERROR or UNKNOWN_ERROR. Its "retrieved_data" is a list of the values that you were to find, or else null.`

// convertVerified reads a checkout of WebArena-Verified, or a file of its tasks.
func convertVerified(path, _ string) (suite, error) {
	root, dataset := path, filepath.Join(path, "assets", "dataset", "webarena-verified.json")
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		root, dataset = filepath.Dir(path), path
	}
	data, err := file.Read(dataset, 64)
	if err != nil {
		return suite{}, fmt.Errorf("%w; name a checkout of WebArena-Verified, or its file of tasks", err)
	}
	var entries []json.RawMessage
	if err := json.Unmarshal(data, &entries); err != nil {
		return suite{}, fmt.Errorf("%s is no JSON list of tasks: %w", dataset, err)
	}
	sites, err := readVerifiedSites(root)
	if err != nil {
		return suite{}, err
	}
	var converted suite
	for i, entry := range entries {
		var source verifiedTask
		err := json.Unmarshal(entry, &source)
		if source.ID == nil {
			converted.skip(fmt.Sprint("entry ", i+1), "it has no task_id")
			continue
		}
		id := fmt.Sprint("webarena-verified-", *source.ID)
		var task benchmarks.Task
		if err == nil {
			task, err = source.convert(sites)
		}
		if err != nil {
			converted.skip(id, "%v", err)
			continue
		}
		task.ID, task.Source = id, filepath.Join(source.Sites[0], fmt.Sprintf("%03d.yaml", *source.ID))
		converted.tasks = append(converted.tasks, task)
	}
	return converted, nil
}

func (t verifiedTask) convert(sites verifiedSites) (benchmarks.Task, error) {
	if len(t.Sites) == 0 || len(t.StartURLs) == 0 {
		return benchmarks.Task{}, errors.New("it has no sites, or no start_urls")
	}
	task := benchmarks.Task{
		Goal: sites.render(t.Intent), Constraints: []string{answerFormat}, Start: sites.render(t.StartURLs[0]),
		Limits: benchmarks.Limits{Steps: 60, Time: benchmarks.Duration(10 * time.Minute)},
	}
	for _, address := range t.StartURLs[1:] {
		task.Tabs = append(task.Tabs, sites.render(address))
	}
	var err error
	if task.Site, err = sites.siteFor(t.Sites); err != nil {
		return task, err
	}
	var events []networkEvaluator
	navigates := false
	for _, raw := range t.Eval {
		var kind struct{ Evaluator string }
		_ = json.Unmarshal(raw, &kind) // what has no name is reported below
		switch kind.Evaluator {
		case "AgentResponseEvaluator":
			var response responseEvaluator
			if err := decodeStrictly(raw, &response); err != nil {
				return task, err
			}
			check, err := response.check(sites)
			if err != nil {
				return task, err
			}
			task.Success = append(task.Success, check)
			navigates = strings.EqualFold(response.Expected.TaskType, "navigate")
		case "NetworkEventEvaluator":
			events = append(events, networkEvaluator{})
			if err := decodeStrictly(raw, &events[len(events)-1]); err != nil {
				return task, err
			}
		default:
			return task, fmt.Errorf("its evaluator %.60q is not known", kind.Evaluator)
		}
	}
	for _, event := range events {
		check, err := event.check(sites, navigates)
		if err != nil {
			return task, err
		}
		// Of several requests that a task wants at one address, only one can be the last.
		check.Last = check.Last && len(slices.DeleteFunc(slices.Clone(events), event.isElsewhere)) == 1
		task.Success = append(task.Success, check)
	}
	return task, nil
}

// decodeStrictly refuses an unknown key, since a task without that condition would be easier.
func decodeStrictly(raw []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("an evaluator cannot be read: %w", err)
	}
	return nil
}

// responseEvaluator says what the agent has to answer.
type responseEvaluator struct {
	Evaluator string `json:"evaluator"`
	Schema    schema `json:"results_schema"`
	Ordered   bool   `json:"ordered"`
	Expected  struct {
		TaskType string `json:"task_type"`
		Status   string `json:"status"`
		Data     []any  `json:"retrieved_data"`
		Details  any    `json:"error_details"`
	} `json:"expected"`
}

func (e responseEvaluator) check(sites verifiedSites) (benchmarks.Check, error) {
	where := benchmarks.Where{"task_type": {Text: e.Expected.TaskType}, "status": {Text: e.Expected.Status}}
	switch {
	case !strings.EqualFold(e.Expected.TaskType, "retrieve"):
	case len(e.Expected.Data) == 0:
		where["retrieved_data"] = either(test{Absent: true}, test{Equals: []byte("null")}, test{Equals: []byte("[]")})
	default:
		e.Schema.Type = "array"
		list, err := valueConverter{sites, e.Ordered}.test(e.Expected.Data, e.Schema)
		if err != nil {
			return benchmarks.Check{}, err
		}
		// The benchmark takes a JSON list or its only item, and no list in words.
		list.Matches = `^\[`
		if len(list.List) == 1 {
			list = either(list, list.List[0])
		}
		where["retrieved_data"] = list
	}
	return benchmarks.Check{Answer: &benchmarks.AnswerCheck{ValueCheck: benchmarks.ValueCheck{ValueTest: test{Where: where}}}}, nil
}
