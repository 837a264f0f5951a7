"""When utilities/slurm-job.sh requeues. Scripts stand in for Slurm and for the app."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

JOB = Path(__file__).resolve().parents[2] / "utilities" / "slurm-job.sh"

SLURM = {
    # Like the real one, it runs a copy of the script, and again from the top after a requeue.
    "sbatch": """
cp "$1" spooled
for count in $(seq 0 50); do
  SLURM_JOB_ID=17 SLURM_RESTART_COUNT=$count bash spooled "${@:2}"; status=$?
  [[ -e requeued ]] && rm requeued || exit $status
done
exit 99
""",
    "srun": 'exec "$@"',
    "scontrol": '[[ $* == "requeue 17" ]] && touch requeued',
}

# Each start takes the next word of PLAN, and the last one for ever.
APP = """
import json, os, pathlib, sys
assert sys.argv[1:3] == ["my case.toml", "--output"] and sys.argv[-2:] == ["--set", "a = [1, 2]"]
output = pathlib.Path(sys.argv[3])
output.mkdir(exist_ok=True)
restarts = "--restart" in sys.argv
with open("starts", "a") as starts:
    print("restart" if restarts else "fresh", file=starts)
count = len(open("starts").readlines())
if "--overwrite" in sys.argv and not restarts:
    for file in output.glob("checkpoint_*.h5"):
        file.unlink()
if restarts != any(output.glob("checkpoint_*.h5")):
    sys.exit(2)
what = os.environ["PLAN"].split()[:count][-1]
if what == "crash":
    sys.exit(3)
if what == "interrupted":
    (output / f"checkpoint_{count * 100:09}.h5").touch()
(output / "summary.json").write_text(json.dumps({"status": "interrupted" if what == "stuck" else what}))
"""


class SlurmJob(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        scripts = {name: f"#!/usr/bin/env bash\n{text}\n" for name, text in SLURM.items()}
        for name, text in (scripts | {"my app": f"#!{sys.executable}\n{APP}"}).items():
            (self.folder / name).write_text(text)
            (self.folder / name).chmod(0o755)

    def submit(self, plan, *options, **variables):
        """The last exit status, and how the app was started each time."""
        command = [
            self.folder / "sbatch",
            JOB,
            "./my app",
            "my case.toml",
            "run [1] *",
            *options,
            "--set",
            "a = [1, 2]",
        ]
        environment = os.environ | {"PATH": f"{self.folder}:{os.environ['PATH']}", "PLAN": plan, **variables}
        result = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, check=False)
        starts = self.folder / "starts"
        return result.returncode, starts.read_text().split() if starts.exists() else []

    def test_goes_on_until_the_run_has_finished(self):
        self.assertEqual(self.submit("interrupted interrupted finished"), (0, ["fresh", "restart", "restart"]))

    def test_a_steady_run_is_not_requeued(self):
        self.assertEqual(self.submit("steady"), (0, ["fresh"]))

    def test_a_failure_keeps_its_status_despite_an_earlier_summary(self):
        self.assertEqual(self.submit("interrupted crash"), (3, ["fresh", "restart"]))

    def test_stops_when_a_slot_brings_no_new_checkpoint(self):
        self.assertEqual(self.submit("interrupted stuck"), (1, ["fresh", "restart"]))

    def test_stops_at_the_limit_and_goes_on_when_submitted_again(self):
        self.assertEqual(self.submit("interrupted", COPPICE_MAX_REQUEUES="2"), (1, ["fresh", "restart", "restart"]))
        self.assertEqual(self.submit("finished"), (0, ["fresh", "restart", "restart", "restart"]))

    def test_overwriting_starts_anew_only_once(self):
        self.submit("interrupted", COPPICE_MAX_REQUEUES="0")
        self.assertEqual(self.submit("- interrupted finished", "--overwrite"), (0, ["fresh", "fresh", "restart"]))

    def test_refuses_a_limit_that_is_no_number(self):
        self.assertEqual(self.submit("finished", COPPICE_MAX_REQUEUES="many"), (2, []))


if __name__ == "__main__":
    unittest.main()
