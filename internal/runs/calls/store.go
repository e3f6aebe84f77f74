package calls

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
)

// Images says what becomes of the images in requests.
type Images int

// What is stored of an image.
const (
	// ImageFiles keeps each as a file.
	ImageFiles Images = iota
	// ImageDigests keeps only the file's name, which tells equal images from others.
	ImageDigests
	// NoImages keeps nothing, since they may show a secret.
	NoImages
)

// withheld stands for an image that may show a secret. The agent took it, so forge does
// not know where to paint over that.
const withheld = "[image withheld]"

// knownHeaders hold no secret. Any other may be a credential for a proxy.
var knownHeaders = []string{"content-type", "content-encoding", "anthropic-version", "anthropic-beta", "openai-beta"}

// Store returns the calls of a trial on the site at origin as they may be stored. It
// adds the secrets that the calls give away to secrets.
func Store(made []trial.ModelCall, origin string, secrets *redact.Set, images Images) Log {
	s := store{secrets: secrets, images: images, texts: map[string]string{}, pictures: map[string]string{}}
	// The bodies are read twice, since all of them together may not fit in memory.
	for _, pass := range []func(request, string){s.learn, s.add} {
		for _, call := range made {
			r, err := readRequest(call, origin)
			reply, replyErr := readBody(call.Reply)
			if err := errors.Join(err, replyErr); err != nil {
				// A part of a body may end in a part of a secret.
				r, reply = request{call: call}, ""
				r.call.Problem = "the request and the reply could not be read back: " + err.Error()
			}
			pass(r, reply)
		}
	}
	return s.log
}

type store struct {
	secrets  *redact.Set
	images   Images
	stateful bool
	packer   packer
	log      Log
	// texts and pictures hold what stands for each that was met, as a history repeats them.
	texts, pictures map[string]string
}

// instructions are the places of a system prompt.
var instructions = regexp.MustCompile(`^(?:system|instructions|(?:messages|input)\[0\]\.content)`)

func (s *store) learn(r request, reply string) {
	s.stateful = s.stateful || r.stateful()
	s.secrets.Scan(r.call.Query)
	for _, f := range slices.Concat(r.fields, fields(reply, true)) {
		if f.kind != stringField && f.kind != plainField || isImage(f) || strings.Contains(f.path, "logprobs") {
			continue
		}
		// A schema's "password" is an object, and so is not learnt here.
		s.secrets.Field(f.key, f.text)
		s.secrets.Scan(f.text)
		if instructions.MatchString(f.path) {
			s.secrets.Prose(f.text)
		}
	}
}

func (s *store) hide(f field) string {
	if s.secrets.Empty() || f.kind == literalField && withoutDigits(f.text) == f.text {
		return f.text
	}
	hidden, met := s.texts[f.text]
	if !met {
		hidden = s.secrets.Text(f.text)
		s.texts[f.text] = hidden
	}
	return hidden
}

func (s *store) add(r request, reply string) {
	call := Call{ModelCall: s.hideEnvelope(r.call)}
	body, redacted := s.hideRequest(r, &call)
	redacted = redacted || !reflect.DeepEqual(envelope(call.ModelCall), envelope(r.call))

	said := fields(reply, true)
	hidden := strings.ToValidUTF8(edit(reply, said, s.hide), "\uFFFD")
	if hidden != reply && slices.ContainsFunc(said, isTokenList) {
		hidden = redact.Hidden // the tokens spell the secret out again
	}
	call.RequestPieces, call.ReplyPieces = s.packer.pack(body), s.packer.pack(hidden)

	if (call.Outcome == trial.CallAnswered || call.Outcome == trial.CallAbandoned) && !call.API.Free() {
		key := r.call.Credential
		// What a provider keeps is its account's alone.
		call.RequestDigest = r.sum().digest(redacted || s.stateful && isStrong(key), key)
		call.ReplyDigest = replySum(said, r.names).digest(hidden != reply, key)
		call.Names, call.Stateful = r.names, s.stateful
	}
	s.log.Calls = append(s.log.Calls, call)
}

func isTokenList(f field) bool { return f.key == "token" && strings.Contains(f.path, "logprobs") }

func (s *store) hideEnvelope(call trial.ModelCall) trial.ModelCall {
	call.Request, call.Reply, call.Credential = nil, nil, ""
	call.RequestHeaders = maps.Clone(call.RequestHeaders)
	for name := range call.RequestHeaders {
		if !slices.Contains(knownHeaders, name) {
			call.RequestHeaders[name] = redact.Hidden
		}
	}
	call, _ = redact.Value(s.secrets, call)
	return call
}

// hideRequest returns the body to store, and whether a secret may have gone from it.
func (s *store) hideRequest(r request, call *Call) (body string, redacted bool) {
	// The text beside a picture most often describes the same page.
	tellsSecret := slices.ContainsFunc(r.fields, func(f field) bool {
		return f.kind == stringField && f.path != "model" && !isImage(f) && s.hide(f) != f.text
	})
	body = edit(r.body, r.fields, func(f field) string {
		if !isImage(f) {
			hidden := s.hide(f)
			redacted = redacted || hidden != f.text
			return hidden
		}
		if s.pictures[f.text] == "" {
			s.pictures[f.text] = s.keepImage(f, call, tellsSecret)
		}
		redacted = redacted || s.pictures[f.text] == withheld
		return s.pictures[f.text]
	})
	return strings.ToValidUTF8(body, "\uFFFD"), redacted
}

// keepImage returns what stands for an image.
func (s *store) keepImage(f field, call *Call, mayShowSecret bool) string {
	data := encodedImage(f)
	image, err := decodeBase64(data)
	if err != nil || mayShowSecret || s.images == NoImages {
		return withheld
	}
	name := fmt.Sprintf("call-%x.%s", sha256.Sum256(image), imageType(data))
	if s.images == ImageFiles && s.log.Images[name] == nil {
		s.log.addImage(name, image)
		call.NewImages = append(call.NewImages, name)
	}
	return "[image:" + name + "]"
}

func isImage(f field) bool { return f.kind == stringField && imageType(encodedImage(f)) != "" }

// encodedImage is a text without the start of a data URL.
func encodedImage(f field) string {
	head, _, isData := strings.Cut(f.text[:min(len(f.text), 100)], ";base64,")
	if isData && strings.HasPrefix(head, "data:") {
		return f.text[len(head)+len(";base64,"):]
	}
	return f.text
}

// imageType is empty unless the text begins as an image in base64 does.
func imageType(data string) string {
	const head = 24
	if len(data) < head {
		return ""
	}
	start, err := decodeBase64(data[:head])
	if err != nil {
		return ""
	}
	kind := strings.TrimPrefix(http.DetectContentType(start), "image/")
	if !slices.Contains([]string{"png", "jpeg", "gif", "webp"}, kind) {
		return ""
	}
	return kind
}

func decodeBase64(data string) ([]byte, error) {
	data = strings.TrimRight(data, "=\n")
	if strings.ContainsAny(data, "-_") {
		return base64.RawURLEncoding.DecodeString(data)
	}
	return base64.RawStdEncoding.DecodeString(data)
}
