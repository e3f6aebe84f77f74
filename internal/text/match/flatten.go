package match

import (
	"maps"
	"net/url"
	"strconv"
)

// All returns every field's values as text. A JSON field at the top goes by its
// name and a nested one by its pointer, as in a task's rules.
func (f Fields) All() map[string][]string {
	all := map[string][]string{}
	maps.Copy(all, f.form)
	var walk func(pointer, name string, value any)
	walk = func(pointer, name string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, item := range value {
				if inner := pointer + "/" + pointerEscaping.Replace(key); pointer == "" {
					walk(inner, key, item)
				} else {
					walk(inner, inner, item)
				}
			}
		case []any:
			for i, item := range value {
				inner := pointer + "/" + strconv.Itoa(i)
				// A plain item goes by its list's name, like a repeated form field.
				if _, isList := item.([]any); isList || pointer == "" {
					walk(inner, inner, item)
				} else {
					walk(inner, name, item)
				}
			}
		case nil:
		default:
			if pointer != "" {
				all[name] = append(all[name], Text(value))
			}
		}
	}
	walk("", "", f.json)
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
