package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/forge/forge/internal/file"
)

// Complete reads the API key, from keyFile or else from the environment, and
// chooses a blob store if none is named.
func (c *Config) Complete(keyFile string) error {
	c.APIKey = strings.TrimSpace(os.Getenv("TEMPORAL_API_KEY"))
	if keyFile != "" {
		key, err := os.ReadFile(keyFile)
		if err != nil {
			// The name may be the key itself, given by mistake.
			return fmt.Errorf("--temporal-api-key-file cannot be read: %w", errors.Unwrap(err))
		}
		if c.APIKey = strings.TrimSpace(string(file.Normalize(key))); c.APIKey == "" {
			return fmt.Errorf("--temporal-api-key-file: %s is empty", keyFile)
		}
	}
	if c.Blobs = cmp.Or(c.Blobs, os.Getenv("FORGE_BLOBS")); c.Blobs != "" {
		return nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return fmt.Errorf("name a blob store with --blobs: %w", err)
	}
	c.Blobs = filepath.Join(cache, "forge", "blobs")
	// It is private, since it holds task files as they are written.
	return os.MkdirAll(c.Blobs, 0o700)
}
