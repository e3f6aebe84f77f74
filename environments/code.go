package environments

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/totp"
)

// An app accepts a one-time code once. So logins that need the same code take turns,
// and each code that was used leaves an empty file in [queueDir] for other processes.

// codeKeys reads the secrets of a login's one-time codes, by the name of their variable.
func codeKeys(site benchmarks.Site) (map[string]totp.Key, error) {
	keys := map[string]totp.Key{}
	for _, name := range site.CodeVariables() {
		key, err := totp.Parse(os.Getenv(name))
		if err != nil {
			return nil, fmt.Errorf("the variable %s gives no one-time codes: %w", name, err)
		}
		keys[name] = key
	}
	return keys, nil
}

// codeName stands for all who would be refused each other's codes. Copies of an app
// keep their own accounts, but another origin may be an identity provider for many.
func (e *Env) codeName(key totp.Key) string {
	site := ""
	if e.task.Site.URL != "" && len(e.others) == 0 {
		site = turnName(e.base)
	}
	return fmt.Sprintf("code.%.16x", sha256.Sum256([]byte(key.Secret+" "+site)))
}

// AwaitCodes waits until the login's one-time codes are unused ones, and keeps other
// logins from them until release is called. It also returns how long [Env.FillCodes]
// may yet have to wait.
func (e *Env) AwaitCodes(ctx context.Context) (release func(), longest time.Duration, err error) {
	names := e.task.Site.CodeVariables()
	if len(names) == 0 {
		return func() {}, 0, nil
	}
	held, err := awaitTurn(ctx, e.codeName(e.codes[names[0]]), false)
	if err != nil {
		return nil, 0, err
	}
	for _, key := range e.codes {
		if _, err := e.awaitUnused(ctx, key); err != nil {
			held.release()
			return nil, 0, err
		}
		longest += key.Period
	}
	return held.release, longest, nil
}

// FillCodes replaces each ${totp:NAME} in a text by a code that no earlier call has
// given, and waits for the next code if it must.
func (e *Env) FillCodes(ctx context.Context, text string) (string, error) {
	var failure error
	filled := benchmarks.FillCodes(text, func(name string) string {
		code, err := e.useCode(ctx, e.codes[name])
		failure = cmp.Or(failure, err)
		return code
	})
	return filled, failure
}

func (e *Env) usedMark(key totp.Key, counter int64) string {
	return filepath.Join(queueDir, fmt.Sprint(e.codeName(key), ".", counter))
}

// awaitUnused returns the number of the present period, once its code is unused and
// will last long enough to be submitted.
func (e *Env) awaitUnused(ctx context.Context, key totp.Key) (int64, error) {
	for {
		counter := key.Counter(time.Now())
		left := time.Until(key.Start(counter + 1))
		if _, err := os.Lstat(e.usedMark(key, counter)); err != nil && left > min(3*time.Second, key.Period/2) {
			return counter, nil
		}
		if err := sleep(ctx, left); err != nil {
			return 0, err
		}
	}
}

func (e *Env) useCode(ctx context.Context, key totp.Key) (string, error) {
	if key.Secret == "" {
		return "", errors.New("the one-time code is not one of the login's")
	}
	for {
		counter, err := e.awaitUnused(ctx, key)
		if err != nil {
			return "", err
		}
		mark, err := os.OpenFile(e.usedMark(key, counter), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return "", fmt.Errorf("note that a one-time code is used: %w", err)
		}
		removeOldMarks()
		return key.Code(counter), mark.Close()
	}
}

func removeOldMarks() {
	marks, _ := filepath.Glob(filepath.Join(queueDir, "code.*")) // the pattern is well formed
	for _, mark := range marks {
		if info, err := os.Lstat(mark); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(mark) // another user's stays
		}
	}
}
