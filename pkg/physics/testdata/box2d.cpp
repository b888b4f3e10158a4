// This steps a scene with Box2D 2.4, for BenchmarkBesideBox2D to compare with.
//
// It reads the scene from standard input, in the physics package's units, where time is in ticks.
// It prints the nanoseconds that each step took, and then the widest gap that any joint had.
#include <box2d/box2d.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>
#include <vector>

namespace {

constexpr float ticksPerSecond = 60;
// These are the iterations that Box2D's manual recommends.
constexpr int velocityIterations = 8;
constexpr int positionIterations = 3;

b2Vec2 readVec() {
	b2Vec2 v;
	std::cin >> v.x >> v.y;
	return v;
}

std::vector<b2Vec2> readPoints() {
	size_t count;
	std::cin >> count;
	std::vector<b2Vec2> points(count);
	std::generate(points.begin(), points.end(), readVec);
	return points;
}

// readFixture reads a circle or a polygon, and adds it to a body.
void readFixture(b2Body* body) {
	b2FixtureDef def;
	float radius;
	std::cin >> def.friction >> def.filter.groupIndex >> radius;
	std::vector<b2Vec2> points = readPoints();
	b2CircleShape circle;
	b2PolygonShape polygon;
	if (points.size() == 1) {
		circle.m_p = points[0];
		circle.m_radius = radius;
		def.shape = &circle;
	} else {
		polygon.Set(points.data(), points.size());
		def.shape = &polygon;
	}
	def.density = 1;
	body->CreateFixture(&def);
}

// readChain reads a line whose solid side is on its left, and adds it to the level.
void readChain(b2Body* level) {
	std::vector<b2Vec2> points = readPoints();
	b2ChainShape chain;
	chain.CreateChain(points.data(), points.size(), points.front(), points.back());
	level->CreateFixture(&chain, 0)->SetFriction(1);
}

b2Body* readBody(b2World& world) {
	b2BodyDef def;
	def.type = b2_dynamicBody;
	def.position = readVec();
	b2Vec2 velocity = readVec();
	float mass;
	std::cin >> mass;
	b2Body* body = world.CreateBody(&def);
	readFixture(body);
	body->GetFixtureList()->SetDensity(mass / body->GetMass());
	body->ResetMassData();
	body->SetLinearVelocity(ticksPerSecond * velocity);
	return body;
}

// readHinge reads a revolute joint. Body 0 is the level.
void readHinge(b2World& world, const std::vector<b2Body*>& bodies) {
	size_t a, b;
	std::cin >> a >> b;
	b2RevoluteJointDef def;
	def.Initialize(bodies.at(a), bodies.at(b), readVec());
	std::cin >> def.enableLimit >> def.lowerAngle >> def.upperAngle >> def.maxMotorTorque;
	def.maxMotorTorque *= ticksPerSecond * ticksPerSecond;
	def.enableMotor = def.maxMotorTorque > 0;
	world.CreateJoint(&def);
}

}  // namespace

int main() {
	int ticks;
	bool maySleep;
	std::cin >> ticks >> maySleep;
	b2World world(ticksPerSecond * ticksPerSecond * readVec());
	world.SetAllowSleeping(maySleep);
	b2BodyDef levelDef;
	std::vector<b2Body*> bodies{world.CreateBody(&levelDef)};
	for (std::string word; std::cin >> word;) {
		if (word == "chain") {
			readChain(bodies[0]);
		} else if (word == "body") {
			bodies.push_back(readBody(world));
		} else if (word == "hinge") {
			readHinge(world, bodies);
		} else {
			std::cerr << "the scene has the unknown word " << word << "\n";
			return 1;
		}
	}

	float widest = 0;
	for (int tick = 0; tick < ticks; tick++) {
		auto start = std::chrono::steady_clock::now();
		world.Step(1 / ticksPerSecond, velocityIterations, positionIterations);
		std::chrono::nanoseconds spent = std::chrono::steady_clock::now() - start;
		std::cout << spent.count() << "\n";
		for (b2Joint* joint = world.GetJointList(); joint != nullptr; joint = joint->GetNext()) {
			widest = std::max(widest, b2Distance(joint->GetAnchorA(), joint->GetAnchorB()));
		}
	}
	std::cout << widest << "\n";
}
