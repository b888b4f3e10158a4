//go:build e2e

package kube

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// A story is one release, followed from its install to its uninstall.
type story struct {
	*site
	programs
}

func TestOnKubernetes(t *testing.T) {
	useCluster(t)
	built := loadImages(t)

	t.Run("a release", func(t *testing.T) {
		s := story{newSite(t, "tickyard-test", "privileged"), built}
		for _, chapter := range []struct {
			name string
			test func(*testing.T)
		}{
			{"refuses wrong values", s.refusesWrongValues},
			{"installs", s.installs},
			{"grows and shrinks", s.growsAndShrinks},
			{"rolls every pod at 75 percent load", s.rollsEveryPod},
			{"rolls back a build that never becomes ready", s.rollsBack},
			{"outlives a killed pod", s.outlivesAKilledPod},
			{"outlives a drained node", s.outlivesADrainedNode},
			{"changes its game", s.changesItsGame},
			{"uninstalls", s.uninstalls},
		} {
			if !t.Run(chapter.name, func(t *testing.T) { s.explainFailure(t); chapter.test(t) }) {
				return
			}
		}
	})
	t.Run("every option", testEveryOption)
	t.Run("the plain manifests", testManifests)
	t.Run("the restricted level", built.testRestricted)
}

func (s story) refusesWrongValues(t *testing.T) {
	for _, wrong := range []struct{ value, want string }{
		{"roomd.maxPlayer=8", "'maxPlayer' not allowed"},
		{"scaler.minPods=9", "scaler.minPods is 9, above scaler.maxPods"},
		{"config.placement=sprawl", "did you mean"}, // only the image knows that, so it leaves a failed release
	} {
		if err := s.install("--set", wrong.value); err == nil || !strings.Contains(err.Error(), wrong.want) {
			t.Errorf("with %s, the install gave %v", wrong.value, err)
		}
	}
	if started := s.pods(t, services+",redis,nats"); len(started) > 0 {
		t.Errorf("%v were started all the same", names(started))
	}
	check(t, s.tryHelm("uninstall", "tickyard"))
}

func (s story) installs(t *testing.T) {
	check(t, s.install())
	s.connect(t)
	s.expectDuel(t, "pair", true)
	if pods := s.pods(t, services+",redis,nats"); slices.ContainsFunc(pods, object.restarted) {
		t.Error("a pod crashed on the way up")
	}
	roomd, matchmaker := s.awaitFleet(t, 1)[0].name(), s.pods(t, "matchmaker")[0].name()
	metrics := s.kubectl(t, "exec", matchmaker, "--", "tickyard", "probe", "--ops-listen", "127.0.0.1:9090", "/pods/"+roomd+"/metrics")
	if !strings.Contains(metrics, "tickyard_roomd_rooms") {
		t.Errorf("the pod's metrics are %.200q", metrics)
	}
}

func (s story) growsAndShrinks(t *testing.T) {
	s.awaitFleet(t, 1)
	// A few come before the surge and a few after, so those who will stay are on two pods.
	early := s.startCrowd(t, s.stock, "pair", 4)
	s.awaitPlayers(t, 4, "pair")
	surge := s.startCrowd(t, s.stock, "long", 28, "--ramp", "3s")
	s.awaitPlayers(t, 28, "long")
	late := s.startCrowd(t, s.stock, "pair", 4)
	staying := s.awaitPlayers(t, 8, "pair")
	s.awaitFleet(t, 3)
	if !slices.ContainsFunc(staying, func(r room) bool { return r.Pod != staying[0].Pod }) {
		t.Fatalf("no room will have to move: %+v", staying)
	}
	surge.stop(t)

	last := s.awaitFleet(t, 1)[0].name()
	for _, r := range s.awaitPlayers(t, 8, "pair") {
		if r.Pod != last || !slices.ContainsFunc(staying, func(old room) bool { return old.ID == r.ID }) {
			t.Errorf("%+v is not one of %+v, moved to %s", r, staying, last)
		}
	}
	early.stop(t)
	late.stop(t)
	if s.kubectl(t, "get", "events", "-o", "name", "--field-selector", "source=tickyard-scaler") == "" {
		t.Error("the scaler explained nothing in Events")
	}
}

func (s story) rollsEveryPod(t *testing.T) {
	s.underLoad(t, s.stock, func([]room) {
		kept := func() string {
			return s.kubectl(t, "get", "secret/tickyard", "deployment/tickyard-roomd", "-o", "jsonpath={.items[0].data} {.items[1].spec.replicas}")
		}
		before, old := kept(), s.pods(t, services)
		defer s.keepSigningIn(t)()
		s.upgrade(t, "--set-json", `extraEnv=[{"name": "ROLL", "value": "1"}]`)
		if kept() != before {
			t.Error("the upgrade changed the secrets, or the count that the scaler had set")
		}
		s.awaitGone(t, old)
		s.awaitFleet(t, 3)
	})
}

func (s story) rollsBack(t *testing.T) {
	s.underLoad(t, s.stock, func([]room) {
		good := s.pods(t, "roomd")
		defer s.keepSigningIn(t)()
		s.upgrade(t, "--set", "image.tag="+brokenTag)
		await(t, "the new pods to fail", func() bool { return slices.ContainsFunc(s.pods(t, "roomd"), object.restarted) })
		check(t, s.tryHelm("rollback", "tickyard", "--wait"))
		if now := s.awaitFleet(t, 3); !slices.Equal(names(now), names(good)) {
			t.Errorf("the pods were %v, and are now %v", names(good), names(now))
		}
	})
}

