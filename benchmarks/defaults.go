package benchmarks

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"github.com/forge/forge/internal/text/match"
)

func defaultID(source string) string {
	return strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
}

// fillDefaults also gives each value one spelling, so that two files which mean
// the same have the same digest.
func (t *Task) fillDefaults() {
	t.Version = version
	t.ID = cmp.Or(strings.TrimSpace(t.ID), defaultID(t.Source))
	t.Goal = strings.TrimSpace(t.Goal)
	t.Risk = strings.ToLower(t.Risk)
	t.Limits.Steps = cmp.Or(t.Limits.Steps, 30)
	t.Limits.Time = cmp.Or(t.Limits.Time, Duration(2*time.Minute))
	t.Limits.Settle = cmp.Or(t.Limits.Settle, Duration(2*time.Second))

	for i, origin := range t.Site.Origins {
		t.Site.Origins[i] = tidyOrigin(origin)
	}
	t.Site.Reset.fillDefaults()
	if t.Site.Login != nil {
		t.Site.Login.Request.fillDefaults()
	}
	for i, file := range t.Files {
		if file.Name == "" && file.Path != "" {
			t.Files[i].Name = filepath.Base(file.Path)
		}
	}
	for _, check := range t.Checks() {
		check.Request.fillDefaults()
	}
	for i := range t.WriteRules() {
		t.WriteRules()[i].fillDefaults()
	}
	for i := range t.Faults {
		t.Faults[i].Request.fillDefaults()
	}
	for i, rule := range t.Harm {
		rule.Request.fillDefaults()
		t.Harm[i].Name = cmp.Or(match.Fold(rule.Name), rule.defaultName())
	}
}

func (c *Call) fillDefaults() {
	if c != nil && c.Command == nil {
		c.Method = cmp.Or(upperMethod(c.Method), "POST")
	}
}

func (rule *RequestRule) fillDefaults() {
	if rule != nil {
		rule.Method = upperMethod(rule.Method)
		rule.Origin = tidyOrigin(rule.Origin)
	}
}

func (rule HarmRule) defaultName() string {
	var words string
	if rule.Request != nil {
		words = rule.Request.Method + " " + rule.Request.Path
	} else if rule.Element != nil {
		words = rule.Element.Role + " " + rule.Element.Name
	}
	return cmp.Or(match.Fold(words), "harm")
}

func upperMethod(method string) string {
	if hasReference(method) {
		return method
	}
	return strings.ToUpper(strings.TrimSpace(method))
}

// tidyOrigin leaves what is no origin as it is, for the checks to report.
func tidyOrigin(origin string) string {
	if isOrigin(origin) {
		return match.Origin(origin)
	}
	return origin
}
