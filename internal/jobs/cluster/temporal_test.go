//go:build all

package cluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/jobs/cluster/clustertest"
)

func config(t testing.TB, address string) Config {
	return Config{Address: address, Namespace: "default", Queue: "forge", Blobs: t.TempDir(), Note: func(string) {}}
}

func connect(t testing.TB) *Cluster {
	c, err := Connect(t.Context(), config(t, clustertest.Temporal(t)))
	must(t, err)
	t.Cleanup(c.Close)
	return c
}

// The worst case is one trial at a time, where each needs its own workflow task.
// The trials here are the last of 100,000, in batches of a size that is quick to
// measure; a real batch is that many times as long.
func TestAllHistoryOfAHundredThousandTrialsStaysWithinLimits(t *testing.T) {
	t.Parallel()
	const batch, warnEvents, warnBytes = 50, 10_240, 10 << 20
	c, digest := connect(t), strings.Repeat("f", 64)
	polling := c.newWorker(Worker{Jobs: 1}, func(context.Context, activityInput) (activityResult, error) {
		return activityResult{Trial: strings.Repeat("t", 200), Evidence: digest, Attempt: 1}, nil
	})
	must(t, polling.Start())
	defer polling.Stop()
	run, err := c.temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{ID: "long", TaskQueue: "forge"}, workflowName, workflowInput{
		Inputs: digest, Queues: []siteQueue{{Next: 100_000 - batch - 10, Shared: 100_000, End: 100_000}}, Jobs: 200, Batch: batch, Deadline: time.Hour,
	})
	must(t, err)
	events, size, trials := map[string]int{}, map[string]int{}, 0
	first := run.GetRunID()
	must(t, c.eachEvent(t.Context(), "long", first, func(run string, event *history.HistoryEvent) error {
		events[run], size[run] = events[run]+1, size[run]+event.Size()
		if event.GetActivityTaskCompletedEventAttributes() != nil {
			trials++
		}
		return nil
	}))
	if len(events) != 2 || trials != batch+10 {
		t.Fatalf("got %d trials in histories of %v events", trials, events)
	}
	fullEvents, fullSize := events[first]*batchSize/batch, size[first]*batchSize/batch
	t.Logf("%d trials made %d events and %d bytes, so %d make at most %d and %d", batch, events[first], size[first], batchSize, fullEvents, fullSize)
	if fullEvents > warnEvents || fullSize > warnBytes {
		t.Error("that is more than Temporal takes without a warning")
	}
}

// The development server has no TLS, so a proxy in front of it asks for both
// credentials. Its one certificate serves as the authority and as the client's.
func TestAllTLSAndAPIKeyReachTheServer(t *testing.T) {
	t.Parallel()
	var plain http.Protocols
	plain.SetUnencryptedHTTP2(true)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: clustertest.Temporal(t)})
	proxy.Transport = &http.Transport{Protocols: &plain}
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer right-key" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	front.EnableHTTP2, front.TLS, front.Config.ErrorLog = true, &tls.Config{ClientAuth: tls.RequireAnyClientCert}, log.New(io.Discard, "", 0)
	front.StartTLS()
	defer front.Close()
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	key, err := x509.MarshalPKCS8PrivateKey(front.TLS.Certificates[0].PrivateKey)
	must(t, err)
	right := config(t, front.Listener.Addr().String())
	right.CA, right.Key, right.APIKey = write("CERTIFICATE", front.Certificate().Raw), write("PRIVATE KEY", key), "right-key"
	right.Cert = right.CA
	c, err := Connect(t.Context(), right)
	must(t, err)
	c.Close()

	for name, spoil := range map[string]func(*Config){
		"another key":    func(c *Config) { c.APIKey = "wrong-key" },
		"no certificate": func(c *Config) { c.Cert, c.Key = "", "" },
		"no authority":   func(c *Config) { c.CA = "" },
		"another name":   func(c *Config) { c.ServerName = "other.test" },
	} {
		wrong := right
		spoil(&wrong)
		if _, err := Connect(t.Context(), wrong); err == nil || strings.Contains(err.Error(), "-key") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// BenchmarkOverhead plays the same trials here and through a worker, one at a
// time, so that no other trial's work hides a wait for Temporal or the store.
func BenchmarkOverhead(b *testing.B) {
	c := connect(b)
	ctx, stop := context.WithCancel(b.Context())
	served := make(chan error)
	go func() { served <- c.Serve(ctx, Worker{Jobs: 1}) }()
	defer func() { stop(); must(b, <-served) }()
	tasks, err := benchmarks.Load("builtin:shop-stop-offers")
	must(b, err)
	policy, err := agents.Policy("reference", nil)
	must(b, err)
	a, err := agents.New(policy, tasks, 0)
	must(b, err)

	b.Run("one at a time", func(b *testing.B) {
		// The clock runs from the first result, which leaves the browser's start out.
		perTrial := func(remote bool) float64 {
			var first, last time.Time
			options := experiments.Options{Tasks: tasks, Agent: a, Trials: b.N + 1, Jobs: 1, Out: b.TempDir(), Progress: func(p experiments.Progress) {
				if last = time.Now(); p.Done == 1 {
					first = last
				}
			}}
			if remote {
				options.Delegate = c.Delegate(options, time.Minute)
			}
			_, err := experiments.Run(ctx, options)
			must(b, err)
			return last.Sub(first).Seconds() * 1000 / float64(b.N)
		}
		local, remote := perTrial(false), perTrial(true)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(local, "local-ms/trial")
		b.ReportMetric(remote-local, "added-ms/trial")
		if b.N > 1 && remote-local >= 100 {
			b.Errorf("Temporal adds %.0f ms to a trial of %.0f ms, and the target is under 100", remote-local, local)
		}
	})
}
