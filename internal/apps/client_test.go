package apps_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/forge/forge/internal/apps"
)

// client talks to one app on a real server. In a path or a body, $name stands
// for the app's fact of that name.
type client struct {
	t      *testing.T
	server *httptest.Server
	facts  map[string]string
}

type answer struct {
	status int
	header http.Header
	body   string
}

func start(t *testing.T, app string, seed uint64) client {
	t.Helper()
	handler, err := apps.New(app, seed)
	if err != nil {
		t.Fatal(err)
	}
	facts, err := apps.Data(app, seed)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return client{t, server, facts}
}

func (c client) expand(text string) string {
	return os.Expand(text, func(name string) string {
		if c.facts[name] == "" {
			c.t.Fatalf("there is no fact called %s", name)
		}
		return c.facts[name]
	})
}

// send takes "METHOD PATH BODY", where the body is a form or JSON, or is left out.
func (c client) send(line string) answer {
	c.t.Helper()
	parts := append(strings.SplitN(c.expand(line), " ", 3), "")
	kind := "application/x-www-form-urlencoded"
	if strings.HasPrefix(parts[2], "{") {
		kind = "application/json"
	}
	return c.do(parts[0], parts[1], kind, parts[2])
}

func (c client) do(method, path, contentType, body string) answer {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.server.URL+path, strings.NewReader(body))
	if err != nil {
		c.t.Fatal(err)
	}
	request.Header.Set("Content-Type", contentType)
	response, err := c.server.Client().Do(request)
	if err != nil {
		c.t.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		c.t.Fatal(err)
	}
	return answer{response.StatusCode, response.Header, string(data)}
}

func (c client) changes() string {
	c.t.Helper()
	var changes struct{ Records []string }
	if err := json.Unmarshal([]byte(c.send("GET /api/changes").body), &changes); err != nil {
		c.t.Fatal(err)
	}
	return strings.Join(changes.Records, ", ")
}
