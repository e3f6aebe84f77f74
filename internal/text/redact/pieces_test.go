package redact_test

import (
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/unicode/norm"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/redact"
)

func TestNoCutLeavesAPieceOfASecret(t *testing.T) {
	same := func(text string) string { return text }
	goQuoted := func(text string) string { return strings.Trim(strconv.QuoteToASCII(text), `"`) }
	for _, secret := range []string{"Zq7plumbline41xWv9", "correct horse  battery\tstaple", `wxyz"ünï\cödé&<pq>😀klmn`} {
		// A cookie is the kind of secret that is least searched for.
		var s redact.Set
		s.Learn(secret)
		for _, spell := range []func(string) string{same, match.Fold, strings.ToUpper, url.QueryEscape, html.EscapeString, goQuoted} {
			spelled := spell(secret)
			for limit := len("Key …") + 4; limit < len("Key "+spelled); limit++ {
				if got := s.Text(match.Cut("Key "+spelled, limit)); strings.Contains(got, spelled[:4]) {
					t.Errorf("%q cut at %d became %q", spelled, limit, got)
				}
			}
			if got := s.Text("[cut]\n" + spelled[3:] + " failed"); got != "[cut]\n[redacted] failed" {
				t.Errorf("the end of %q became %q", spelled, got)
			}
		}
	}
	if got := named("one two three four five").Text(`from "…two three…" on`); got != `from "…[redacted]…" on` {
		t.Errorf("the middle became %q", got)
	}
}

func TestWholeSecretIsFoundFoldedAndQuoted(t *testing.T) {
	for _, secret := range []string{"a\x7fb\u00a0c\u3000d\U000e0001e", "cafe\u0301-au-lait", "openSesame"} {
		forms := []string{match.Fold(secret), norm.NFC.String(secret), strings.Trim(fmt.Sprintf("%q", secret), `"`)}
		if secret == "openSesame" {
			forms = append(forms, "opensesame", "OPENSESAME")
		}
		for _, form := range forms {
			if got := named(secret).Text("(" + form + ")"); got != "(${env:PW})" {
				t.Errorf("%q became %q", form, got)
			}
		}
	}
}

func TestLongPieceOfAKeyNeedsNoMarkButOrdinaryTextStays(t *testing.T) {
	var s redact.Set
	s.Named(map[string]string{
		"API_KEY": "Zq7plumbline41xWv9k2", "PASSWORD": "administrator1",
		"APP_URL": "http://127.0.0.1:3000/app", "USER": "alice.anderson@example.com",
	})
	s.Cookie("flash", "Blue%20running%20shoes%20were%20added")
	const ordinary = "http://127.0.0.1:3001/app bob.anderson@example.com Blue running shoes. Loading… Signed in as administrator"
	if got := s.Text("saw q7plumbline41x; " + ordinary); got != "saw [redacted]; "+ordinary {
		t.Errorf("got %q", got)
	}
}

func TestOnlyATagExemptsAField(t *testing.T) {
	type value struct {
		Code, Type string
		Own        string `redact:"never"`
		Role, Tag  string `redact:"keyword"`
		Equals     json.RawMessage
	}
	s := named("hunter2x")
	s.Learn("button")
	got, _ := redact.Value(s, value{"hunter2x", "hunter2x", "button", "hunter2x", "button", []byte(`{"a":["hunter2x",1.50]}`)})
	want := value{"${env:PW}", "${env:PW}", "button", "${env:PW}", "button", []byte(`{"a":["${env:PW}",1.50]}`)}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestVariablesAreSecretsByNameOrLength(t *testing.T) {
	env := map[string]string{"DB_PASSWORD": "abc", "OTHER": "k7Qx91", "SLASHED": "/k7Qx91z", "DEBUG": "1", "HOME": t.TempDir()}
	got := redact.Variables([]string{"DB_PASSWORD", "OTHER", "SLASHED", "DEBUG", "HOME", "UNSET"}, func(name string) string { return env[name] })
	if diff := cmp.Diff(map[string]string{"DB_PASSWORD": "abc", "OTHER": "k7Qx91", "SLASHED": "/k7Qx91z"}, got); diff != "" {
		t.Error(diff)
	}
}
