package kit

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// readState serves the state, or the part of it that the path leads to.
func (s *Site) readState(r Request) Reply {
	var part any = decode(encode(s.state))
	for key := range strings.FieldsFuncSeq(r.PathValue("path"), func(c rune) bool { return c == '/' }) {
		object, _ := part.(map[string]any)
		var ok bool
		if part, ok = object[key]; !ok {
			return NotFound()
		}
	}
	return JSON(part)
}

// readChanges lists what differs from the state at the start, by table and then
// by key. With it one check can say "this changed, and nothing else did".
func (s *Site) readChanges(r Request) Reply {
	before, after := decode(s.initial), decode(encode(s.state))
	tables := keys(before, after)
	if only := r.PathValue("table"); only != "" {
		if !slices.Contains(tables, only) {
			return NotFound()
		}
		tables = []string{only}
	}
	records := []string{}
	for _, table := range tables {
		was, _ := before[table].(map[string]any)
		is, _ := after[table].(map[string]any)
		for _, key := range keys(was, is) {
			if verb := change(was, is, key); verb != "" {
				records = append(records, verb+" "+table+"/"+key)
			}
		}
	}
	return JSON(map[string]any{"count": len(records), "records": records})
}

func change(before, after map[string]any, key string) string {
	was, existed := before[key]
	is, exists := after[key]
	switch {
	case !existed:
		return "added"
	case !exists:
		return "removed"
	case !reflect.DeepEqual(was, is):
		return "changed"
	}
	return ""
}

func keys(objects ...map[string]any) []string {
	var all []string
	for _, object := range objects {
		for key := range object {
			all = append(all, key)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// encode and decode only see the apps' own types, so an error is a bug there.
func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Errorf("encoding an app's state: %w", err))
	}
	return data
}

func decode(data []byte) map[string]any {
	var object map[string]any
	if err := json.Unmarshal(data, &object); err != nil {
		panic(fmt.Errorf("decoding an app's state: %w", err))
	}
	return object
}
