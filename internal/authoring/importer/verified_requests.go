package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
)

// networkEvaluator says what request the browser has to send.
type networkEvaluator struct {
	Evaluator           string   `json:"evaluator"`
	LastOnly            *bool    `json:"last_event_only"`
	Forbidden           bool     `json:"should_not_exist"`
	Base64Query         bool     `json:"decode_base64_query"`
	IgnoredQuery        []string `json:"ignored_query_params"`
	IgnoredQueryPattern []string `json:"ignored_query_params_patterns"`
	// Fields that are not expected are ignored anyway.
	IgnoredFieldPattern []string `json:"ignored_post_data_params_patterns"`
	QuerySchema         schema   `json:"query_params_schema"`
	FieldSchema         schema   `json:"post_data_schema"`
	Expected            struct {
		// URL is an address or a pattern, or a list of alternatives.
		URL      any              `json:"url"`
		Method   string           `json:"http_method"`
		Status   int              `json:"response_status"`
		Query    map[string][]any `json:"query_params"`
		Headers  map[string]any   `json:"headers"`
		Fields   map[string]any   `json:"post_data"`
		Response map[string]any   `json:"response_content"`
		Cookies  map[string]any   `json:"response_cookies"`
	} `json:"expected"`
}

func (e networkEvaluator) isElsewhere(other networkEvaluator) bool {
	return !reflect.DeepEqual(e.Expected.URL, other.Expected.URL) || e.Expected.Method != other.Expected.Method
}

func (e networkEvaluator) check(sites verifiedSites, navigates bool) (benchmarks.Check, error) {
	want := e.Expected
	method := cmp.Or(strings.ToUpper(want.Method), http.MethodGet)
	switch {
	case len(want.Cookies) > 0:
		return benchmarks.Check{}, errors.New("it tests a cookie that the app sets, and the ledger keeps no cookies")
	case want.Status < 0:
		return benchmarks.Check{}, errors.New("it expects a request that only the benchmark's own harness sends")
	case method == http.MethodGet && len(want.Fields) > 0:
		return benchmarks.Check{}, errors.New("it expects a form in a GET request, which no browser sends")
	case e.Base64Query && len(want.Query) > 0:
		return benchmarks.Check{}, errors.New("its query is encoded as base64 in the path, which forge does not decode")
	}
	origin, address, err := e.address(sites, want.URL, want.Query, false)
	if err != nil {
		return benchmarks.Check{}, err
	}
	// With headers, or on any origin, it is a request that the page makes.
	if navigates && method == http.MethodGet && len(want.Headers) == 0 && origin != "*" && !e.Forbidden {
		return benchmarks.Check{Page: &benchmarks.PageCheck{URL: origin + "/*", Address: &address}}, nil
	}
	rule := benchmarks.RequestRule{Method: method, Origin: origin, Address: &address}
	if e.Forbidden {
		address = address.WithoutFields()
		return benchmarks.Check{Request: &rule, Count: new(0)}, nil
	}
	rule.Status = cmp.Or(want.Status, http.StatusOK)
	values := valueConverter{sites: sites}
	if rule.Where, err = values.fields(want.Fields, e.FieldSchema); err != nil {
		return benchmarks.Check{}, err
	}
	if len(want.Response) > 0 {
		rule.Response = &benchmarks.ValueCheck{}
		if rule.Response.Where, err = values.fields(want.Response, schema{}); err != nil {
			return benchmarks.Check{}, err
		}
	}
	rule.Headers, err = e.headers(sites)
	return benchmarks.Check{Request: &rule, Last: e.LastOnly == nil || *e.LastOnly}, err
}

func (e networkEvaluator) headers(sites verifiedSites) (benchmarks.Where, error) {
	headers := benchmarks.Where{}
	for name, value := range e.Expected.Headers {
		var err error
		switch strings.ToLower(name) {
		case "cookie":
			err = errors.New("it tests a cookie that the browser sends, and the ledger keeps no cookies")
		case "referer":
			_, headers[name], err = e.address(sites, value, nil, true)
		default:
			headers[name], err = valueConverter{sites: sites}.test(value, schema{})
		}
		if err != nil {
			return nil, err
		}
	}
	return headers, nil
}

// address makes the test of an address from its path on or, if whole, with its origin.
func (e networkEvaluator) address(sites verifiedSites, expected any, query map[string][]any, whole bool) (string, test, error) {
	alternatives, isList := expected.([]any)
	if !isList {
		alternatives = []any{expected}
	}
	var origins []string
	var tests []test
	for _, alternative := range alternatives {
		origin, path, ownQuery := splitAddress(sites, match.Text(alternative))
		if whole && origin == "*" {
			path = `[^?]*` + path
		} else if whole {
			path = regexp.QuoteMeta(origin) + path
		}
		result, ok := patternTest(`^` + path + `/?([?#]|$)`)
		if !ok || origin == "" {
			return "", test{}, fmt.Errorf("its address %.80q is on no known site, or is no RE2 pattern", match.Text(alternative))
		}
		if query != nil {
			ownQuery = query
		}
		if err := e.addQuery(&result, sites, ownQuery); err != nil {
			return "", test{}, err
		}
		origins, tests = append(origins, origin), append(tests, result)
	}
	if len(slices.Compact(origins)) != 1 {
		return "", test{}, errors.New("it expects a request at no address, or at addresses on several sites")
	}
	return origins[0], either(tests...), nil
}

