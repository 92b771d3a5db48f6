"""Full-length matches of the kinds that traffic is measured on."""

from harness import ToolTest, departures
from scenarios import BAD, scripted

WORKLOADS = {
    "perfect": {"link": {}},
    "typical": {},
    "bad": {"link": BAD},
    "four": {"players": 4},
    "analog": {"game": "mixer-analog"},
    "skew": {"machine": [{"id": 0, "clock_rate": 1.01}, {"id": 1, "start_ms": 83}]},
}


class Workloads(ToolTest):
    def test_each_agrees_with_an_offline_run(self):
        for name, keys in WORKLOADS.items():
            for seed in (1, 2):
                with self.subTest(name, seed=seed):
                    scenario = scripted(ticks=3600, seed=seed, **keys)
                    machines = self.sim(scenario)
                    self.assert_as_offline(scenario, *machines)
                    for machine in machines:
                        self.assertEqual(departures(machine), {})
                        self.assertLessEqual(machine["largest_packet"], 1200)
                        self.assertLessEqual(machine["seconds"], 60 * 1.02 + 2)
