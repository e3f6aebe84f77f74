// Package bundle packs results so that they can travel, and checks them where
// they arrive, offline. docs/bundles.md defines the format.
package bundle

import (
	"time"

	"github.com/forge/forge/internal/gate"
)

const (
	// version is that of the manifest.
	version = 1

	manifestFile  = "bundle.json"
	signatureFile = "bundle.sig"
	optionsFile   = "gate.json"
	summaryFile   = "summary.json"
	attachmentDir = "attachments/"

	// maxSize bounds all of a bundle's files together, which are held in memory.
	maxSize = 2 << 30
)

// Manifest is the content of bundle.json.
type Manifest struct {
	Version int       `json:"version"`
	Created time.Time `json:"created"`
	Forge   string    `json:"forge"`
	// Metadata is what the exporter declared. Nothing checks that it is true.
	Metadata map[string]string `json:"metadata"`
	// Results are one run, or a base and a candidate. Each path is in the bundle.
	Results []gate.Source `json:"results"`
	// Plan is the fingerprint of the frozen plan that they were run under, if any.
	Plan string `json:"plan,omitempty"`
	// Files has the SHA-256 of every other file but the signature.
	Files map[string]string `json:"files"`
	// Signer is the public key that signed the manifest, if one did.
	Signer string `json:"signer,omitempty"`
}
