"""Runs one tool in its environment: python worker.py TOOL OUTPUT SECONDS WARM_UP TABLE..."""

from __future__ import annotations

import json
import sys
import time
from pathlib import Path
from typing import Any

from tools import INPUT_READERS, TOOLS, Predictor

MAX_PASSES = 9


def block_network(event: str, _: object) -> None:
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        raise PermissionError("a benchmarked tool may not use the network")


def time_prediction(predict: Predictor, table: Any) -> dict[str, Any]:
    start = time.perf_counter()
    try:
        predictions = predict(table)
    except Exception as error:
        return {"error": repr(error)[:200]}
    return {"seconds": time.perf_counter() - start, "predictions": predictions}


def main(name: str, output: str, time_budget: str, warm_up_path: str, *paths: str) -> None:
    sys.addaudithook(block_network)
    predict, read = TOOLS[name].load(), INPUT_READERS[TOOLS[name].input_form]
    predict(read(Path(warm_up_path)))
    deadline = time.perf_counter() + float(time_budget)
    passes: list[list[dict[str, Any]]] = []
    while not passes or (len(passes) < MAX_PASSES and time.perf_counter() < deadline):
        passes.append([time_prediction(predict, read(Path(path))) for path in paths])
    passes.sort(key=lambda results: sum(result.get("seconds", 0) for result in results))
    Path(output).write_text(json.dumps(passes[len(passes) // 2]))


if __name__ == "__main__":
    main(*sys.argv[1:])
