import os
import sys
from pathlib import Path

# A checkout runs its own source, whatever else is installed.
source = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parents[1] / "src"
if source.joinpath("fsdlib").is_dir():
    sys.path.insert(0, str(source))
    search_path = filter(None, [str(source), os.getenv("PYTHONPATH")])
    os.environ.update(PYTHONPATH=os.pathsep.join(search_path))

from fsdlib.pipeline.snakemake.hooks import before_mistakes, plan_run

plan = plan_run(workflow, config, ancient)


wildcard_constraints:
    experiment=plan.pattern(),
    key="[0-9a-f]{16}",
    block=r"\d+-\d+",
