"""Make report.png, the picture in the docs: `python docs/images/report.py`.

It needs `chromium` on PATH, and Pillow, which the `plot` extra brings.
"""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import simon
from PIL import Image

IMAGES = Path(__file__).resolve().parent
FLAGS = [
    *("--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"),
    *("--host-resolver-rules=MAP * ~NOTFOUND", "--hide-scrollbars", "--window-size=1200,1000"),
    "--disable-lcd-text",
]


def main() -> None:
    os.chdir(IMAGES.parents[1] / "examples")
    root_flags = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    with TemporaryDirectory() as directory:
        page, screenshot = Path(directory, "report.html"), Path(directory, "report.png")
        simon.report("shops.csv").save(page)
        arguments = [
            f"--user-data-dir={directory}/profile",
            f"--screenshot={screenshot}",
            page.as_uri(),
        ]
        subprocess.run(
            ["chromium", *FLAGS, *root_flags, *arguments], check=True, capture_output=True
        )
        quantized = Image.open(screenshot).quantize(256, Image.Quantize.MAXCOVERAGE)
        quantized.save(IMAGES / "report.png", optimize=True)


if __name__ == "__main__":
    main()
