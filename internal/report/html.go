package report

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/forge/forge/internal/browser/pagejs"
)

//go:embed web
var web embed.FS

// pageAssets is the part of a page that is the same for every run.
type pageAssets struct{ style, script, policy string }

var loadAssets = sync.OnceValue(func() pageAssets {
	s := pageAssets{
		style: strings.Join(pagejs.Sources(web, "web/*.css"), "\n"),
		// Every module is loaded before the first is used, so their order is free.
		script: "(() => {\n'use strict';\n" + withoutModules(pagejs.Sources(web, "web/*.js")) + "start();\n})();",
	}
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	// With no trusted type allowed, the browser refuses to parse any string as
	// markup, so recorded text stays text even if the script has a fault.
	s.policy = fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src 'self' file: data:; "+
		"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'", hash(s.script), hash(s.style))
	return s
})

// withoutModules joins modules as [pagejs.Bundle] does, and under its rules, but
// without its library, and without a regular expression, whose time every run
// would pay. No import and no string may span lines.
func withoutModules(sources []string) string {
	var b strings.Builder
	for _, source := range sources {
		for line := range strings.Lines(source) {
			line = strings.TrimPrefix(strings.TrimSpace(line), "export ")
			comment := strings.HasPrefix(line, "//") || strings.HasPrefix(line, "*") ||
				strings.HasPrefix(line, "/**") && !strings.Contains(line, "*/ ")
			if line != "" && !comment && !strings.HasPrefix(line, "import ") {
				b.WriteString(line)
				b.WriteByte('\n')
			}
		}
	}
	return b.String()
}

const document = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>forge report</title>
<link rel="icon" href="data:,">
<style>%s</style>
</head>
<body>
<p id="inert">This report needs its script, which is blocked here. Download the run's folder and open the file from disk, or read report.md.</p>
<script type="application/json" id="data">`

// WriteHTML writes the page. The script comes before the trials' evidence, so
// that the first screen does not wait for it.
func (p Page) WriteHTML(w io.Writer) error {
	s := loadAssets()
	policy := s.policy
	if p.Stamp != "" {
		policy += "; connect-src 'self'"
	}
	out := bufio.NewWriter(w) // it keeps its first error for Flush
	fmt.Fprintf(out, document, policy, s.style)
	if err := p.WriteJSON(out); err != nil {
		return err
	}
	fmt.Fprintf(out, "</script>\n<script>%s</script>\n", s.script)
	if p.Stamp == "" {
		for n, run := range p.Runs {
			if err := run.embedCSV(out, n); err != nil {
				return err
			}
		}
		for n, run := range p.Runs {
			if err := run.embedTrials(out, n, embeddedBytes/len(p.Runs)); err != nil {
				return err
			}
		}
	}
	fmt.Fprint(out, "</body>\n</html>\n")
	return out.Flush()
}

// embedCSV puts results.csv into the page, which may be sent without its folder.
func (r *Run) embedCSV(w io.Writer, number int) error {
	fmt.Fprintf(w, `<script type="text/plain" id="csv-%d">`, number)
	text := base64.NewEncoder(base64.StdEncoding, w)
	compressor, err := flate.NewWriter(text, packLevel)
	if err != nil {
		return err
	}
	if err := errors.Join(r.WriteCSV(compressor), compressor.Close(), text.Close()); err != nil {
		return err
	}
	_, err = io.WriteString(w, "</script>\n")
	return err
}
