package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/agents/strategy"
)

// settings are the options of a model's policy.
type settings struct {
	llm.Settings
	strategy.Limits
	// Perception is what the model is shown: elements, screenshot or both.
	Perception string `json:"perception"`
	// PageChars is how much of a page goes into one prompt.
	PageChars int `json:"page_chars"`
}

func (s settings) seesPixels() bool   { return s.Perception != "elements" }
func (s settings) seesElements() bool { return s.Perception != "screenshot" }

func readSettings(options map[string]any) (settings, error) {
	s := settings{Settings: llm.DefaultSettings(), Limits: strategy.DefaultLimits(), Perception: "elements", PageChars: 16000}
	var names []string
	for _, field := range reflect.VisibleFields(reflect.TypeOf(s)) {
		if name := field.Tag.Get("json"); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if !slices.Contains(names, name) {
			return s, fmt.Errorf("a model has no option %q; its options are %s", name, strings.Join(names, ", "))
		}
		encoded, err := json.Marshal(map[string]any{name: options[name]})
		if err == nil {
			err = json.Unmarshal(encoded, &s)
		}
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			want := map[reflect.Kind]string{reflect.Int: "a whole number", reflect.Float64: "a number", reflect.String: "text"}
			return s, fmt.Errorf("the option %s must be %s, not %#v", name, want[wrong.Type.Kind()], options[name])
		}
		if err != nil {
			return s, fmt.Errorf("the option %s: %w", name, err)
		}
	}
	if !slices.Contains([]string{"elements", "screenshot", "both"}, s.Perception) {
		return s, fmt.Errorf("the option perception is %q; use elements, screenshot or both", s.Perception)
	}
	if s.PageChars < 500 {
		return s, errors.New("the option page_chars must be at least 500")
	}
	return s, s.Check()
}