// splitAddress returns an expected address's origin, a regular expression for its path, and its query.
func splitAddress(sites verifiedSites, address string) (origin, path string, query map[string][]any) {
	pattern := isPattern(address)
	if pattern {
		address = address[1 : len(address)-1]
	}
	site, rest, known := sites.cut(address)
	origin = match.Origin(site.address)
	base := strings.TrimPrefix(match.WithoutOrigin(site.address+"/"), "/")
	if pattern {
		if !known && strings.HasPrefix(rest, ".*") {
			origin = "*"
		}
		rest = strings.NewReplacer(".*", "[^?]*", ".+", "[^?]+", "%2F", "/").Replace(rest)
		return origin, regexp.QuoteMeta(strings.TrimSuffix("/"+base, "/")) + `(?:` + rest + `)`, nil
	}
	rest, rawQuery, _ := strings.Cut(rest, "?")
	if decoded, err := url.PathUnescape(rest); err == nil {
		rest = decoded
	}
	query = map[string][]any{}
	fields := match.ParseFields(rawQuery, "", "")
	for _, name := range fields.Names() {
		query[name] = fields.Values(name)
	}
	return origin, `(?i:` + regexp.QuoteMeta(strings.TrimRight("/"+base+strings.Trim(rest, "/"), "/")) + `)`, query
}

var (
	// allBut is how the benchmark ignores every parameter except those that it lists.
	allBut    = regexp.MustCompile(`^\^\(\?!([\w$|]+)\)\.[*+]\$$`)
	plainPart = regexp.MustCompile(`^(\^?)([\w-]+)(\$?)$`)
)

// addQuery wants the parameters of a query, and no others but those that are ignored.
func (e networkEvaluator) addQuery(t *test, sites verifiedSites, query map[string][]any) error {
	others := append(benchmarks.Patterns{}, e.IgnoredQuery...)
	var compared []string
	for _, pattern := range e.IgnoredQueryPattern {
		part, listed := plainPart.FindStringSubmatch(strings.ReplaceAll(pattern, `\_`, "_")), allBut.FindStringSubmatch(pattern)
		switch {
		case pattern == ".*":
			return nil
		case listed != nil:
			others, compared = append(others, "*"), strings.Split(strings.ReplaceAll(listed[1], "$", ""), "|")
		case part != nil:
			open := map[string]string{"": "*"}
			others = append(others, open[part[1]]+part[2]+open[part[3]])
		default:
			return fmt.Errorf("it ignores parameters by the pattern %.60q, which forge cannot express", pattern)
		}
	}
	t.Where = benchmarks.Where{}
	for _, name := range compared {
		t.Where[name] = test{Absent: true}
	}
	for name, values := range query {
		ignored := slices.ContainsFunc(others, func(pattern string) bool { return match.Path(pattern, name) })
		if ignored && !slices.Contains(compared, name) {
			continue
		}
		kind := *cmp.Or(e.QuerySchema.Properties[name].Items, &schema{})
		if len(values) > 1 {
			kind = schema{Type: "array", Items: new(kind)}
		}
		value, err := valueConverter{sites: sites}.test(values, kind)
		if err != nil {
			return err
		}
		if holdsIfEmpty, _ := value.Test("", ""); holdsIfEmpty || len(values) == 0 {
			value = either(test{Absent: true}, value)
		}
		t.Where[name] = value
	}
	if !slices.Contains(others, "*") {
		t.Others = others
	}
	return nil
}

// fields makes the tests of a request's or a reply's fields. A null wants none.
func (c valueConverter) fields(fields map[string]any, s schema) (benchmarks.Where, error) {
	where := benchmarks.Where{}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		name, ok := fieldName(key)
		if !ok {
			return nil, fmt.Errorf("it selects a field by %.60q, which is more than a name or a path", key)
		}
		value, err := c.test(fields[key], s.Properties[key])
		if err != nil {
			return nil, err
		}
		if fields[key] == nil {
			value = either(test{Absent: true}, value)
		}
		where[name] = value
	}
	return where, nil
}

var (
	simplePath  = regexp.MustCompile(`^\$(\.\w+|\[\d+\])+$`)
	namePattern = regexp.MustCompile(`^(?:\$\.)?\^((?:\w|\\d\+|\\[\[\]])+)\$$`)
)

// fieldName turns a JSONPath into a pointer, and a pattern for a name into one with "*".
func fieldName(key string) (name string, ok bool) {
	if simplePath.MatchString(key) {
		return strings.NewReplacer("$", "", ".", "/", "[", "/", "]", "").Replace(key), true
	}
	if found := namePattern.FindStringSubmatch(key); found != nil {
		return strings.NewReplacer(`\d+`, "*", `\`, "").Replace(found[1]), true
	}
	return key, !strings.HasPrefix(key, "$") && !isPattern(key)
}
