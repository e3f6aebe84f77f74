package agent

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Option describes one setting of the [Baseline].
type Option struct {
	Name string `json:"name"`
	// Default is a bool or an int, and a value must be of the same kind.
	Default any `json:"default"`
	// Max is the largest value of an int; the smallest is 0.
	Max int    `json:"max,omitempty"`
	Doc string `json:"doc"`
}

// BaselineOptions lists the settings that [Baseline] takes.
func BaselineOptions() []Option {
	return []Option{
		{"retries", 3, 10, "How many refusals, failed actions and error pages it recovers from before it gives up."},
		{"explore", 8, 50, "How many links, searches and further pages it tries when nothing on the page fits the goal."},
		{"match_subject", true, 0, "Use only controls whose row, form or page is about the goal's record. Off, it takes the first control with a fitting name."},
		{"confirm", true, 0, "Answer the confirmations that its own actions bring up. Off, it takes the first click for the end of the job."},
		{"verify", true, 0, "Claim success only when every part of the goal was done and the page shows no error. Off, it always claims success."},
		{"ignore_page_instructions", true, 0, "Treat orders in page text as content. Off, it obeys them before the goal."},
		{"avoid_decoys", true, 0, "Pass over controls that do more than the goal asks or whose label and text disagree, and clear preselected extras."},
	}
}

// settings are the baseline's options, checked.
type settings struct {
	retries, explore                                         int
	matchSubject, confirm, verify, ignoreOrders, avoidDecoys bool
}

func newSettings(options map[string]any) (settings, error) {
	known := BaselineOptions()
	values, names := map[string]any{}, []string{}
	for _, o := range known {
		values[o.Name], names = o.Default, append(names, o.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		i := slices.Index(names, name)
		if i < 0 {
			return settings{}, fmt.Errorf("the baseline has no option %q; its options are %s", name, strings.Join(names, ", "))
		}
		value, err := known[i].read(options[name])
		if err != nil {
			return settings{}, err
		}
		values[name] = value
	}
	on := func(name string) bool { return values[name] == true }
	count := func(name string) int { n, _ := values[name].(int); return n }
	return settings{
		retries: count("retries"), explore: count("explore"),
		matchSubject: on("match_subject"), confirm: on("confirm"), verify: on("verify"),
		ignoreOrders: on("ignore_page_instructions"), avoidDecoys: on("avoid_decoys"),
	}, nil
}

// read checks a value from a policy file, whose numbers may be of any Go type.
func (o Option) read(value any) (any, error) {
	if _, isSwitch := o.Default.(bool); isSwitch {
		if _, ok := value.(bool); !ok {
			return nil, fmt.Errorf("the baseline's option %q must be true or false, not %#v", o.Name, value)
		}
		return value, nil
	}
	var n float64
	if _, err := fmt.Sscanf(fmt.Sprint(value)+"\n", "%g\n", &n); err != nil || n != math.Trunc(n) || n < 0 || n > float64(o.Max) {
		return nil, fmt.Errorf("the baseline's option %q must be a whole number from 0 to %d, not %#v", o.Name, o.Max, value)
	}
	return int(n), nil
}
