//go:build all

package blob

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/forge/forge/internal/jobs/cluster/clustertest"
)

func TestAllBucketReturnsOnlyWhatWasPut(t *testing.T) {
	env, dir := clustertest.Bucket(t)
	for name, value := range env {
		t.Setenv(name, value)
	}
	checkStore(t, "s3://forge/team/", filepath.Join(dir, "team"))

	if _, err := Open(t.Context(), "s3://other"); err == nil || !strings.Contains(err.Error(), "bucket") {
		t.Errorf("a bucket that is not there: %v", err)
	}
	t.Setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
	if _, err := Open(t.Context(), "s3://forge"); err == nil || strings.Contains(err.Error(), "mistyped") {
		t.Errorf("a wrong key: %v", err)
	}
}
