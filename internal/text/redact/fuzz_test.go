package redact_test

import (
	"strings"
	"testing"

	"github.com/forge/forge/internal/text/redact"
)

func FuzzKnownSecretSurvivesNoText(f *testing.F) {
	f.Add(`{"password": "a\"b"} token=`, "&x=1")
	f.Add("Cookie: a=b; c=", "\r\nAuthorization: Bearer abcd")
	f.Add(`the password is "`, `" https://u:p%zz@host/`)
	f.Fuzz(func(t *testing.T, before, after string) {
		const secret = "Zq7-plumbline-41x"
		var s redact.Set
		s.Named(map[string]string{"KEY": secret})
		text := before + secret + after
		s.Scan(text)
		s.Prose(text)
		if got := s.Text(text); strings.Contains(got, secret) {
			t.Fatalf("got %q", got)
		}
	})
}
