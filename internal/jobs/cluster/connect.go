// Package cluster plays a run's trials on many machines, through Temporal.
//
// The submitter puts the run's inputs in a blob store and starts a workflow, which
// schedules one activity for each trial. A worker plays the trial and puts its
// evidence in the store. The submitter follows the workflow's history, which holds
// digests and no content, and writes the run folder as a local run would.
package cluster

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/jobs/blob"
	"github.com/forge/forge/trial"
)

// Config is what a submitter and its workers must agree on, and their credentials.
type Config struct {
	// Address is Temporal's, as HOST:PORT.
	Address, Namespace, Queue string
	// Blobs is the blob store's address.
	Blobs string

	// TLS is implied by each of the fields below.
	TLS bool
	// CA, Cert and Key are PEM files.
	CA, Cert, Key string
	ServerName    string
	APIKey        string

	// Note gets what a person may want to know, from any goroutine.
	Note func(text string)
}

// Cluster is a connection to Temporal and to the blob store.
type Cluster struct {
	config   Config
	temporal client.Client
	blobs    *blob.Store
}

// callTimeout bounds one call to Temporal that somebody is waiting for.
const callTimeout = 20 * time.Second

// Connect checks that both services answer. If Temporal does not, the error is a
// [*trial.LabError].
func Connect(ctx context.Context, config Config) (*Cluster, error) {
	if host, port, err := net.SplitHostPort(config.Address); err != nil || host == "" || port == "" || port[0] == '/' {
		return nil, errors.New("--temporal must be HOST:PORT, such as 127.0.0.1:7233")
	}
	if config.Queue == "" || config.Namespace == "" {
		return nil, errors.New("--temporal-queue and --temporal-namespace cannot be empty")
	}
	tlsConfig, err := config.tlsConfig()
	if err != nil {
		return nil, err
	}
	c := &Cluster{config: config}
	if c.blobs, err = blob.Open(ctx, config.Blobs); err != nil {
		return nil, err
	}
	options := client.Options{
		HostPort: config.Address, Namespace: config.Namespace, Logger: warningLogger(c.notef),
		ConnectionOptions:            client.ConnectionOptions{TLS: tlsConfig, GetSystemInfoTimeout: callTimeout},
		DisableWorkerEnvironmentInfo: true,
	}
	if config.APIKey != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(config.APIKey)
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if c.temporal, err = client.DialContext(ctx, options); err != nil {
		return nil, c.failed(err)
	}
	_, err = c.temporal.WorkflowService().DescribeNamespace(ctx,
		&workflowservice.DescribeNamespaceRequest{Namespace: config.Namespace})
	if _, unknown := errors.AsType[*serviceerror.NamespaceNotFound](err); unknown {
		c.Close()
		return nil, fmt.Errorf("the Temporal at %s has no namespace %q; name one with --temporal-namespace",
			config.Address, config.Namespace)
	} else if err != nil {
		c.Close()
		return nil, c.failed(err)
	}
	return c, nil
}

// Close ends the connection. Workflows go on.
func (c *Cluster) Close() { c.temporal.Close() }

func (c *Cluster) notef(format string, args ...any) { c.config.Note(fmt.Sprintf(format, args...)) }

func (c *Cluster) failed(err error) error {
	return labFailure("Temporal at %s: %v", c.config.Address, err)
}

func labFailure(format string, args ...any) error {
	return &trial.LabError{Code: trial.InternalFailure, Message: fmt.Sprintf(format, args...)}
}

// tlsConfig is nil for a plain connection, on which no credential is ever sent.
func (c Config) tlsConfig() (*tls.Config, error) {
	if !c.TLS && c.CA+c.Cert+c.Key+c.ServerName+c.APIKey == "" {
		return nil, nil
	}
	tlsConfig := &tls.Config{ServerName: c.ServerName, MinVersion: tls.VersionTLS12}
	if c.CA != "" {
		pem, err := os.ReadFile(c.CA)
		if err != nil {
			return nil, fmt.Errorf("--temporal-ca: %w", err)
		}
		tlsConfig.RootCAs = x509.NewCertPool()
		if !tlsConfig.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--temporal-ca: %s holds no PEM certificate", c.CA)
		}
	}
	if (c.Cert == "") != (c.Key == "") {
		return nil, errors.New("--temporal-cert and --temporal-key go together; give both")
	}
	if c.Cert != "" {
		pair, err := tls.LoadX509KeyPair(c.Cert, c.Key)
		if err != nil {
			return nil, fmt.Errorf("--temporal-cert and --temporal-key: %w", err)
		}
		tlsConfig.Certificates = []tls.Certificate{pair}
	}
	return tlsConfig, nil
}

// warningLogger passes on the SDK's warnings, which it would write to standard output.
type warningLogger func(format string, args ...any)

func (warningLogger) Debug(string, ...any)               {}
func (warningLogger) Info(string, ...any)                {}
func (l warningLogger) Error(text string, fields ...any) { l.Warn(text, fields...) }

func (l warningLogger) Warn(text string, fields ...any) {
	if key := slices.Index(fields, any("Error")); key >= 0 && key+1 < len(fields) {
		text += fmt.Sprint(" ", fields[key+1])
	}
	l("Temporal: %s", text)
}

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
