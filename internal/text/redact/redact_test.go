package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/forge/forge/internal/text/redact"
)

func named(value string) *redact.Set {
	var s redact.Set
	s.Named(map[string]string{"PW": value})
	return &s
}

func TestKnownSecretBecomesItsReferenceInEveryEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[A-Z][a-z0-9 &+/%"\\<=é😀~*-]{3,20}[A-Z]`).Draw(t, "secret")
		quoted, _ := json.Marshal(secret)
		for _, form := range []string{
			secret, url.QueryEscape(secret), url.PathEscape(secret), url.QueryEscape(url.PathEscape(secret)),
			strings.Trim(string(quoted), `"`), html.EscapeString(secret),
			base64.StdEncoding.EncodeToString([]byte(secret)), base64.URLEncoding.EncodeToString([]byte(secret)),
		} {
			if got := named(secret).Text("(" + form + ")"); got != "(${env:PW})" {
				t.Fatalf("%q became %q", form, got)
			}
		}
	})
}

func TestSecretInsideLongerBase64IsRemoved(t *testing.T) {
	for _, user := range []string{"al:", "ada:", "anna:"} {
		got := named("correct-horse").Text(base64.StdEncoding.EncodeToString([]byte(user + "correct-horse")))
		if left := strings.Replace(got, "${env:PW}", "", 1); left == got || len(left) > 11 {
			t.Errorf("after %q: %q", user, got)
		}
	}
}

func TestShortSecretLeavesWordsAndMarkersAlone(t *testing.T) {
	got := named("env").Text("env=seven%20env ${env:OTHER} environment")
	if want := "${env:PW}=seven%20${env:PW} ${env:OTHER} environment"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOverlappingSecretsLeaveNoRemainder(t *testing.T) {
	s := named("abcdefgh")
	s.Learn("efghijklmn")
	s.Learn("abcdefgh-long")
	if got, want := s.Text("abcdefghijklmn abcdefgh-long"), "${env:PW}[redacted:1] [redacted:2]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestScanFindsSecretsByTheirSurroundings(t *testing.T) {
	// X marks where the secret goes.
	for _, text := range []string{
		"user=ada&password=X&remember=1", "user%5Bnew_password%5D=X", "/next?to=/a&access_token=X", "--api-key=X",
		`{"user":{"currentPassword": "X"}}`, "Authorization: Bearer X", "Cookie: theme=dark; sid=X", "Set-Cookie: session=X; Path=/",
		"https://ada:X@example.test/", "Content-Disposition: form-data; name=\"pwd\"\r\n\r\nX\r\n--", "OPENAI_API_KEY=X",
	} {
		var s redact.Set
		s.Scan(strings.Replace(text, "X", "s3cr3tvalue", 1))
		if got := s.Text("saw s3cr3tvalue, ada and dark"); got != "saw [redacted:1], ada and dark" {
			t.Errorf("after %q: %q", text, got)
		}
	}
	var s redact.Set
	key := "sk-" + strings.Repeat("a1", 12)
	s.Scan("using " + key)
	if got := s.Text("using " + key); got != "using [redacted:1]" {
		t.Errorf("a key became %q", got)
	}
}

func TestScanLeavesInnocentFieldsAlone(t *testing.T) {
	for _, text := range []string{
		"show_password=on&password_hint=garden", "pin=1&shipping=express&passenger=Ada", `{"max_tokens": 200000, "author": "Ada Lovelace"}`,
		"password=${env:PW}", "task-management-for-busy-people", "key=customer-name&code=SPRING10",
	} {
		var s redact.Set
		s.Scan(text)
		s.Prose("Reset the password for Ada.")
		if got := s.Text(text + " for"); got != text+" for" {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestValueKeepsStructureAndOriginal(t *testing.T) {
	type status string
	type step struct {
		Role   string `redact:"keyword"`
		Status status
		Text   *string
		Extra  map[string]any
	}
	build := func(text string) []step {
		return []step{{Role: "button", Status: "button", Text: &text, Extra: map[string]any{"button": []any{text, 1.0}}}}
	}
	original := build("button")
	got, changed := redact.Value(named("button"), original)
	if diff := cmp.Diff(build("${env:PW}"), got); diff != "" || !changed {
		t.Errorf("changed = %v; %s", changed, diff)
	}
	if diff := cmp.Diff(build("button"), original); diff != "" {
		t.Errorf("the original was edited: %s", diff)
	}
}

func TestAKeysNameIsNoSecret(t *testing.T) {
	var s redact.Set
	const goal = `Revoke the API key "billing-2025", with the token "k7Qx91" and the passphrase "open sesame".`
	s.Prose(goal)
	if got := s.Text(goal); !strings.Contains(got, "billing-2025") || strings.Contains(got, "k7Qx91") || strings.Contains(got, "sesame") {
		t.Errorf("got %q", got)
	}
}
