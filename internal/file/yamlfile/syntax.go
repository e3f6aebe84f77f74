package yamlfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/forge/forge/internal/file"
)

// text converts data to UTF-8 with "\n" line ends and no byte order mark.
func (f *File) text(data []byte) ([]byte, error) {
	data = file.Normalize(data)
	at := cursor{text: data}
	for i := 0; i < len(data); {
		r, size := utf8.DecodeRune(data[i:])
		if r == utf8.RuneError && size == 1 || r < ' ' && r != '\n' && r != '\t' {
			line, column := at.moveTo(i)
			return nil, f.errorAt(line, column, fmt.Sprintf("byte 0x%02X is not text; save the file as UTF-8", data[i]))
		}
		i += size
	}
	return data, nil
}

// cursor turns rising offsets into lines and columns.
type cursor struct {
	text                 []byte
	offset, line, column int
}

func (c *cursor) moveTo(offset int) (line, column int) {
	for _, r := range string(c.text[c.offset:offset]) {
		c.column++
		if r == '\n' {
			c.line, c.column = c.line+1, 0
		}
	}
	c.offset = offset
	return c.line + 1, c.column + 1
}

func (f *File) yamlTree(text []byte) (*yaml.Node, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, f.errorAt(1, 1, "the file is empty; write its keys, or delete it")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, f.syntaxError(text, err)
		case len(document.Content) == 0 || isNull(document.Content[0]):
		case root != nil:
			return nil, f.errorf(document.Content[0], "a second document starts here; give it a file of its own")
		default:
			root = document.Content[0]
		}
	}
}

// syntaxHints guess the mistake from the line at which the parser gave up.
var syntaxHints = []struct {
	line *regexp.Regexp
	hint string
}{
	{regexp.MustCompile(`^ *\t`), "indent with spaces, not tabs"},
	{regexp.MustCompile("^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`^\s*//`), `a comment starts with "#"`},
	{regexp.MustCompile(`[{\[].*[^"']\$\{`), "inside { } or [ ], put a value with ${...} in quotes"},
	{regexp.MustCompile(`"[^"]*\\[^"\\nt]`), "put text with a backslash in single quotes"},
	{regexp.MustCompile("[:\\[,-] +[*@%`]"), "put a value that starts with a symbol in quotes"},
	{regexp.MustCompile(`^[^{\["']*: [^{\["']*:( |$)`), `put text that holds ": " in quotes`},
	{regexp.MustCompile(``), "check the indentation, and that quotes and brackets are closed"},
}

// noBreakSpace comes with text copied from a web page. The parser trips over it
// only on a later line.
var noBreakSpace = regexp.MustCompile(`(?m)^ *(-|(- )?\w+:)?\x{a0}`)

func (f *File) syntaxError(text []byte, err error) error {
	var cause *yaml.LoadError
	if !errors.As(err, &cause) {
		return f.errorAt(1, 1, err.Error())
	}
	lines := strings.Split(strings.TrimRight(string(text), "\n"), "\n")
	mark, message := cause.Mark, cause.Message
	if start := cause.ContextMark; start.Line > 0 && (mark.Line == 0 || mark.Line > len(lines)) {
		mark = start
	} else if start.Line > 0 && start.Line != mark.Line && !strings.Contains(cause.ContextMsg, "block") {
		message += fmt.Sprintf(" (%s from line %d)", cause.ContextMsg, start.Line)
	}
	if at := noBreakSpace.FindIndex(text); at != nil {
		line, column := (&cursor{text: text}).moveTo(at[1] - len("\u00a0"))
		return f.errorAt(line, column, "this is a no-break space, which YAML takes for text; type a plain space")
	}
	line := lines[min(max(mark.Line, 1), len(lines))-1]
	for _, h := range syntaxHints {
		if h.line.MatchString(line) {
			message += "; " + h.hint
			break
		}
	}
	return f.errorAt(mark.Line, mark.Column, message)
}

// jsonTree parses valid JSON. The YAML parser would refuse some, such as the
// surrogate pairs that Python writes for an emoji.
func jsonTree(text []byte) (*yaml.Node, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	at := cursor{text: text}
	open := []*yaml.Node{{}}
	for {
		start := len(text) - len(bytes.TrimLeft(text[decoder.InputOffset():], " \t\n,:"))
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return open[0].Content[0], nil
		} else if err != nil {
			return nil, err
		}
		parent := open[len(open)-1]
		n := &yaml.Node{Kind: yaml.ScalarNode}
		n.Line, n.Column = at.moveTo(start)
		switch token {
		case json.Delim('}'), json.Delim(']'):
			open = open[:len(open)-1]
			continue
		case json.Delim('{'):
			n.Kind = yaml.MappingNode
			open = append(open, n)
		case json.Delim('['):
			n.Kind = yaml.SequenceNode
			open = append(open, n)
		case nil:
			n.Value = "null"
		default:
			n.Value = fmt.Sprint(token)
			if _, quoted := token.(string); quoted {
				n.Style = yaml.DoubleQuotedStyle
			}
		}
		parent.Content = append(parent.Content, n)
	}
}

// maxExpanded bounds a file's size once its aliases are written out.
const maxExpanded = 4 * maxBytes

// checkAliases measures the expanded file without expanding it.
func (f *File) checkAliases() error {
	sizes := map[*yaml.Node]int{}
	var measure func(n *yaml.Node) (int, error)
	measure = func(n *yaml.Node) (int, error) {
		if n.Kind == yaml.AliasNode {
			size, done := sizes[n.Alias]
			if !done {
				return 0, f.errorf(n, "the alias *%s is inside its own anchor; write the value out", n.Value)
			}
			return size, nil
		}
		total := 2 + len(n.Value)
		for _, child := range n.Content {
			size, err := measure(child)
			if err != nil {
				return 0, err
			}
			total += size
			if total > maxExpanded {
				return 0, f.errorf(child, "aliases expand the file to over 4 MB; use fewer nested aliases")
			}
		}
		if n.Anchor != "" {
			sizes[n] = total
		}
		return total, nil
	}
	_, err := measure(f.root)
	return err
}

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
