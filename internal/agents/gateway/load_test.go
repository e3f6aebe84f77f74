package gateway

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/forge/forge/agent"
)

// startBefore opens an endpoint in front of a provider that keeps nothing.
func startBefore(t testing.TB, provider http.HandlerFunc) (e *endpoint, direct string) {
	server := httptest.NewServer(provider)
	t.Cleanup(server.Close)
	env := map[string]string{"OPENAI_BASE_URL": server.URL, "OPENAI_API_KEY": "a-key-to-filter"}
	return start(t, must(New(agent.Policy{}, func(name string) string { return env[name] }, 0))), server.URL
}

func request(size int) string {
	return fmt.Sprintf(`{"messages": [{"content": %q}], "model": "m", "stream": true}`, strings.Repeat("a word, ", size/8))
}

func liveHeap() int {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

func TestMemoryStaysFlatWith200Streams(t *testing.T) {
	const streams, size = 200, 512 << 10
	event := []byte(": " + strings.Repeat("x", size) + "\n\n")
	measured := make(chan struct{})
	e, _ := startBefore(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = w.Write(event)
		_ = http.NewResponseController(w).Flush()
		<-measured
		_, _ = io.WriteString(w, "data: [DONE]\n\n")
	})
	body, before := request(size), liveHeap()
	var open, ended sync.WaitGroup
	open.Add(streams)
	for range streams {
		ended.Go(func() {
			response := e.post(chat, strings.NewReader(body))
			defer response.Body.Close()
			must(io.CopyN(io.Discard, response.Body, size))
			open.Done()
			must(io.Copy(io.Discard, response.Body))
		})
	}
	open.Wait()
	during := liveHeap() - before
	close(measured)
	ended.Wait()
	after := liveHeap() - before
	t.Logf("%d MB passed; the heap grew by %.1f MB, and by %.1f MB afterwards", 2*streams*size>>20, float64(during)/(1<<20), float64(after)/(1<<20))
	// This includes the buffers of the test's own clients and provider.
	if max(during, after) > streams*size/3 || e.meter.usage().Requests != streams {
		t.Errorf("the bodies are held, or not all of the calls ended: %+v", e.meter.usage())
	}
}

// BenchmarkFirstByte reports how much later a reply's first byte comes through the gateway,
// as the difference of the medians, and of the first deciles, which other load disturbs less.
func BenchmarkFirstByte(b *testing.B) {
	for _, size := range []int{16 << 10, 256 << 10, 1 << 20} {
		b.Run(fmt.Sprint(size>>10, "KB"), func(b *testing.B) {
			e, direct := startBefore(b, func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				_, _ = io.WriteString(w, "data: {}\n\n")
				_ = http.NewResponseController(w).Flush()
				_, _ = io.WriteString(w, "data: [DONE]\n\n")
			})
			body := request(size)
			firstByte := func(send func() *http.Response) time.Duration {
				began := time.Now()
				response := send()
				defer response.Body.Close()
				must(io.CopyN(io.Discard, response.Body, 1))
				took := time.Since(began)
				must(io.Copy(io.Discard, response.Body))
				return took
			}
			var with, without []time.Duration
			for b.Loop() {
				with = append(with, firstByte(func() *http.Response { return e.post(chat, strings.NewReader(body)) }))
				without = append(without, firstByte(func() *http.Response { return must(http.Post(direct, "", strings.NewReader(body))) }))
			}
			slices.Sort(with)
			slices.Sort(without)
			b.ReportMetric((with[len(with)/2]-without[len(with)/2]).Seconds()*1000, "ms-added")
			b.ReportMetric((with[len(with)/10]-without[len(with)/10]).Seconds()*1000, "ms-added-p10")
		})
	}
}
