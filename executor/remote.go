package executor

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"

	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/internal/file/scratch"
)

const (
	// deadProxy can never be resolved, so what is not forwarded goes nowhere.
	deadProxy = "http://forge.invalid"
	// maxForwarded bounds one answer, which crosses the protocol in one piece.
	maxForwarded = 64 << 20
)

// Connect uses a browser that is already running, by its websocket address or
// the http address of its debugging port. That browser need not reach any site:
// its sessions' requests are forwarded over the connection to [Options.Transport].
// The address may be a credential, so no error holds it.
func Connect(ctx context.Context, address string) (*Browser, error) {
	dir, err := scratch.New()
	if err != nil {
		return nil, labError(ctx, err)
	}
	starting, cancel := context.WithTimeoutCause(ctx, launchTimeout, fmt.Errorf("no answer in %s", launchTimeout))
	defer cancel()
	conn, err := devtools.Dial(starting, address)
	if err != nil {
		_ = dir.Remove()
		return nil, labError(ctx, fmt.Errorf("connecting to the remote browser: %w", err))
	}
	b := newBrowser(conn, dir.Path, func() { _ = dir.Remove() })
	b.remote = true
	if err := b.holdNewTabs(starting); err != nil {
		b.Close()
		return nil, labError(ctx, fmt.Errorf("connecting to the remote browser: %w", err))
	}
	return b, nil
}

func errCannotForward(what string) error {
	return fmt.Errorf("the trial needs %s, which cannot be carried to or from a remote browser; run this task in a local one", what)
}

// intercept has each request of a tab, frame or worker held for [Session.forward].
func intercept(session devtools.Session) { devtools.Send(session, fetch.Enable, fetch.EnableParams{}) }

type heldRequest struct {
	ID      fetch.RequestID `json:"requestId"`
	Request struct {
		URL     string            `json:"url"`
		Method  string            `json:"method"`
		Headers map[string]string `json:"headers"`
		Parts   []struct {
			Bytes *[]byte `json:"bytes"`
		} `json:"postDataEntries"`
	} `json:"request"`
}

// fulfilment is Fetch.fulfillRequest's parameters, with an empty body kept.
type fulfilment struct {
	ID      fetch.RequestID     `json:"requestId"`
	Status  int                 `json:"responseCode"`
	Phrase  string              `json:"responsePhrase"`
	Headers []fetch.HeaderEntry `json:"responseHeaders"`
	Body    []byte              `json:"body"`
}

var fulfil = cdp.Command[fulfilment, cdp.Empty]{Method: fetch.FulfillRequest.Method}

// forward answers a held request from the transport.
func (s *Session) forward(session devtools.Session, params jsonv2.Value) {
	held := devtools.Decode[heldRequest](params)
	answer, lacking, err := s.fetch(held)
	if lacking != "" {
		s.update(func() { s.fail(errCannotForward(lacking)) })
	}
	if lacking != "" || err != nil {
		devtools.Send(session, fetch.FailRequest, fetch.FailRequestParams{
			RequestID: held.ID, ErrorReason: network.ErrorReasonFailed,
		})
		return
	}
	devtools.Send(session, fulfil, answer)
}

// fetch names what it cannot forward in lacking. An error is the request's own.
func (s *Session) fetch(held heldRequest) (answer fulfilment, lacking string, err error) {
	var body bytes.Buffer
	for _, part := range held.Request.Parts {
		if part.Bytes == nil {
			return answer, "a file from the browser's disk", nil
		}
		body.Write(*part.Bytes)
	}
	request, err := http.NewRequestWithContext(s.life, held.Request.Method, held.Request.URL, &body)
	if err != nil {
		return answer, "", err
	}
	for name, value := range held.Request.Headers {
		request.Header.Set(name, value)
	}
	// The browser takes the body as it is given.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := s.options.Transport.RoundTrip(request)
	if err != nil {
		return answer, "", err
	}
	defer response.Body.Close()
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return answer, "an event stream", nil
	}
	var content io.Reader = response.Body
	if response.Header.Get("Content-Encoding") == "gzip" && response.ContentLength != 0 {
		if content, err = gzip.NewReader(content); err != nil {
			return answer, "", err
		}
		response.Header.Del("Content-Encoding")
		response.Header.Del("Content-Length")
	}
	answer = fulfilment{ID: held.ID, Status: response.StatusCode, Phrase: "Status"}
	if answer.Body, err = io.ReadAll(io.LimitReader(content, maxForwarded+1)); len(answer.Body) > maxForwarded {
		return answer, fmt.Sprintf("an answer of over %d MB", maxForwarded>>20), nil
	}
	if phrase := http.StatusText(answer.Status); phrase != "" {
		answer.Phrase = phrase
	}
	for name, values := range response.Header {
		for _, value := range values {
			answer.Headers = append(answer.Headers, fetch.HeaderEntry{Name: name, Value: value})
		}
	}
	return answer, "", err
}

const setFilesSource = `function (files) {
	const transfer = new DataTransfer();
	for (const [name, type, data] of files) transfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name, { type }));
	this.files = transfer.files;
	for (const type of ['input', 'change']) this.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}`

// setFiles fills a file field. A remote browser cannot read this machine's disk,
// so it gets the files' content.
func (s *Session) setFiles(ctx context.Context, session devtools.Session, params dom.SetFileInputFilesParams) error {
	if !s.browser.remote {
		_, err := devtools.Call(ctx, session, dom.SetFileInputFiles, params)
		return err
	}
	var files [][]any
	for _, path := range params.Files {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		kind, _, _ := strings.Cut(mime.TypeByExtension(filepath.Ext(path)), ";")
		files = append(files, []any{filepath.Base(path), kind, data})
	}
	if params.ObjectID == "" {
		resolved, err := devtools.Call(ctx, session, dom.ResolveNode, dom.ResolveNodeParams{
			BackendNodeID: params.BackendNodeID,
		})
		if err != nil {
			return err
		}
		params.ObjectID = resolved.Object.ObjectID
	}
	_, err := devtools.Call(ctx, session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: setFilesSource, ObjectID: params.ObjectID,
		Arguments: []*runtime.CallArgument{{Value: encode(files)}},
	})
	return err
}
