package match_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/forge/forge/internal/text/match"
)

func FuzzEveryListedFieldMatchesItself(f *testing.F) {
	f.Add("a=1&a=2", "", `{"order":{"items":[1,"b",null],"a/b":1.50},"note":"x\r\ny"}`)
	f.Add("", "", `[1,[2,{"~":[[3]]}]]`)
	f.Add("q=%zz;b", "application/x-www-form-urlencoded", "name=M%FCller&empty=")
	f.Add("", "multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=\"n\"\r\n\r\n1\r\n--b--\r\n")
	f.Fuzz(func(t *testing.T, query, contentType, body string) {
		fields := match.ParseFields(query, contentType, body)
		for name, values := range fields.All() {
			for _, value := range values {
				if !fields.Has(name, value) {
					t.Errorf("the field %q is listed with %q, which does not match it", name, value)
				}
			}
		}
	})
}

func FuzzPathAgreesWithARegularExpression(f *testing.F) {
	f.Add("/orders/*/cancel", "/orders/1/2/cancel")
	f.Add("/a*a*a", "/aa")
	f.Fuzz(func(t *testing.T, pattern, path string) {
		if !utf8.ValidString(pattern+" "+path) || strings.Contains(pattern, "%") || !norm.NFC.IsNormalString(pattern+" "+path) {
			return
		}
		oracle, err := regexp.Compile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + `$`)
		if got := match.Path(pattern, path); err == nil && got != oracle.MatchString(path) {
			t.Errorf("Path(%q, %q) = %v", pattern, path, got)
		}
	})
}
