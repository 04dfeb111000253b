package watch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

const (
	maxBody       = 16 << 20
	scrapeTimeout = 5 * time.Second
)

// parseURL accepts a URL, or host:port for its /metrics.
func parseURL(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("the endpoint to watch must be a URL such as http://127.0.0.1:9090/metrics")
	}
	if u.Path == "" {
		u.Path = "/metrics"
	}
	return u, nil
}

// scrape returns the value of each metric that a gauge can come from, summed over its labels.
func scrape(ctx context.Context, client *http.Client, u *url.URL) (map[string]float64, error) {
	ctx, cancel := context.WithTimeout(ctx, scrapeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "text/plain;version=0.0.4")
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, failed.Err // without the URL
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered HTTP %d", response.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBody+1))
	if err != nil {
		return nil, err
	}
	if len(body) > maxBody {
		return nil, fmt.Errorf("its answer is over %d MB", maxBody>>20)
	}
	return parse(body)
}

// parse hands the parser only the lines that matter: the rest would cost the
// bots CPU time, and one flaw among them would cost the whole scrape.
func parse(body []byte) (map[string]float64, error) {
	var wanted bytes.Buffer
	for line := range bytes.Lines(body) {
		line = bytes.TrimSpace(line)
		if end := bytes.IndexAny(line, "{ \t"); end > 0 && isSource(string(line[:end])) {
			wanted.Write(line)
			wanted.WriteByte('\n')
		}
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(&wanted)
	if err != nil {
		return nil, fmt.Errorf("its answer is not in Prometheus's text format: %.200s", err.Error())
	}
	values := map[string]float64{}
	for name, family := range families {
		sum := 0.0
		for _, metric := range family.GetMetric() {
			sum += metric.GetUntyped().GetValue()
		}
		if sum >= 0 && sum < math.MaxInt64 { // neither NaN nor infinite
			values[name] = sum
		}
	}
	return values, nil
}

func isSource(name string) bool {
	return slices.ContainsFunc(gauges, func(g gauge) bool { return g.source == name })
}
