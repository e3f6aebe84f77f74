package match

import (
	"maps"
	"net/url"
	"strconv"
	"strings"
)

// All returns every field's values as text. A JSON field at the top goes by its
// name and a nested one by its pointer, as in a task's rules.
func (f Fields) All() map[string][]string {
	all := map[string][]string{}
	maps.Copy(all, f.form)
	var walk func(pointer string, value any)
	walk = func(pointer string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, item := range value {
				walk(pointer+"/"+key, item)
			}
		case []any:
			for i, item := range value {
				if _, nested := item.(map[string]any); nested {
					walk(pointer+"/"+strconv.Itoa(i), item)
				} else {
					walk(pointer, item)
				}
			}
		case nil:
		default:
			if strings.Count(pointer, "/") == 1 {
				pointer = pointer[1:]
			}
			all[pointer] = append(all[pointer], Text(value))
		}
	}
	walk("", f.json)
	return all
}

// Form encodes fields as a query.
func Form(fields map[string]string) string {
	form := url.Values{}
	for name, value := range fields {
		form.Set(name, value)
	}
	return form.Encode()
}
