package deploy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/internal/testkit/testtool"
)

// cluster is a real kube-apiserver with its etcd, on loopback. It has no kubelet, so no pod runs.
type cluster struct {
	t          *testing.T
	dir        string
	kubeconfig string
}

func startCluster(t *testing.T) *cluster {
	for _, tool := range []string{"etcd", "kube-apiserver", "kubectl"} {
		_, err := exec.LookPath(tool)
		testtool.Need(t, tool, err == nil)
	}
	c := &cluster{t: t, dir: t.TempDir()}
	ports, token := freePorts(t, 3), rand.Text()
	etcd, peer := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	etcdLog, _ := start(t, exec.CommandContext(t.Context(), "etcd", "--data-dir="+filepath.Join(c.dir, "etcd"),
		"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer))
	key := c.write("accounts.key", signingKey(t))
	apiLog, exited := start(t, exec.CommandContext(t.Context(), "kube-apiserver", "--etcd-servers="+etcd, "--cert-dir="+c.dir,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+ports[2], "--endpoint-reconciler-type=none",
		"--authorization-mode=RBAC", "--token-auth-file="+c.write("tokens.csv", token+",test,test,system:masters\n"),
		"--service-account-issuer=https://127.0.0.1", "--service-account-key-file="+key, "--service-account-signing-key-file="+key,
		"--service-cluster-ip-range=10.96.0.0/24"))
	c.kubeconfig = c.write("kubeconfig", fmt.Sprintf(`
apiVersion: v1
kind: Config
clusters: [{name: test, cluster: {server: "https://127.0.0.1:%s", certificate-authority: apiserver.crt}}]
users: [{name: test, user: {token: %q}}]
contexts: [{name: test, context: {cluster: test, user: test, namespace: arena}}]
current-context: test
`, ports[2], token))
	for deadline := time.After(3 * time.Minute); ; {
		if _, err := c.kubectl("", "get", "--raw=/readyz"); err == nil {
			return c
		}
		select {
		case <-time.After(time.Second):
			continue
		case <-exited:
		case <-deadline:
		}
		t.Fatalf("the API server is not ready:\n%s\n%s", etcdLog(), apiLog())
	}
}

// start runs a command until its context ends, and returns what reads its output so far.
func start(t *testing.T, cmd *exec.Cmd) (output func() string, exited <-chan struct{}) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	must(t, cmd.Start())
	done := make(chan struct{})
	go func() { _ = cmd.Wait(); close(done) }()
	t.Cleanup(func() { <-done })
	return func() string { text, _ := os.ReadFile(log.Name()); return string(text) }, done
}

func freePorts(t *testing.T, count int) (ports []string) {
	for range count {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer l.Close()
		ports = append(ports, strconv.Itoa(l.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

func signingKey(t *testing.T) string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	must(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}))
}

func (c *cluster) write(name, text string) (path string) {
	path = filepath.Join(c.dir, name)
	must(c.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (c *cluster) kubectl(stdin string, args ...string) (string, error) {
	args = append([]string{"--kubeconfig=" + c.kubeconfig, "--cache-dir=" + c.dir, "--warnings-as-errors"}, args...)
	cmd := exec.CommandContext(c.t.Context(), "kubectl", args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (c *cluster) accepts(stdin string, args ...string) string {
	c.t.Helper()
	out, err := c.kubectl(stdin, args...)
	if err != nil {
		c.t.Fatalf("kubectl %v: %v\n%s", args, err, out)
	}
	return out
}

func TestARealAPIServerAcceptsTheManifests(t *testing.T) {
	c := startCluster(t)
	c.accepts("", "apply", "--validate=strict", "--kustomize=.")
	c.accepts("", "create", "serviceaccount", "default") // a controller's job, and there is none

	// Pod Security is enforced on pods alone, so make the pod of each workload.
	create := []string{"create", "--validate=strict", "--dry-run=server", "--filename=-"}
	var pod string
	for _, name := range workloads {
		var template struct{ Spec json.RawMessage }
		must(t, json.Unmarshal([]byte(c.accepts("", "get", name, "--output=jsonpath={.spec.template}")), &template))
		pod = fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "trial"}, "spec": %s}`, template.Spec)
		c.accepts(pod, create...)
	}
	c.accepts("", "patch", "job", "run", "--patch", `{"spec":{"suspend":false}}`)

	for refusal, flawed := range map[string]string{
		`violates PodSecurity "restricted`: strings.Replace(pod, `"runAsNonRoot":true`, `"runAsNonRoot":false`, 1),
		"unknown field":                    strings.Replace(pod, `"args"`, `"arguments"`, 1),
	} {
		if out, err := c.kubectl(flawed, create...); err == nil || !strings.Contains(out, refusal) {
			t.Errorf("this server lets a flaw pass: want %q, got %s", refusal, out)
		}
	}
}
