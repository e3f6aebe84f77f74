package kit

import (
	"encoding/json"
	"fmt"
	"maps"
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
			old, existed := was[key]
			switch now, exists := is[key]; {
			case !existed:
				records = append(records, "added "+table+"/"+key)
			case !exists:
				records = append(records, "removed "+table+"/"+key)
			case !reflect.DeepEqual(old, now):
				records = append(records, "changed "+table+"/"+key)
			}
		}
	}
	return JSON(map[string]any{"count": len(records), "records": records})
}

func keys(a, b map[string]any) []string {
	all := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	return slices.Compact(slices.Sorted(slices.Values(all)))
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