// A forced delete alone would still leave the pod a moment to move its rooms, so its
// process is ended first.
func (s story) outlivesAKilledPod(t *testing.T) {
	s.underLoad(t, s.stock, func(long []room) {
		victim := long[0].Pod
		s.kubectl(t, "debug", victim, "--target", "roomd", "--profile", "restricted", "--image", repository+":"+brokenTag, "--", "/crash")
		await(t, "the crash", func() bool {
			return s.kubectl(t, "get", "pod", victim, "-o", "jsonpath={.status.containerStatuses[0]..terminated.exitCode}") != ""
		})
		s.kubectl(t, "delete", "pod", victim, "--force", "--grace-period", "0")
		await(t, "its rooms to come back", func() bool {
			return !slices.ContainsFunc(s.rooms(t, "long"), func(r room) bool { return r.Pod == victim })
		})
		s.awaitFleet(t, 3)
	})
}

// The hardest node to lose is that of Redis, which a move needs. Where Redis's volume ties
// it to its node, the test takes another.
func (s story) outlivesADrainedNode(t *testing.T) {
	s.underLoad(t, s.stock, func([]room) {
		redis := s.pods(t, "redis")[0].Spec.NodeName
		volume := s.kubectl(t, "get", "pvc", "data-tickyard-redis-0", "-o", "jsonpath={.spec.volumeName}")
		tied := s.kubectl(t, "get", "pv", volume, "-o", "jsonpath={.spec.nodeAffinity}") != ""
		fleet := s.pods(t, "roomd")
		node := fleet[max(0, slices.IndexFunc(fleet, func(pod object) bool { return (pod.Spec.NodeName == redis) != tied }))].Spec.NodeName
		if tied && node == redis {
			t.Fatalf("every roomd is on %s, which Redis cannot leave", node)
		}
		t.Logf("draining %s; Redis is on %s", node, redis)
		defer s.kubectl(t, "uncordon", node)
		s.kubectl(t, "drain", node, "--ignore-daemonsets", "--delete-emptydir-data", "--timeout", patience.String())
		if slices.ContainsFunc(s.awaitFleet(t, 3), func(pod object) bool { return pod.Spec.NodeName == node }) {
			t.Errorf("a roomd is still on %s", node)
		}
	})
}

func (s story) changesItsGame(t *testing.T) {
	first, second := s.join(t, "pair", true), s.join(t, "pair", true)
	stayer, leaver := first(), second()
	upgraded := false
	upgrade := func(t *testing.T) {
		defer s.startCrowd(t, s.stock, "long", 24).stop(t)
		old, before := s.pods(t, "gateway"), s.awaitPlayers(t, 24, "long")
		defer s.keepSigningIn(t)()
		s.upgrade(t, "--set", "image.tag="+changedTag, "--wait")
		// Only the new gateways are left, and they have yet to see the old bundle.
		s.awaitGone(t, old)
		for _, r := range s.awaitPlayers(t, 24, "long") {
			if !slices.ContainsFunc(before, func(was room) bool { return was.ID == r.ID }) {
				t.Errorf("%+v is not one of the matches that were running", r)
			}
		}
		upgraded = true
	}
	t.Run("under a browser that then reloads", func(t *testing.T) {
		b := s.openTab(t, "pair")
		rival := s.join(t, "pair", true)()
		before := b.expectPlay(t)
		upgrade(t)
		b.reloadAfresh(t)
		if after := b.expectPlay(t); after != before {
			t.Errorf("its room, seat and bundle were %s, and are %s", before, after)
		}
		rival.Leave()
		b.await(t, `/You win!|A draw/.test(document.body.innerText)`)
	})
	if !upgraded { // there is no browser
		upgrade(t)
	}

	// The old build's match is still on a pod of the old image, beside matches of the new.
	left := s.awaitPlayers(t, 2, "pair")[0]
	if image := s.kubectl(t, "get", "pod", left.Pod, "-o", "jsonpath={.spec.containers[0].image}"); left.ID != stayer.Room() || image != repository+":"+stockTag {
		t.Errorf("%+v, on %s, is not room %s on the old image", left, image, stayer.Room())
	}
	s.awaitPlayers(t, 0, "long")
	newcomers := s.startCrowd(t, s.changed, "long", 4)
	await(t, "a match of the new build", func() bool {
		return slices.ContainsFunc(s.rooms(t, "long"), func(r room) bool { return r.Players == 4 && r.Tick > 120 })
	})
	newcomers.stop(t)
	leaver.Leave()
	defer time.AfterFunc(patience, stayer.Leave).Stop()
	if _, err := stayer.Result(); err != nil || stayer.Stats().Desyncs > 0 {
		t.Errorf("the old build's match ended with %v and %d desyncs", err, stayer.Stats().Desyncs)
	}
	await(t, "the old pods to go", func() bool {
		return !strings.Contains(s.kubectl(t, "get", "pods", "-o", "jsonpath={..spec.containers[0].image} "), repository+":"+stockTag+" ")
	})
}

func (s story) uninstalls(t *testing.T) {
	check(t, s.tryHelm("uninstall", "tickyard"))
	await(t, "nothing to be left running", func() bool {
		return s.kubectl(t, "get", "all,roles,rolebindings,networkpolicies,poddisruptionbudgets", "-o", "name") == ""
	})
	if left := run(t, "kubectl", "get", "clusterroles,clusterrolebindings", "-o", "name"); strings.Contains(left, s.namespace) {
		t.Error("a cluster role is left")
	}
	s.kubectl(t, "get", "secret/tickyard", "pvc/data-tickyard-redis-0") // the ratings, and the key to guests' identities
}
