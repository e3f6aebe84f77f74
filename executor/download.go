package executor

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

const (
	downloadedShell = "chrome-headless-shell"
	maxArchive      = 512 << 20
	downloadTimeout = 15 * time.Minute
)

// publisher is where Chrome for Testing lists its versions, and keeps their builds.
type publisher struct{ versions, builds string }

var platforms = map[string]string{"linux/amd64": "linux64", "darwin/amd64": "mac-x64", "darwin/arm64": "mac-arm64"}

// Download fetches the stable headless shell of Chrome for Testing into the user's
// cache, and returns its path.
func Download(ctx context.Context, progress io.Writer) (string, error) {
	google := publisher{
		versions: "https://googlechromelabs.github.io/chrome-for-testing/last-known-good-versions.json",
		builds:   "https://storage.googleapis.com/chrome-for-testing-public",
	}
	path, err := google.install(ctx, platforms[runtime.GOOS+"/"+runtime.GOARCH], progress)
	if err != nil {
		return "", fmt.Errorf("no browser could be downloaded: %w; %s, or name one in FORGE_BROWSER",
			err, machine{}.installAdvice("chromium-headless-shell"))
	}
	return path, nil
}

// downloadPath is where [Download] puts the browser.
func downloadPath() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "forge", "browser", downloadedShell), err
}

func (p publisher) install(ctx context.Context, platform string, progress io.Writer) (string, error) {
	if platform == "" {
		return "", fmt.Errorf("there is no build for %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	path, err := downloadPath()
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	listing, err := get(ctx, p.versions)
	if err != nil {
		return "", err
	}
	var latest struct {
		Channels struct{ Stable struct{ Version string } }
	}
	if json.Unmarshal(listing, &latest) != nil || latest.Channels.Stable.Version == "" {
		return "", fmt.Errorf("%s names no stable version", p.versions)
	}
	folder := downloadedShell + "-" + platform
	address := fmt.Sprintf("%s/%s/%s/%s.zip", p.builds, latest.Channels.Stable.Version, platform, folder)
	fmt.Fprintln(progress, "Downloading", address)
	archive, err := get(ctx, address)
	if err != nil {
		return "", err
	}
	return path, unpack(archive, folder, filepath.Dir(path))
}

func get(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", address, response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxArchive))
}

// unpack makes one folder of a zip archive appear as dir, whole or not at all.
func unpack(archive []byte, folder, dir string) (err error) {
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err == nil {
		err = os.MkdirAll(filepath.Dir(dir), 0o755)
	}
	if err != nil {
		return err
	}
	part, err := os.MkdirTemp(filepath.Dir(dir), ".part-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(part)) }()
	if err := os.CopyFS(part, files); err != nil {
		return err
	}
	if err := errors.Join(os.Chmod(filepath.Join(part, folder, downloadedShell), 0o755), os.RemoveAll(dir)); err != nil {
		return err
	}
	return os.Rename(filepath.Join(part, folder), dir)
}
