package environments

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/text/match"
)

var (
	dialer    = net.Dialer{Timeout: 10 * time.Second}
	loopbacks = []string{"127.0.0.1", "::1"}
)

// tlsSettings is what a task accepts as a site's certificate.
type tlsSettings struct {
	insecure    bool
	authorities string
}

// transports lets trials with the same settings share their connections to a site.
var transports sync.Map

func upstream(task benchmarks.Task) (http.RoundTripper, error) {
	key := tlsSettings{insecure: task.Site.Insecure}
	if task.Site.CA != "" && !strings.Contains(task.Site.CA, "${env:") {
		pem, err := os.ReadFile(task.Path(task.Site.CA))
		if err != nil {
			return nil, fmt.Errorf("site.ca: %w", err)
		}
		key.authorities = string(file.Normalize(pem)) + "\n" // an empty file is not "no file"
	}
	found, ok := transports.Load(key)
	if !ok {
		config := &tls.Config{InsecureSkipVerify: key.insecure}
		if key.authorities != "" {
			var err error
			if config.RootCAs, err = x509.SystemCertPool(); err != nil {
				return nil, fmt.Errorf("site.ca: %w", err)
			}
			if !config.RootCAs.AppendCertsFromPEM([]byte(key.authorities)) {
				return nil, fmt.Errorf("site.ca: %s holds no PEM certificate", task.Site.CA)
			}
		}
		found, _ = transports.LoadOrStore(key, &http.Transport{
			Proxy:               outerProxy,
			DialContext:         dial,
			TLSClientConfig:     config,
			TLSHandshakeTimeout: 10 * time.Second,
			ForceAttemptHTTP2:   true,
			DisableCompression:  true, // the browser asks for it, and undoes it
			MaxIdleConns:        256,
			MaxIdleConnsPerHost: 64,
			IdleConnTimeout:     30 * time.Second,
		})
	}
	transport, _ := found.(*http.Transport)
	return transport, nil
}

// outerProxy honours HTTP_PROXY and the like, but never for this machine.
func outerProxy(req *http.Request) (*url.URL, error) {
	if match.Loopback(req.URL.Hostname()) {
		return nil, nil
	}
	return http.ProxyFromEnvironment(req)
}

// dial takes names under localhost to loopback, as a browser does and many
// resolvers do not.
func dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil || !strings.HasSuffix(host, ".localhost") {
		return dialer.DialContext(ctx, network, address)
	}
	return dialer.DialContext(ctx, network, net.JoinHostPort("localhost", port))
}
