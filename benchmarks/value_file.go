package benchmarks

import (
	"encoding/json"
	"time"

	"github.com/forge/forge/internal/file/yamlfile"
)

// taskForms read the parts of a task whose shape in a file is not that of their fields.
var taskForms = []yamlfile.Form{
	yamlfile.FormOf(decodeAnswer), yamlfile.FormOf(decodeTests), yamlfile.FormOf(decodeList[Patterns]),
	yamlfile.FormOf(decodeList[Alternatives]), yamlfile.FormOf(decodeItem), yamlfile.FormOf(decodeStep),
	yamlfile.FormOf(decodeWrites),
}

// decodeList keeps an empty list apart from one that is left out.
func decodeList[List ~[]Item, Item any](v yamlfile.Value, list *List) error {
	items := []Item{}
	err := v.Decode(&items)
	if !v.Absent() {
		*list = items
	}
	return err
}

func decodeTests(v yamlfile.Value, tests *ValueTests) error {
	var items []listItem
	if err := v.Decode(&items); err != nil || v.Absent() {
		return err
	}
	*tests = ValueTests{}
	for _, item := range items {
		*tests = append(*tests, item.test)
	}
	return nil
}

type listItem struct{ test ValueTest }

// decodeItem takes a plain item for the test of a number, a date or a text.
func decodeItem(v yamlfile.Value, item *listItem) error {
	text, isPlain := v.Text()
	_, notDate := time.Parse(time.DateOnly, text)
	switch {
	case !isPlain:
		return v.Decode(&item.test)
	case decimal.MatchString(text):
		item.test.Number = text
	case notDate == nil:
		item.test.Date = text
	default:
		return v.Decode(&item.test.Text)
	}
	return nil
}

// decodeAnswer reads a single value under equals as it is written, since an answer is text.
func decodeAnswer(v yamlfile.Value, answer *AnswerCheck) error {
	var text struct {
		Equals   *string `json:"equals"`
		Contains string  `json:"contains"`
		Matches  string  `json:"matches"`
	}
	if v.Decode(&text) != nil {
		return v.Decode(&answer.ValueCheck)
	}
	answer.Contains, answer.Matches = text.Contains, text.Matches
	if text.Equals != nil {
		answer.Equals, _ = json.Marshal(*text.Equals) // a string always encodes
	}
	return nil
}
