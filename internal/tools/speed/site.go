package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
)

//go:embed parcels.html
var parcels string

const booking = "Mira Okafor;12 Harbour Row;4;9"

// site serves the page of 57 controls, and counts the trials that got it right.
type site struct {
	*httptest.Server
	booked atomic.Int64
}

func newSite() (*site, error) {
	var rows []int
	for n := 1; n <= 18; n++ {
		rows = append(rows, n)
	}
	var page bytes.Buffer
	if err := template.Must(template.New("").Parse(parcels)).Execute(&page, rows); err != nil {
		return nil, err
	}
	s := &site{}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page.Bytes()) })
	routes.HandleFunc("POST /book", func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); string(body) == booking {
			s.booked.Add(1)
		}
	})
	s.Server = httptest.NewServer(routes)
	return s, nil
}

// writeTask writes the five-step task into dir, and returns its path.
func (s *site) writeTask(dir string) (string, error) {
	path := filepath.Join(dir, "parcels.yaml")
	return path, os.WriteFile(path, fmt.Appendf(nil, `
goal: Book parcel 4 for Mira Okafor at 12 Harbour Row, and insure parcel 9.
site: {url: %q, parallel: true}
limits: {time: 10m}
success:
  - request: {method: POST, path: /book, contains: %q}
    count: 1
solution:
  - type: {role: textbox, name: Recipient, text: Mira Okafor}
  - type: {role: textbox, name: Street, text: 12 Harbour Row}
  - click: {role: checkbox, name: Include parcel 4}
  - click: {role: button, name: Insure parcel 9}
  - click: {role: button, name: Book}
`, s.URL, booking), 0o600)
}
