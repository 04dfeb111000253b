package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/arena/arena/internal/text/suggest"
)

// Network is a link that arena simulates between each bot and the server. Each part applies to each direction.
// The zero value is none. Its text is a preset's name, or parts as in "delay=75ms,jitter=10ms,loss=2%,rate=1mbit".
type Network struct {
	Delay  time.Duration
	Jitter time.Duration // the most by which a packet's delay differs from Delay
	Loss   float64       // of packets, in percent
	Rate   float64       // in bits a second; 0 for no limit
}

const (
	maxNetworkDelay = 10 * time.Second
	minNetworkRate  = 1e3
	maxNetworkRate  = 1e12
	networkExample  = "delay=75ms,jitter=10ms,loss=2%,rate=1mbit"
)

var (
	networkParts   = []string{"delay", "jitter", "loss", "rate"}
	networkPresets = map[string]Network{
		"none": {},
		"wifi": {Delay: 10 * time.Millisecond, Jitter: 5 * time.Millisecond, Loss: 0.2, Rate: 30e6},
		"4g":   {Delay: 35 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.5, Rate: 10e6},
		"3g":   {Delay: 100 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 2, Rate: 1e6},
	}

	percentForm = regexp.MustCompile(`^(\d*\.?\d+)%$|^0$`)
	bitRateForm = regexp.MustCompile(`^(\d*\.?\d+)([kKmMgG]?)(?i:bit|bit/s)$|^(\d*\.?\d+)([kKmMgG]?)bps$`)
	bitsIn      = map[string]float64{"": 1, "k": 1e3, "m": 1e6, "g": 1e9}
)

// UnmarshalText reads a network. Parts may follow a preset's name, as in "4g,loss=5%".
func (n *Network) UnmarshalText(text []byte) error {
	var read Network
	var seen []string
	for i, part := range strings.Split(strings.Join(strings.Fields(string(text)), ""), ",") {
		name, value, isPart := strings.Cut(part, "=")
		name = strings.ToLower(name)
		preset, isPreset := networkPresets[name]
		switch {
		case isPreset && !isPart && i == 0:
			read = preset
		case !isPart && i == 0:
			return fmt.Errorf("there is no network %.40q: %s; or give its parts, as in %s",
				part, suggest.Among(name, slices.Sorted(maps.Keys(networkPresets))), networkExample)
		case !isPart:
			return fmt.Errorf("%.40q is no part of a network: write them as in %s, after any preset", part, networkExample)
		case slices.Contains(seen, name):
			return fmt.Errorf("the network's %s is given twice: remove one", name)
		default:
			if err := read.set(name, value); err != nil {
				return err
			}
			seen = append(seen, name)
		}
	}
	*n = read
	return nil
}

func (n *Network) set(part, text string) error {
	text = strings.Join(strings.Fields(text), "")
	wrong := func(form string) error { return fmt.Errorf("%s must be %s, not %.40q", part, form, text) }
	switch part {
	case "delay", "jitter":
		d, err := time.ParseDuration(text)
		if err != nil {
			return wrong("a time with its unit, as in 75ms")
		}
		if part == "delay" {
			n.Delay = d
		} else {
			n.Jitter = d
		}
	case "loss":
		match := percentForm.FindStringSubmatch(text)
		if match == nil {
			return wrong("a percentage with its sign, as in 2% or 0.5%")
		}
		n.Loss, _ = strconv.ParseFloat(cmp.Or(match[1], "0"), 64)
	case "rate":
		match := bitRateForm.FindStringSubmatch(text)
		if match == nil {
			return wrong("in bits a second, as in 256kbit or 1.5mbit")
		}
		number, _ := strconv.ParseFloat(match[1]+match[3], 64)
		if number == 0 {
			return wrong("above zero; leave it out for no limit")
		}
		n.Rate = number * bitsIn[strings.ToLower(match[2]+match[4])]
	default:
		return fmt.Errorf("a network has no part %.40q: %s", part, suggest.Among(part, networkParts))
	}
	return n.validate()
}

func (n Network) validate() error {
	switch {
	case min(n.Delay, n.Jitter) < 0 || max(n.Delay, n.Jitter) > maxNetworkDelay:
		return fmt.Errorf("a network's delay and jitter must be from 0s to %s", maxNetworkDelay)
	case !(0 <= n.Loss && n.Loss <= 100):
		return errors.New("a network's loss must be from 0% to 100%")
	case n.Rate != 0 && !(minNetworkRate <= n.Rate && n.Rate <= maxNetworkRate):
		return errors.New("a network's rate must be from 1kbit to 1000gbit")
	}
	return nil
}

// MarshalText writes what String does.
func (n Network) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

// String gives the parts that are set, or "none". It never gives another preset's name, so its text keeps its meaning.
func (n Network) String() string {
	number := func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
	var parts []string
	if n.Delay != 0 {
		parts = append(parts, "delay="+n.Delay.String())
	}
	if n.Jitter != 0 {
		parts = append(parts, "jitter="+n.Jitter.String())
	}
	if n.Loss != 0 {
		parts = append(parts, "loss="+number(n.Loss)+"%")
	}
	if n.Rate >= 1e6 {
		parts = append(parts, "rate="+number(n.Rate/1e6)+"mbit")
	} else if n.Rate != 0 {
		parts = append(parts, "rate="+number(n.Rate/1e3)+"kbit")
	}
	return cmp.Or(strings.Join(parts, ","), "none")
}
