// Package yamlfile reads the YAML and JSON files that users write. It is strict
// about structure and forgiving about spelling: a value is read as the type of
// its Go field asks, so 007 in a text field stays "007". Fields are named by
// their json tags, and every error gives a file, a line and a column.
package yamlfile

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// maxBytes is the size of the largest file that is read.
const maxBytes = 1 << 20

// File is a parsed file. Paths into it are keys and indexes joined by "/", such
// as "success/0/request".
type File struct {
	name   string
	root   *yaml.Node
	isJSON bool
}

// Read reads and parses the file at path.
func Read(path string) (*File, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }()
	data, err := io.ReadAll(io.LimitReader(source, maxBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse parses one document. Errors call it by name.
func Parse(name string, data []byte) (*File, error) {
	f := &File{name: name}
	if len(data) > maxBytes {
		return nil, f.errorAt(1, 1, "the file is over 1 MB; move long content into a file of its own and name that")
	}
	text, err := f.text(data)
	if err != nil {
		return nil, err
	}
	f.isJSON = json.Valid(text)
	if f.isJSON {
		f.root, err = jsonTree(text)
	} else {
		f.root, err = f.yamlTree(text)
	}
	if err != nil {
		return nil, err
	}
	if err := f.checkAliases(); err != nil {
		return nil, err
	}
	return f, nil
}

// Has reports whether the file holds a value at path.
func (f *File) Has(path string) bool {
	_, _, found := f.find(path)
	return found
}

// Place returns "file:line:column" for path, or for as much of it as the file has.
func (f *File) Place(path string) string {
	place, _, _ := f.find(path)
	return fmt.Sprintf("%s:%d:%d", f.name, place.Line, place.Column)
}

// Errorf returns an error that starts with the [File.Place] of path.
func (f *File) Errorf(path, format string, args ...any) error {
	return fmt.Errorf("%s: %s", f.Place(path), fmt.Sprintf(format, args...))
}

// CheckVersion refuses a file whose version is above newest. Call it before
// Decode, which would complain of a newer version's keys instead.
func (f *File) CheckVersion(newest int) error {
	place, value, found := f.find("version")
	if !found || isNull(value) {
		return nil
	}
	version, err := strconv.ParseFloat(value.Value, 64)
	switch {
	case err == nil && version > float64(newest):
		return f.errorf(place, "version %s is newer than this forge, which reads version %d; update forge", value.Value, newest)
	case err != nil || version < 1:
		return f.errorf(place, "%q is no version; write version: %d", value.Value, newest)
	}
	return nil
}

// find follows path as far as it leads. place is the last key or item on it.
func (f *File) find(path string) (place, value *yaml.Node, found bool) {
	place, value = f.root, f.root
	for part := range strings.SplitSeq(path, "/") {
		switch value = target(value); value.Kind {
		case yaml.MappingNode:
			i := 0
			for i < len(value.Content) && value.Content[i].Value != part {
				i += 2
			}
			if i == len(value.Content) {
				return place, value, false
			}
			place, value = value.Content[i], value.Content[i+1]
		case yaml.SequenceNode:
			i, err := strconv.Atoi(part)
			if err != nil || i < 0 || i >= len(value.Content) {
				return place, value, false
			}
			place, value = value.Content[i], value.Content[i]
		default:
			return place, value, false
		}
	}
	return place, target(value), true
}

func (f *File) errorf(n *yaml.Node, format string, args ...any) error {
	return f.errorAt(n.Line, n.Column, fmt.Sprintf(format, args...))
}

func (f *File) errorAt(line, column int, message string) error {
	return fmt.Errorf("%s:%d:%d: %s", f.name, max(line, 1), max(column, 1), message)
}

// target is the node that an alias stands for, or else n.
func target(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isPlain(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Style == 0 }

func isNull(n *yaml.Node) bool {
	return isPlain(n) && slices.Contains([]string{"", "~", "null", "Null", "NULL"}, n.Value)
}
