package benchmarks

import (
	"encoding/json"
	"regexp"
	"time"

	"github.com/forge/forge/internal/file/yamlfile"
)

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

func (c *checker) valueCheck(path string, check ValueCheck) {
	c.pointer(path+"/at", check.At)
	c.valueTest(path, check.ValueTest)
}

var decimal = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

func (c *checker) valueTest(path string, t ValueTest) {
	c.require(t.testsValue() || t.Absent, path,
		"this check tests no value; give it equals, contains, matches, number, date, list or absent")
	c.require(!t.testsValue() || !t.Absent, path+"/absent", "what is absent has no value to test; remove one of the two")
	c.pattern(path+"/matches", t.Matches)
	c.require(t.Number == "" || hasReference(t.Number) || decimal.MatchString(t.Number), path+"/number",
		"%.60q is no plain number; write one such as 1234.5, with no unit and no commas", t.Number)
	_, err := time.Parse(time.DateOnly, t.Date)
	c.require(t.Date == "" || hasReference(t.Date) || err == nil, path+"/date",
		"%.60q is no date; write year, month and day, such as 2026-03-04", t.Date)
	c.require(!t.Ordered || t.List != nil, path+"/ordered", "only a list is ordered; remove it")
}
