"""Run every benchmark except the soak test, each in its own process: scripts/benchmark"""

import subprocess
import sys

DEFAULT_BENCHMARKS = [
    *(
        "startup",
        "labs",
        "stateless_labs",
        "training",
        "scikit",
        "images",
        "autoencoders",
        "recurrent",
        "resnet18",
    ),
    *(
        "tables",
        "timeline",
        "page",
        "optimizers_page",
        "images_page",
        "classroom",
        "images_class",
        "bystander",
    ),
    *("gradebook", "browser_engine", "lecture_hall"),
]

failed_names = []
for name in sys.argv[1:] or DEFAULT_BENCHMARKS:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        failed_names.append(name)
sys.exit(f"\nThese did not finish: {', '.join(failed_names)}" if failed_names else 0)
