package main

import (
	"strings"
	"testing"

	"github.com/forge/forge/internal/authoring/audit"
	"github.com/forge/forge/internal/authoring/doctor"
)

func TestDoctorNamesTheStepAfterWhatItChecked(t *testing.T) {
	for last, want := range map[string]string{"trial": "Next: forge demo", "agent": "Next: forge evaluate"} {
		text := checkupText(doctor.Report{Ready: true, Findings: []doctor.Finding{{Name: last, OK: true}}})
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

func TestAnAuditTellsAFailedSiteFromAFailedMachine(t *testing.T) {
	for problem, want := range map[string]bool{
		"site-unavailable: site.login failed at step 4 (click)": true,
		"not-signed-in: GET / was sent to a sign-in page":       true,
		"browser-failure: the browser did not start":            false,
	} {
		if got := siteFailed(audit.Pair{Status: audit.LabError, Problems: []string{problem}}); got != want {
			t.Errorf("%s: got %v, want %v", problem, got, want)
		}
	}
}
