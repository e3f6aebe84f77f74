package stray

import (
	"testing"

	"github.com/forge/forge/trial"
)

func TestAProposedRuleLeavesOutAMadeUpID(t *testing.T) {
	for path, want := range map[string]string{
		"/api/files/f54edec9837": "/api/files/*", "/n/cus_9a8Bq2/name": "/n/*/name", "/docs/abcde4/save": "/docs/*/save",
		"/api/v2/notes": "/api/v2/notes", "/oauth2/token": "/oauth2/token", "/api/v1beta1/i18n": "/api/v1beta1/i18n",
	} {
		if got := Propose(nil, trial.Request{Method: "PATCH", Path: path}, "")[0].Path; got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
