// Package calls keeps a trial's model calls as evidence: redacted, and with repeated
// history and images stored once. It also finds the reply that a trial's twin got to an
// equal request. docs/reference/evidence.md defines the format.
package calls

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/trial"
)

// Log is the stored model calls of a trial.
type Log struct {
	// Calls are in the order in which they began.
	Calls []Call `json:"calls,omitempty"`
	// Images holds the files that the calls name.
	Images map[string][]byte `json:"images,omitempty"`
}

// Call is a stored call. [Log.Request] and [Log.Reply] return its bodies.
type Call struct {
	trial.ModelCall
	RequestPieces []Piece `json:"request,omitempty"`
	ReplyPieces   []Piece `json:"reply,omitempty"`
	// NewImages are the files that no earlier call names.
	NewImages []string `json:"new_images,omitempty"`

	// The rest is set if the call was answered or abandoned, for a twin to match it by.

	// RequestDigest and ReplyDigest are of the bodies before redaction.
	RequestDigest Digest `json:"request_digest,omitempty"`
	ReplyDigest   Digest `json:"reply_digest,omitempty"`
	// Names are the values in the request that differ between equal trials.
	Names Names `json:"names,omitempty"`
	// Stateful says that the agent's requests refer to what only the provider can
	// read: stored replies, or signed thoughts.
	Stateful bool `json:"stateful,omitempty"`
}

// Request returns the body of the request of Calls[i]. An image is in it as [image:FILE].
func (l Log) Request(i int) string { return l.body(2*i + 1) }

// Reply returns the body of the reply of Calls[i].
func (l Log) Reply(i int) string { return l.body(2*i + 2) }

// imageName keeps a chain from naming a file outside its folder. The name holds the
// file's digest.
var imageName = regexp.MustCompile(`^call-([0-9a-f]{64})\.(?:png|jpeg|gif|webp)$`)

// Add appends a call of a checked chain, and checks its images, which it gets from readFile.
func (l *Log) Add(call Call, readFile func(name string) ([]byte, error)) error {
	l.Calls = append(l.Calls, call)
	if !l.holds(2*len(l.Calls)-1) || !l.holds(2*len(l.Calls)) {
		return errors.New("it refers to text that is not there")
	}
	for _, name := range call.NewImages {
		named := imageName.FindStringSubmatch(name)
		if named == nil {
			return fmt.Errorf("%q is not the name of an image", name)
		}
		image, err := readFile(name)
		if err != nil {
			return fmt.Errorf("its image %s is missing", name)
		}
		if !strings.HasSuffix(chain.Digest(image), named[1]) {
			return fmt.Errorf("its image %s was changed", name)
		}
		l.addImage(name, image)
	}
	return nil
}

func (l *Log) addImage(name string, image []byte) {
	if l.Images == nil {
		l.Images = map[string][]byte{}
	}
	l.Images[name] = image
}

// IsImage reports whether a file of a trial has the name of a call's image.
func IsImage(name string) bool { return imageName.MatchString(name) }
