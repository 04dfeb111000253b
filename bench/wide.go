//go:build linux

package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/arena/arena/internal/text/display"
)

// tally is what wide/server.js has served so far.
type tally struct{ Inputs, Joins int }

// unit is the work that a load's CPU time is divided by.
type unit string

const (
	perTick  unit = "bot-tick"
	perStay  unit = "session" // a connection, and a quarter of a second of play
	perLogin unit = "login"   // from the generator's start until all its bots are in
)

// wideLoad is one way to play the game in wide/, by the flags of each program.
type wideLoad struct {
	what                string
	unit                unit
	count               int
	server, arena, node string
	onlyArena           bool
}

const (
	withTLS = "--tls {bin}/server.pem"
	// Bots that are in play once a second, so that nearly all the time goes to logging in.
	loginServer, loginArena, loginNode = "--rate 1 --players 1", "--tick-rate 1 --env LOGIN=yes --join-timeout 1m", "--rate 1 --login"
)

var wideLoads = []wideLoad{
	{what: "ws://", unit: perTick, count: 200},
	{what: "wss://", unit: perTick, count: 200, server: withTLS},
	{what: "permessage-deflate", unit: perTick, count: 100, server: "--deflate"},
	{what: "50 KB states", unit: perTick, count: 40, server: "--players 770"},
	{what: "60 Hz", unit: perTick, count: 100, server: "--rate 60", arena: "--tick-rate 60", node: "--rate 60"},
	{what: "128 Hz", unit: perTick, count: 50, server: "--rate 128", arena: "--tick-rate 128", node: "--rate 128"},
	{what: "--network 4g", unit: perTick, count: 200, arena: "--network 4g", onlyArena: true},
	{what: "churn", unit: perStay, count: 100, node: "--stay 250"},
	{what: "logging in at once", unit: perLogin, count: 5000, server: loginServer, arena: loginArena, node: loginNode},
	{what: "the same over TLS", unit: perLogin, count: 2000, server: loginServer + " " + withTLS, arena: loginArena, node: loginNode},
}

// wide measures scripted bots under the loads that the other sections leave out, and the work before and after a run.
func wide(h *harness) (targets []target, err error) {
	if _, err := h.tool("npm", "ci", "--prefix", "bench/wide", "--prefer-offline", "--ignore-scripts", "--no-audit"); err != nil {
		return nil, err
	}
	if err := writeCertificate(filepath.Join(h.bin, "server.pem")); err != nil {
		return nil, err
	}
	for _, load := range wideLoads {
		what := fmt.Sprintf("%s, %d bots: CPU for a %s", load.what, load.count, load.unit)
		t, err := h.besideNode(what, load.generators(), func(bots program) (time.Duration, error) { return load.cost(h, bots) })
		if err != nil {
			return nil, err
		}
		targets = append(targets, t)
	}
	around, err := aroundARun(h)
	return append(targets, around...), err
}

// besideNode measures arena's program and, if there is a second, Node's, in turn. The figure has no target.
func (h *harness) besideNode(what string, programs []program, cost func(program) (time.Duration, error)) (target, error) {
	micros := make([][]float64, len(programs))
	for run := range h.runs {
		for i, p := range programs {
			log.Printf("run %d of %d: %s, on %s", run+1, h.runs, what, p.name)
			spent, err := cost(p)
			if err != nil {
				return target{}, fmt.Errorf("%s: %w", what, err)
			}
			micros[i] = append(micros[i], spent.Seconds()*1e6)
		}
	}
	measured := fmt.Sprintf("%.0f µs", median(micros[0]))
	if median(micros[0]) >= 1e4 {
		measured = fmt.Sprintf("%.0f ms", median(micros[0])/1e3)
	}
	if len(programs) > 1 {
		measured += ", " + display.Number(median(micros[0])/median(micros[1])) + "× Node's"
	}
	return target{what, "none", measured, true}, nil
}

func (l wideLoad) secure() bool { return strings.Contains(l.server, withTLS) }

func (l wideLoad) generators() []program {
	common, verb := " --addr ws://127.0.0.1:{port} --count {count} ", "bots --script bench/wide/bot.js"
	if l.secure() {
		common = strings.Replace(common, "ws:", "wss:", 1)
	}
	if l.unit == perStay {
		verb = "run bench/wide/churn.yaml"
	}
	arena := program{"arena", "{bin}/arena " + verb + " --insecure --duration 1h" + common + l.arena, 2 * time.Second}
	if l.onlyArena {
		return []program{arena}
	}
	return []program{arena, {"Node", "node bench/wide/node-bots.js" + common + l.node, 4 * time.Second}}
}

// cost divides a generator's CPU time by what the server counted, so a side that sheds work looks no cheaper for it.
func (l wideLoad) cost(h *harness, generator program) (time.Duration, error) {
	server, port, err := h.serve(program{name: "Node", command: "node bench/wide/server.js --port {port} " + l.server})
	if err != nil {
		return 0, err
	}
	defer server.stop()
	bots, err := h.start(generator, h.botsCore, port, l.count)
	if err != nil {
		return 0, err
	}
	defer bots.stop()
	read := func(after time.Duration) (cpu time.Duration, served tally, err error) {
		if err := bots.runFor(after); err != nil {
			return 0, served, err
		}
		served, err = l.askServer(port)
		cpu, _, usageErr := bots.usage()
		return cpu, served, errors.Join(err, usageErr)
	}
	var cpu time.Duration
	err = bots.await("the bots to join", func() bool {
		spent, served, _ := read(0) // a server that is busy with logins may not answer
		cpu = spent
		return served.Joins >= l.count
	})
	if err != nil || l.unit == perLogin {
		return cpu / time.Duration(l.count), err
	}
	cpuBefore, before, errBefore := read(generator.warmUp)
	cpu, after, err := read(h.window)
	work := after.Inputs - before.Inputs
	if l.unit == perStay {
		work = after.Joins - before.Joins
	}
	if err := errors.Join(errBefore, err); err != nil || work == 0 {
		return 0, errors.Join(err, errors.New("the server counted nothing"))
	}
	return (cpu - cpuBefore) / time.Duration(work), nil
}

var countsClient = &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{
	TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, // the certificate is writeCertificate's
}}

func (l wideLoad) askServer(port int) (served tally, err error) {
	scheme := "http"
	if l.secure() {
		scheme = "https"
	}
	response, err := countsClient.Get(fmt.Sprintf("%s://127.0.0.1:%d/counts", scheme, port))
	if err != nil {
		return served, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&served)
	return served, err
}

// writeCertificate writes a key and its self-signed certificate to one file.
func writeCertificate(path string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{DNSNames: []string{"localhost"}, NotAfter: time.Now().Add(24 * time.Hour)}
	certificate, certificateErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	keyBytes, keyErr := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(certificateErr, keyErr); err != nil {
		return err
	}
	text := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyBytes})
	return os.WriteFile(path, append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})...), 0o600)
}
