package yamlfile

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type item struct {
	Name  string `json:"name,omitempty"`
	Count int    `json:"count,omitempty"`
}

type sample struct {
	Version int               `json:"version,omitempty"`
	Text    string            `json:"text,omitempty"`
	On      bool              `json:"on,omitempty"`
	Seed    *uint64           `json:"seed,omitempty"`
	Items   []item            `json:"items,omitempty"`
	Fields  map[string]string `json:"fields,omitempty"`
	Raw     json.RawMessage   `json:"raw,omitempty"`
}

func decode(text string, forms ...Form) (s sample, err error) {
	f, err := Parse("f", []byte(text))
	if err == nil {
		err = f.CheckVersion(1)
	}
	if err == nil {
		err = f.Decode(&s, forms...)
	}
	return s, err
}

func TestValuesAreReadAsTheirFieldsNeed(t *testing.T) {
	for text, want := range map[string]sample{
		"fields: {zip: 007, country: no, price: 1.10, name: Null}": {
			Fields: map[string]string{"zip": "007", "country": "no", "price": "1.10", "name": "Null"},
		},
		"text: null\non: Yes":                                 {On: true},
		"seed: 18446744073709551615":                          {Seed: new(uint64(1<<64 - 1))},
		"items: [{count: 010}, {count: 1e3}]":                 {Items: []item{{Count: 10}, {Count: 1000}}},
		"raw: [007, 1.50, no, TRUE, ~, '1']":                  {Raw: json.RawMessage(`["007",1.50,"no",true,null,"1"]`)},
		`{"text": "\ud83d\ude00", "items": null}`:             {Text: "😀"},
		"\ufeff---\r\ntext: |\r\n  a\r\n---\r\n":              {Text: "a\n"},
		"items: [&a {name: x, count: 1}, {<<: *a, count: 2}]": {Items: []item{{"x", 1}, {"x", 2}}},
	} {
		got, err := decode(text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestMistakesGiveTheirPlaceAndTheirFix(t *testing.T) {
	for _, c := range []struct{ text, place, want string }{
		{"# nothing", "1:1", "the file is empty"},
		{"on: true\ntxet: a", "2:1", `did you mean "text"?`},
		{"{\"on\": true,\n  \"txet\": 1}", "2:3", `did you mean "text"?`},
		{"text: a\ntext: b", "2:1", "first on line 1"},
		{"text: a\n---\ntext: b", "3:1", "a second document"},
		{"text: order #1042", "1:7", "dropped as a comment"},
		{"text: !important", "1:7", "YAML tag"},
		{"text: a: b", "1:8", `holds ": " in quotes`},
		{"text: caf\xe9", "1:10", "byte 0xE9 is not text"},
		{"fields: {amount: 1,000}", "1:20", "holds a comma in quotes"},
		{"items:\n\t- name: a", "2:1", "not tabs"},
		{"items: a", "1:8", "must be a list"},
		{"items: [{count: 1.5}]", "1:17", "a whole number"},
		{"seed: -1", "1:7", "from 0 up"},
		{"on: maybe", "1:5", "true or false"},
		{"version: 2\nnew: 1", "1:1", "update forge"},
		{"raw: &a [*a]", "1:10", "inside its own anchor"},
		{strings.Repeat("#", maxBytes+1), "1:1", "over 1 MB"},
	} {
		_, err := decode(c.text)
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "f:"+c.place+": ") || !strings.Contains(got, c.want) {
			t.Errorf("%.40q: got %s, want %q at %s", c.text, got, c.want, c.place)
		}
	}
}

func TestAliasesCannotFillTheMemory(t *testing.T) {
	text := "a0: &a0 x\n"
	for i := range 40 {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	if _, err := decode(text); !strings.Contains(fmt.Sprint(err), "aliases expand the file") {
		t.Errorf("got %v", err)
	}
}

func TestAPathIsPlacedAsFarAsItLeads(t *testing.T) {
	f, err := Parse("f", []byte("text: a\nitems:\n  - name: x\n  - {count: 2}\n"))
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"items/1/count": "f:4:6 true", "items/0/count": "f:3:5 false", "items/2": "f:2:1 false", "seed": "f:1:1 false",
	} {
		if got := fmt.Sprint(f.Place(path), " ", f.Has(path)); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestAFormReadsEveryValueOfItsType(t *testing.T) {
	got, err := decode("items: [a, b]", FormOf(func(v Value, out *item) error { return v.Decode(&out.Name) }))
	if diff := cmp.Diff([]item{{Name: "a"}, {Name: "b"}}, got.Items); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestWhatIsWrittenReadsBackTheSame(t *testing.T) {
	for _, text := range []string{"plain", "no", "null", "007", "a: b", "a #1", " x ", "${env:A}", "1,000", "a\nb\n", "*😀", "<<"} {
		want := sample{Text: text, Items: []item{{text, 1}}, Fields: map[string]string{text: text}}
		want.Raw, _ = json.Marshal(text)
		written, err := Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		got, err := decode(string(written))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%v\n%s\n%s", err, written, diff)
		}
	}
}
