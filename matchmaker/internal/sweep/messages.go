package sweep

import "github.com/tickyard/tickyard/internal/cluster"

// An Event is something that has happened. Each but [Wake] answers one [Effect].
type Event interface{ isEvent() }

// An Effect is work for the driver, which must answer it with one [Event].
type Effect interface{ isEffect() }

type (
	// Wake starts the machine, and later says that a pod may have resigned.
	Wake struct{}

	// ReadFleet asks for the pods and their leases.
	ReadFleet struct{}
	// FleetRead answers [ReadFleet].
	FleetRead struct {
		Pods   []cluster.Pod
		Failed bool
	}

	// ReadRooms asks for the rooms in a pod's ledger.
	ReadRooms struct{ Pod cluster.Pod }
	// RoomsRead answers [ReadRooms].
	RoomsRead struct {
		Instance string
		Entries  []cluster.Entry
		Failed   bool
	}

	// Probe asks a pod's own process whether it is alive.
	Probe struct{ Pod cluster.Pod }
	// Probed answers [Probe].
	Probed struct {
		Instance string
		Alive    bool
	}

	// A Plan is what to do about the rooms in one pod's ledger.
	Plan struct {
		Pod cluster.Pod
		// NameHeirs are the rooms that wait for their players. Each needs an heir that takes rooms.
		NameHeirs []*cluster.Room
		// Release are the entries whose rooms are not running on the pod.
		Release []cluster.Entry
		// WindUp are the arenas that nobody came back to, and Close the other such rooms.
		WindUp []WindUp
		Close  []cluster.Entry
		// Forget says that the pod can then be removed from the fleet.
		Forget bool
	}
	// PlanDone answers a [Plan]. Whatever failed is planned again in the next round.
	PlanDone struct{ Instance string }
)

// A WindUp names the pod that is to restore an arena, only to give its players their results.
type WindUp struct {
	Room *cluster.Room
	Heir cluster.Pod
}

func (Wake) isEvent()      {}
func (FleetRead) isEvent() {}
func (RoomsRead) isEvent() {}
func (Probed) isEvent()    {}
func (PlanDone) isEvent()  {}

func (ReadFleet) isEffect() {}
func (ReadRooms) isEffect() {}
func (Probe) isEffect()     {}
func (Plan) isEffect()      {}
