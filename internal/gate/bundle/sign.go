package bundle

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/sumdb/note"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/chain"
)

const privatePrefix = "PRIVATE+KEY+"

// signedText is what a signature covers. Its first line keeps the signature from
// passing for one of anything else.
func signedText(manifest []byte) string { return "forge bundle v1\n" + chain.Digest(manifest) + "\n" }

// NewKey writes an Ed25519 key pair as stem.key and stem.pub, and never
// overwrites. The signer is named after the stem.
func NewKey(stem string) error {
	private, public, err := note.GenerateKey(rand.Reader, filepath.Base(stem))
	if err == nil {
		_, err = note.NewSigner(private)
	}
	if err != nil {
		return fmt.Errorf("%q cannot name a key; leave out spaces and plus signs", filepath.Base(stem))
	}
	if err := file.Write(stem+".key", []byte(private+"\n"+public+"\n"), 0o600); err != nil {
		return err
	}
	if err := file.Write(stem+".pub", []byte(public+"\n"), 0o644); err != nil {
		return errors.Join(err, os.Remove(stem+".key"))
	}
	return nil
}

func readKeys(path string) ([]string, error) {
	data, err := file.Read(path, 1)
	return strings.Fields(string(data)), err
}

// readSigner never quotes the file, which holds a secret.
func readSigner(path string) (signer note.Signer, public string, err error) {
	keys, err := readKeys(path)
	if err != nil {
		return nil, "", err
	}
	if len(keys) == 2 {
		signer, signerErr := note.NewSigner(keys[0])
		verifier, verifierErr := note.NewVerifier(keys[1])
		if signerErr == nil && verifierErr == nil && signer.KeyHash() == verifier.KeyHash() {
			return signer, keys[1], nil
		}
	}
	return nil, "", fmt.Errorf("%s is not a .key file that forge export --new-key wrote", path)
}

// ReadTrusted reads files of public keys, one a line.
func ReadTrusted(paths []string) ([]string, error) {
	var trusted []string
	for _, path := range paths {
		keys, err := readKeys(path)
		if err != nil {
			return nil, err
		}
		valid := len(keys) > 0
		for _, key := range keys {
			_, err := note.NewVerifier(key)
			valid = valid && err == nil
		}
		if !valid {
			return nil, fmt.Errorf("%s is not a .pub file of public keys", path)
		}
		trusted = append(trusted, keys...)
	}
	return trusted, nil
}

func signedBy(public string, signature, manifest []byte) bool {
	verifier, err := note.NewVerifier(public)
	if err != nil {
		return false
	}
	signed, err := note.Open(signature, note.VerifierList(verifier))
	return err == nil && signed.Text == signedText(manifest) && len(signed.UnverifiedSigs) == 0
}
