package runfolder

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/forge/forge/internal/score/metrics"
)

func (f *Folder) checkSummary(trials map[string]checked) error {
	var stored map[string]any
	data, err := os.ReadFile(f.path(summaryFile))
	if err != nil || json.Unmarshal(data, &stored) != nil {
		return &Altered{File: summaryFile, Problem: "it is missing or damaged"}
	}
	if v, ok := stored["version"].(float64); ok && 1 <= v && v < metrics.Version {
		return nil // its metrics had other definitions, so only its digest can be checked
	}
	if at := Contradiction(stored, metrics.Summarize(rowsOf(trials))); at != "" {
		return &Altered{File: summaryFile, Problem: at + " does not follow from the results"}
	}
	return nil
}

// Contradiction points to the first value in stored, which is generic JSON, that
// differs from the derived one, or is empty. A later version may derive more,
// and another processor may round the last digit otherwise.
func Contradiction(stored, derived any) string { return contradiction(stored, asJSON(derived), "") }

func contradiction(stored, derived any, path string) string {
	switch stored := stored.(type) {
	case map[string]any:
		if derived, ok := derived.(map[string]any); ok {
			for _, key := range slices.Sorted(maps.Keys(stored)) {
				if at := contradiction(stored[key], derived[key], path+"/"+key); at != "" {
					return at
				}
			}
			return ""
		}
	case []any:
		if derived, ok := derived.([]any); ok && len(derived) == len(stored) {
			for i := range stored {
				if at := contradiction(stored[i], derived[i], fmt.Sprintf("%s/%d", path, i)); at != "" {
					return at
				}
			}
			return ""
		}
	case float64:
		if derived, ok := derived.(float64); ok && max(stored-derived, derived-stored) <= 1e-9*max(1, stored) {
			return ""
		}
	default:
		if stored == derived {
			return ""
		}
	}
	return path
}

// asJSON returns a value as generic JSON, or nil if it has no such form.
func asJSON(value any) (generic any) {
	if data, err := json.Marshal(value); err != nil || json.Unmarshal(data, &generic) != nil {
		return nil
	}
	return generic
}
