package physics_test

import (
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// testsOfBoth are the tests that both solvers must pass. By themselves they use NewWorld.
var testsOfBoth = []func(*testing.T){
	TestCollisionsKeepMomentumAndAddNoEnergy,
	TestHeadOnImpactFollowsTheTextbook,
	TestOffCentreImpactSpinsABox,
	TestUprightBodyNeverTurns,
	TestBounceIsWhereTheEdgesTouch,
	TestBallReflectsOffAWall,
	TestPerfectBounceNeverClimbs,
	TestFrictionStopsABoxInTheTextbookDistance,
	TestFrictionHoldsOnlyOnGentleSlopes,
	TestSlidingBallStartsToRoll,
	TestSeamsDoNotSnag,
	TestDollWalksOverHills,
	TestBodiesSpawnedTogetherPartWithoutSpeed,
	TestKnotOfBodiesLoosens,
	TestDragEndsInAFullStop,

	TestRay,
	TestRayNeverSlipsThroughAJoint,
	TestOverlaps,
	TestARayLeavesACallersBodiesOnTheStack,

	TestSensorsSeeABodyAtTopSpeed,
	TestSensorReportsEveryTickAndDoesNotFall,
	TestLayers,
	TestContactsComeInOrder,
	TestReportMayChangeBodiesAndStepAgain,

	TestThrownBoxesTumbleAndRestFlat,
	TestTumblingBoxesKeepTheirCornersOutOfTheFloor,
	TestBouncingBallComesToRest,
	TestBallRestsBetweenTwoCorners,
	TestTowersStand,
	TestPyramidStands,
	TestHeavyBoxRestsOnALightOne,
	TestHeapComesToRest,
	TestRestingBodiesWake,
	TestWeightlessBodyFallsOnceItHasWeight,
	TestRestingBodyStillReportsItsFloor,
	TestSlowDriftNeverRests,
	TestPlatformCarriesARestingBox,

	TestRoomsShareAWorld,
	TestCopyReplaysExactly,
	TestDistantBodiesChangeNothing,
	TestMirroredMatchStaysMirrored,
	TestNothingAllocates,
	TestBodyHasNoPadding,
	TestAbsentBodyTakesNoPart,
	TestTeleportAndPush,
	TestAnyFieldsGiveABodyWithinTheLimits,
	TestFallingBodyStopsAtTheEdgeOfTheWorld,
	TestFarCornerOfTheWorldIsAsPrecise,

	TestNothingLeavesAClosedRoom,
	TestBodiesAtTopSpeedCollide,
	TestBodiesInACorridorKeepTheirOrder,
	TestStruckBodyDoesNotPassTheNext,
	TestFastBallMissesWhatItPasses,
	TestWallShieldsWhatIsBehindIt,
}

func TestOnNew(t *testing.T) {
	useNew(t)
	for _, test := range testsOfBoth {
		_, name, _ := strings.Cut(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name(), ".Test")
		t.Run(name, test)
	}
}

var (
	// newWorld makes a world with the solver that is being tested.
	newWorld = physics.NewWorld
	// sharedWorlds has the configuration of each world that is in a package variable.
	sharedWorlds = map[*physics.World]physics.Config{}
)

func sharedWorld(gravity fixed.Vec, level ...physics.Part) *physics.World {
	return share(physics.NewWorld(gravity, level...), physics.Config{Gravity: gravity, Level: level})
}

func share(w *physics.World, c physics.Config) *physics.World {
	sharedWorlds[w] = c
	return w
}

// current makes a world with New.
func current(gravity fixed.Vec, level ...physics.Part) *physics.World {
	return physics.New(physics.Config{Gravity: gravity, Level: level})
}

// useNew switches newWorld and the shared worlds to New, until the test ends.
func useNew(t testing.TB) {
	newWorld = current
	t.Cleanup(func() { newWorld = physics.NewWorld })
	for w, c := range sharedWorlds {
		released := *w
		*w = *physics.New(c)
		t.Cleanup(func() { *w = released })
	}
}
