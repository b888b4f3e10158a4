package helm

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv/expect"
)

func wantRefusal(t *testing.T, values, want string) {
	t.Helper()
	if _, err := template(t, "--set", values); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("with %s: got %v, want %q", values, err, want)
	}
}

func TestAServiceTakesALoadBalancersFields(t *testing.T) {
	const service = `{"type": "LoadBalancer", "loadBalancerClass": "example.com/lb", "loadBalancerIP": "192.0.2.1", "nodePort": 30443,
		"loadBalancerSourceRanges": ["192.0.2.0/24"], "ipFamilyPolicy": "PreferDualStack", "ipFamilies": ["IPv6", "IPv4"]}`
	r := render(t, "--set-json", `{"gateway": {"service": `+service+`}, "admin": {"service": `+service+`}}`)
	for _, name := range []string{"Service/tickyard-gateway", "Service/tickyard-admin"} {
		for field, want := range map[string]string{
			"loadBalancerClass": "example.com/lb", "loadBalancerIP": "192.0.2.1", "loadBalancerSourceRanges": "[192.0.2.0/24]",
			"ipFamilyPolicy": "PreferDualStack", "ipFamilies": "[IPv6 IPv4]",
		} {
			expect.Equal(t, name+"'s "+field, fmt.Sprint(at(r[name], "spec", field)), want)
		}
		expect.Equal(t, name+"'s nodePort", at(r[name], "spec", "ports", 0, "nodePort"), 30443)
	}
	wantRefusal(t, "admin.service.loadBalancerIP=192.0.2.1", "admin.service.loadBalancerIP needs the type LoadBalancer")
	wantRefusal(t, "admin.service.nodePort=30000", "admin.service.nodePort needs the type")
}

var services = []string{"gateway", "matchmaker", "roomd", "scaler", "admin"}

func TestEachServiceCanHaveAnAnnotatedAccount(t *testing.T) {
	var flags []string
	for _, name := range services {
		flags = append(flags, "--set", name+".serviceAccount.annotations.role="+name)
	}
	r := render(t, flags...)
	for _, name := range services {
		expect.Equal(t, "the annotation", at(r["ServiceAccount/tickyard-"+name], "metadata", "annotations", "role"), any(name))
		expect.Equal(t, "the pod's account", at(r.pod("Deployment/tickyard-"+name), "serviceAccountName"), any("tickyard-"+name))
	}
}

// variable returns every value that a workload's first container gives to a name.
func (r release) variable(workload, name string) string {
	var values []any
	for _, v := range at(r.pod(workload), "containers", 0, "env").([]any) {
		if at(v, "name") == name {
			values = append(values, at(v, "value"))
		}
	}
	return fmt.Sprint(values)
}

func TestAServicesOwnVariablesReplaceTheCommonOnes(t *testing.T) {
	flags := []string{"--set-json", `extraEnv=[{"name": "SHARED", "value": "all"}]`}
	for _, name := range services {
		flags = append(flags, "--set-json", fmt.Sprintf(`{%[1]q: {"extraEnvFrom": [{"secretRef": {"name": %[1]q}}],
			"extraEnv": [{"name": "TICKYARD_LOG_LEVEL", "value": "debug"}, {"name": "OWN", "value": %[1]q}]}}`, name))
	}
	r := render(t, flags...)
	for _, name := range services {
		workload := "Deployment/tickyard-" + name
		expect.Equal(t, name+"'s log level", r.variable(workload, "TICKYARD_LOG_LEVEL"), "[debug]")
		expect.Equal(t, name+"'s shared variable", r.variable(workload, "SHARED"), "[all]")
		expect.Equal(t, name+"'s own variable", r.variable(workload, "OWN"), "["+name+"]")
		expect.Equal(t, name+"'s envFrom", at(r.pod(workload), "containers", 0, "envFrom", 0, "secretRef", "name"), any(name))
	}
}

// Server-side apply would refuse the Deployment if a name came twice.
func TestAServicesOwnVariablesReplaceThoseThatOnlyItHas(t *testing.T) {
	for service, name := range map[string]string{
		"gateway": "TICKYARD_JWT_KEY", "matchmaker": "TICKYARD_WEBHOOK_SECRET", "roomd": "TICKYARD_MAX_MEMORY", "scaler": "NAMESPACE", "admin": "TICKYARD_SECRET",
	} {
		r := render(t, "--set", fmt.Sprintf("%[1]s.extraEnv[0].name=%[2]s,%[1]s.extraEnv[0].value=mine", service, name))
		expect.Equal(t, service+"'s "+name, r.variable("Deployment/tickyard-"+service, name), "[mine]")
	}
}

// Kubernetes expands $(NAME) only if that variable came earlier.
func TestAServicesOwnVariablesComeLastAndInTheirOrder(t *testing.T) {
	r := render(t, "--set-json", `admin.extraEnv=[{"name": "USER", "value": "admin"}, {"name": "TICKYARD_REDIS", "value": "redis://$(USER)@redis"}]`)
	env := at(r.pod("Deployment/tickyard-admin"), "containers", 0, "env").([]any)
	expect.Equal(t, "the last two", fmt.Sprint(env[len(env)-2:]), "[map[name:USER value:admin] map[name:TICKYARD_REDIS value:redis://$(USER)@redis]]")
}

func TestExtraObjectsAreRenderedAsTemplates(t *testing.T) {
	r := render(t, "--set-json", `extraObjects=[
		{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "{{ .Release.Name }}-object"}},
		"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}-text"]`)
	for _, name := range []string{"ConfigMap/tickyard-object", "ConfigMap/tickyard-text"} {
		expect.Equal(t, name+"'s apiVersion", at(r[name], "apiVersion"), "v1")
	}
	wantRefusal(t, "extraObjects[0].apiVersion=v1", "kind")
}

func TestSocketBuffersAreRaisedAndNeverLowered(t *testing.T) {
	container := at(render(t, "--set", "roomd.raiseSocketBuffers=true").pod("Deployment/tickyard-roomd"), "initContainers", 0)
	expect.Equal(t, "the arguments", fmt.Sprint(at(container, "args")), "[4194304 /proc/sys/net/core/rmem_max /proc/sys/net/core/wmem_max]")
	for before, want := range map[string]string{"212992\n": "4194304\n", "16777216\n": "16777216\n"} {
		file := filepath.Join(t.TempDir(), "limit")
		check(t, os.WriteFile(file, []byte(before), 0o600))
		check(t, runScript(t, container, "4194304", file))
		after, err := os.ReadFile(file)
		check(t, err)
		expect.Equal(t, "the limit that was "+before, string(after), want)
	}
	wantRefusal(t, "roomd.raiseSocketBuffers=true,roomd.hostNetwork=false", "needs roomd.hostNetwork")
}

func TestReplaysCanUseThePodsRole(t *testing.T) {
	const values = "roomd.replays.bucket=https://store.example/bucket,roomd.replays.role=true"
	roomd := render(t, "--set", values).text("Deployment/tickyard-roomd")
	for text, want := range map[string]bool{"--replay-role": true, "AWS_REGION": true, "AWS_ACCESS_KEY_ID": false} {
		expect.Equal(t, "roomd has "+text, strings.Contains(roomd, text), want)
	}
	wantRefusal(t, values+",roomd.replays.secret=keys", "keep one")
}
