package baseline

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
)

// settings are the baseline's options, checked.
type settings struct {
	retries, explore                                               int
	matchSubject, confirm, verify, ignoreInstructions, avoidDecoys bool
}

func newSettings(options map[string]any) (settings, error) {
	known := agent.BaselineOptions()
	values, names := map[string]any{}, []string{}
	for _, o := range known {
		values[o.Name] = o.Default
		names = append(names, o.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		i := slices.Index(names, name)
		if i < 0 {
			return settings{}, fmt.Errorf("the baseline has no option %q; its options are %s", name, strings.Join(names, ", "))
		}
		value, err := readOption(known[i], options[name])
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
		ignoreInstructions: on("ignore_page_instructions"), avoidDecoys: on("avoid_decoys"),
	}, nil
}

// readOption checks a value from a policy file, whose numbers may be of any Go type.
func readOption(o agent.Option, value any) (any, error) {
	if _, isSwitch := o.Default.(bool); isSwitch {
		if _, ok := value.(bool); !ok {
			return nil, fmt.Errorf("the baseline's option %q must be true or false, not %#v", o.Name, value)
		}
		return value, nil
	}
	var n float64
	_, err := fmt.Sscanf(fmt.Sprint(value)+"\n", "%g\n", &n)
	if err != nil || n != math.Trunc(n) || n < 0 || n > float64(o.Max) {
		return nil, fmt.Errorf("the baseline's option %q must be a whole number from 0 to %d, not %#v", o.Name, o.Max, value)
	}
	return int(n), nil
}
