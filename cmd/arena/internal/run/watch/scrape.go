package watch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/arena/arena/internal/text/secret"
)

const (
	maxBody       = 16 << 20
	scrapeTimeout = 5 * time.Second
)

// endpoint is a server's Prometheus endpoint.
type endpoint struct {
	client    *http.Client
	url       *url.URL
	secrets   secret.Mask
	listening bool // at the last scrape
}

// openEndpoint accepts a URL, or host:port for its /metrics.
func openEndpoint(client *http.Client, text string) (*endpoint, error) {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("an endpoint must be a URL such as http://127.0.0.1:9090/metrics")
	}
	if u.Path == "" {
		u.Path = "/metrics"
	}
	return &endpoint{client: client, url: u, secrets: secret.NewMask("", nil, text)}, nil
}

func (e *endpoint) read(ctx context.Context, metrics []metric) (sample, error) {
	body, err := e.fetch(ctx)
	wasListening := e.listening
	failed, isNetwork := errors.AsType[*net.OpError](err)
	e.listening = !isNetwork || failed.Op != "dial" || failed.Timeout() || ctx.Err() != nil
	switch {
	case wasListening && !e.listening:
		return sample{endings: []ending{{what: "nothing listened at its metrics endpoint any more"}}}, err
	case err != nil:
		return sample{}, errors.New(e.secrets.HideQuoted(err.Error()))
	default:
		return parse(body, metrics)
	}
}

func (e *endpoint) fetch(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, scrapeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.url.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "text/plain;version=0.0.4")
	response, err := e.client.Do(request)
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
	return body, nil
}

// upToValue matches a line's name, labels and value. What may follow in OpenMetrics, a time in seconds and an exemplar, trips the parser.
var upToValue = regexp.MustCompile(`^[^{\s]+(\s*\{([^"}]|"([^"\\]|\\.)*")*\}\s*|\s+)\S+`)

// parse hands the parser only the lines that matter: the rest would cost the
// bots CPU time, and one flaw among them would cost the whole scrape.
func parse(body []byte, metrics []metric) (sample, error) {
	var wanted bytes.Buffer
	for line := range bytes.Lines(body) {
		line = bytes.TrimSpace(line)
		name := line[:max(0, bytes.IndexAny(line, "{ \t"))]
		if slices.ContainsFunc(metrics, func(m metric) bool { return m.name == string(name) }) {
			wanted.Write(line[:cmp.Or(len(upToValue.Find(line)), len(line))])
			wanted.WriteByte('\n')
		}
	}
	s := sample{values: map[int]float64{}, runtime: runtimeOf(body)}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(&wanted)
	if err != nil {
		return sample{}, fmt.Errorf("its answer is not in Prometheus's text format: %.200s", err.Error())
	}
	for i, m := range metrics {
		sum, found := 0.0, false
		for _, series := range families[m.name].GetMetric() {
			var labels []string
			for _, label := range series.GetLabel() {
				labels = append(labels, label.GetName()+`="`+label.GetValue()+`"`)
			}
			if m.matches(labels) {
				sum, found = sum+series.GetUntyped().GetValue(), true
			}
		}
		if found && sum >= 0 && sum < math.MaxInt64 { // neither NaN nor infinite
			s.values[i] = sum / cmp.Or(m.divisor, 1)
		}
	}
	return s, nil
}

// runtimeOf tells the runtime by the prefix of any of its metrics.
func runtimeOf(body []byte) runtime {
	for line := range bytes.Lines(body) {
		line = bytes.TrimPrefix(line, []byte("process_runtime_"))
		prefix, _, _ := bytes.Cut(line, []byte("_"))
		for _, r := range []runtime{jvm, node, dotnet} {
			if string(prefix) == string(r) {
				return r
			}
		}
	}
	return ""
}
