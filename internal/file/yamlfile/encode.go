package yamlfile

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Marshal writes the JSON form of value as YAML that a person can read and that
// [File.Decode] reads back.
func Marshal(value any) ([]byte, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	root, err := jsonTree(text)
	if err != nil {
		return nil, err
	}
	restyle(root, 0)
	return yaml.Dump(root, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1), yaml.WithUnicode(true))
}

var (
	// bareText needs no quotes in any position, unless it is a keyword.
	bareText = regexp.MustCompile(`^[\pL/]([\pL\pN /_.*@()+=!$;'-]*[\pL\pN/_.*)!])?$`)
	keywords = []string{"true", "false", "null", "yes", "no", "on", "off", "y", "n"}
)

// restyle drops needless quotes, and puts short collections of single values on
// one line.
func restyle(n *yaml.Node, depth int) {
	if bareText.MatchString(n.Value) && !slices.Contains(keywords, strings.ToLower(n.Value)) {
		n.Style = 0
	}
	width, flat := 0, n.Kind != yaml.ScalarNode
	for _, child := range n.Content {
		restyle(child, depth+1)
		width += len(child.Value) + 2
		flat = flat && child.Kind == yaml.ScalarNode
	}
	if flat && depth > 0 && width <= 90 {
		n.Style = yaml.FlowStyle
	}
}
