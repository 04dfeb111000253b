// Package deploy has no code. Its tests check the manifests without a container engine.
package deploy

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v4"
)

// manifest is what the tests read of any kind of object.
type manifest struct {
	Kind     string
	Metadata struct{ Name string }
	Data     map[string]string
	Spec     struct {
		Replicas int
		Selector struct{ App string }
		Ports    []struct {
			Port       int
			TargetPort string `yaml:"targetPort"`
		}
		Template struct {
			Metadata struct{ Labels struct{ App string } }
			Spec     struct{ Containers []container }
		}
	}
}

type container struct {
	Image     string
	Args      []string
	Env       []struct{ Name string }
	Readiness probe `yaml:"readinessProbe"`
	Liveness  probe `yaml:"livenessProbe"`
	Resources struct{ Requests struct{ CPU, Memory string } }
	Ports     []struct {
		Name   string
		Number int `yaml:"containerPort"`
	}
}

type probe struct {
	HTTP struct{ Path, Port string } `yaml:"httpGet"`
	TCP  struct{ Port string }       `yaml:"tcpSocket"`
}

func (c container) port(name string) int {
	for _, p := range c.Ports {
		if p.Name == name {
			return p.Number
		}
	}
	return 0
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// readManifests returns the objects by KIND/NAME.
func readManifests(t *testing.T) map[string]manifest {
	objects := map[string]manifest{}
	files, _ := filepath.Glob("*.yaml")
	for _, file := range files {
		data, err := os.ReadFile(file)
		must(t, err)
		for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
			var m manifest
			err = decoder.Decode(&m)
			if errors.Is(err, io.EOF) {
				break
			}
			must(t, err)
			objects[m.Kind+"/"+m.Metadata.Name] = m
		}
	}
	return objects
}

var workloads = []string{"Deployment/nats", "Deployment/nodes", "Deployment/server", "Deployment/workers", "Job/run"}

func TestEachContainerHasRequestsAndProbes(t *testing.T) {
	objects := readManifests(t)
	for _, name := range workloads {
		c := objects[name].Spec.Template.Spec.Containers[0]
		if requests := c.Resources.Requests; requests.CPU == "" || requests.Memory == "" {
			t.Errorf("%s requests %+v", name, requests)
		}
		for _, p := range []probe{c.Readiness, c.Liveness} {
			if objects[name].Kind != "Job" && c.port(p.HTTP.Port+p.TCP.Port) == 0 {
				t.Errorf("%s has a probe of no port: %+v", name, p)
			}
		}
	}
}
