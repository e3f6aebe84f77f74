package bundle

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/text/redact"
)

// secretFile matches the names under which tools and browsers keep credentials.
var secretFile = regexp.MustCompile(`(?i)^(\.env(\..*)?|.*\.(env|pem|key|p12|pfx|jks|kdbx|keychain|har)|id_(rsa|dsa|ecdsa|ed25519)|[._]netrc|\.(npmrc|pypirc|pgpass|git-credentials)|` +
	`(credentials|secrets?|cookies|logins|auth|storage[-_]?state)(\.\w+)?|cookies-journal|login data.*|web data|local state|key[34]\.db)$`)

// assignment matches a line of a configuration file, such as "password: x".
var assignment = regexp.MustCompile(`(?m)^[ \t]*(?:export )?([\w.-]+)[ \t]*[:=][ \t]*["']?([^\s"']+)["']?[ \t]*$`)

// refuseCredentials refuses text that holds a credential, without quoting it.
func refuseCredentials(name string, data []byte) error {
	text := strings.ToValidUTF8(string(file.Normalize(data)), "?")
	var secrets redact.Set
	secrets.Scan(text)
	for _, match := range assignment.FindAllStringSubmatch(text, -1) {
		secrets.Field(match[1], match[2])
	}
	at := strings.Index(text, privatePrefix)
	if clean := secrets.Text(text); at < 0 && clean != text {
		for at = 0; at < min(len(clean), len(text)) && clean[at] == text[at]; {
			at++
		}
	}
	if at < 0 {
		return nil
	}
	return fmt.Errorf("%s:%d: this looks like a credential, and a bundle never holds one; take it out first", name, 1+strings.Count(text[:at], "\n"))
}

func readAttachment(path string) ([]byte, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is a folder, a link or a device; attach each file by its own name", path)
	case info.Size() > maxSize:
		return nil, fmt.Errorf("%s is larger than the 2 GiB that a bundle may hold", path)
	case secretFile.MatchString(info.Name()):
		return nil, fmt.Errorf("%s has the name of a file of credentials, and a bundle never holds one", path)
	}
	if profile := enclosingProfile(path); profile != "" {
		return nil, fmt.Errorf("%s is inside the browser profile %s, and a bundle never holds any of one", path, profile)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if isArchive(data) {
		return nil, fmt.Errorf("%s is an archive or a database, which cannot be checked for credentials; attach plain files", path)
	}
	return data, refuseCredentials(path, data)
}

func isArchive(data []byte) bool {
	for _, magic := range []string{"PK\x03\x04", "\x1f\x8b", "\x28\xb5\x2f\xfd", "\xfd7zXZ", "7z\xbc\xaf", "BZh9", "SQLite format 3"} {
		if bytes.HasPrefix(data, []byte(magic)) {
			return true
		}
	}
	return len(data) > 262 && string(data[257:262]) == "ustar"
}

// enclosingProfile finds a Chromium or Firefox profile by the files at its top.
func enclosingProfile(path string) string {
	dir, err := filepath.Abs(path)
	if resolved, linkErr := filepath.EvalSymlinks(dir); linkErr == nil {
		dir = resolved
	}
	for err == nil && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		for _, marker := range []string{"Local State", "Login Data", "Cookies", "cookies.sqlite", "key4.db"} {
			if info, err := os.Stat(filepath.Join(dir, marker)); err == nil && !info.IsDir() {
				return dir
			}
		}
	}
	return ""
}
